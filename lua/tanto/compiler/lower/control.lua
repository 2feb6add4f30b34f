-- Lowers conditions and statements.
local fold = require "tanto.compiler.fold"
local formats = require("tanto.tables").formats
local tree = require "tanto.compiler.tree"
local types = require "tanto.compiler.types"

---@class tanto.Lowering
local Lowering = require "tanto.compiler.lower.builder"

local rules, ZERO = Lowering.rules, Lowering.ZERO

---@param node tanto.Node a choice between a constant and another condition: &&, || or !
---@param when boolean
---@param label table
function Lowering:branch_on_logic(node, when, label)
  local settles = node.yes.tag == "constant"
  local fixed, rest, done = settles and node.yes or node.no, settles and node.no or node.yes, {}
  local fixed_jumps = (fixed.value ~= 0) == when
  if rest.tag == "constant" and rest.value ~= fixed.value then
    self:branch(node.condition, settles == fixed_jumps, label)
    return
  end
  self:branch(node.condition, settles, fixed_jumps and label or done)
  self:branch(rest, when, label)
  self:place(done)
end

---Jumps to `label` if the condition's value is `when`, and otherwise goes on.
---@param node tanto.Node
---@param when boolean
---@param label table
function Lowering:branch(node, when, label)
  if node.tag == "constant" then
    if (node.value ~= 0) == when then
      self:jump(label, node.at)
    end
  elseif node.tag == "compare" then
    self:branch_on_comparison(node, when, label)
  elseif node.tag == "choice" and (node.yes.tag == "constant" or node.no.tag == "constant") then
    self:branch_on_logic(node, when, label)
  else
    self:add {
      op = when and "bne" or "beq",
      a = self:lower(node),
      b = ZERO,
      label = label,
      at = node.at,
    }
  end
end

---@param condition tanto.Node
---@param take fun(is_true: boolean)
function Lowering:fork(condition, take)
  local otherwise, done = {}, {}
  self:branch(condition, false, otherwise)
  take(true)
  self:jump(done, condition.at)
  self:place(otherwise)
  take(false)
  self:place(done)
end

function rules.compare(lowering, node, into)
  local result = into or {}
  lowering:fork(node, function(is_true)
    lowering:move({ constant = is_true and 1 or 0 }, result, node.at)
  end)
  return result
end

function rules.choice(lowering, node, into)
  local type = node.type or types.named.void
  local is_aggregate = types.is_aggregate(type)
  local result = is_aggregate and lowering:reserve(type.bytes, node.at)
    or type.kind ~= "void" and (into or lowering.fresh(type))
    or nil
  lowering:fork(node.condition, function(is_true)
    local side = is_true and node.yes or node.no
    if result and is_aggregate then
      lowering:initialize(result, side)
    else
      lowering:lower(side, result)
    end
  end)
  return result
end
rules["if"] = rules.choice

---@param node tanto.Node
function Lowering:discard(node)
  if node.tag == "sequence" then
    self:discard(node.left)
    self:discard(node.right)
  else
    node.is_discarded = true
    self:lower(node)
  end
end

function rules.discard(lowering, node)
  local top = lowering.top
  lowering:discard(node.operand)
  lowering.top = top
end

function rules.sequence(lowering, node, into)
  lowering:discard(node.left)
  return lowering:lower(node.right, into)
end

function rules.let(lowering, node, into)
  local source = node.source
  local copy = node.copies and not types.is_aggregate(source.type) and lowering.fresh(source.type)
  lowering.homes[node.held] = lowering:lower(source, copy or nil)
  return lowering:lower(node.body, into)
end

function rules.held(lowering, node)
  return lowering.homes[node]
end

-- A string that is not printed has no use.
function rules.string()
  return ZERO
end

function rules.acquire(lowering, node)
  local format = formats[node.variable.type.element.format].number
  lowering:runtime("math_begin", { { constant = format } }, node.at)
  lowering:settle(node.variable, ZERO)
  lowering.math = node
end

---Releases DST if it was acquired since `outer` held it.
---@param outer tanto.Node?
---@param at tanto.Place
function Lowering:release(outer, at)
  if self.math ~= outer then
    self:runtime("math_end", {}, at)
  end
end

function rules.block(lowering, node)
  local math, top = lowering.math, lowering.top
  local is_scope = lowering.scope and node ~= lowering.body
  if is_scope then
    lowering:open_scope(node.names)
  end
  for _, statement in ipairs(node.statements) do
    if statement.tag ~= "block" and statement.tag ~= "case" then
      lowering:mark(statement.at)
    end
    lowering:lower(statement)
  end
  if node == lowering.body and not tree.always_jumps(node) then
    lowering:mark(node.closer)
  end
  lowering:release(math, node.closer)
  if is_scope then
    lowering:close_scope()
  end
  lowering.math, lowering.top = math, top
end

-- The test is at the bottom, so that each iteration takes only one branch.
function rules.loop(lowering, node)
  local outer, top, next, test, done = lowering.exits, {}, {}, {}, {}
  lowering.exits = {
    ["break"] = { label = done, math = lowering.math },
    continue = { label = next, math = lowering.math },
  }
  lowering:jump(node.tests_last and top or test, node.at)
  lowering:add { op = "loop" }
  lowering:place(top)
  lowering:lower(node.body)
  lowering:place(next)
  lowering:mark(node.tests_last and node.condition.at or node.at)
  if node.step then
    lowering:lower(node.step)
  end
  lowering:place(test)
  lowering:branch(node.condition, true, top)
  lowering:add { op = "end_loop" }
  lowering:place(done)
  lowering.exits = outer
end

-- A case is its own label.
function rules.switch(lowering, node)
  local outer, done = lowering.exits, {}
  local held = { tag = "held", type = node.operand.type, at = node.at }
  lowering.homes[held] = lowering:lower(node.operand)
  for _, case in ipairs(node.body.statements) do
    if case.tag == "case" and case.constant then
      lowering:branch(fold.binary("==", held, case.constant, node.at), true, case)
    end
  end
  lowering:jump(node.cases.default or done, node.at)
  lowering.exits = { ["break"] = { label = done, math = lowering.math }, continue = outer.continue }
  lowering:lower(node.body)
  lowering:place(done)
  lowering.exits = outer
end

function rules.case(lowering, node)
  lowering:place(node)
end

function rules.continue(lowering, node)
  local exit = lowering.exits[node.tag]
  lowering:release(exit.math, node.at)
  lowering:jump(exit.label, node.at)
end
rules["break"] = rules.continue

rules["return"] = function(lowering, node)
  local result = {}
  if lowering.result then
    lowering:initialize(lowering.result, node.source)
  elseif node.source then
    result = { lowering:lower(node.source) }
  end
  lowering:release(nil, node.at)
  lowering:invoke({ op = "return", at = node.at }, result)
end
