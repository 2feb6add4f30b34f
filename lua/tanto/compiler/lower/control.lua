-- Lowers conditions and statements.
local fold = require "tanto.compiler.fold"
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

function rules.compare(self, node, into)
  local result = into or {}
  self:fork(node, function(is_true)
    self:move({ constant = is_true and 1 or 0 }, result, node.at)
  end)
  return result
end

function rules.choice(self, node, into)
  local type = node.type or types.named.void
  local is_aggregate = types.is_aggregate(type)
  local result = is_aggregate and self:reserve(type.bytes, node.at)
    or type.kind ~= "void" and (into or self.fresh(type))
    or nil
  self:fork(node.condition, function(is_true)
    local side = is_true and node.yes or node.no
    if result and is_aggregate then
      self:initialize(result, side)
    else
      self:lower(side, result)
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

function rules.discard(self, node)
  local top = self.top
  self:discard(node.operand)
  self.top = top
end

function rules.sequence(self, node, into)
  self:discard(node.left)
  return self:lower(node.right, into)
end

function rules.let(self, node, into)
  local source = node.source
  local copy = node.copies and not types.is_aggregate(source.type) and self.fresh(source.type)
  self.homes[node.held] = self:lower(source, copy or nil)
  return self:lower(node.body, into)
end

function rules.held(self, node)
  return self.homes[node]
end

-- A string that is not printed has no use.
function rules.string()
  return ZERO
end

function rules.acquire(self, node)
  local format = types.format_numbers[node.variable.type.element.format]
  self:runtime("math_begin", { { constant = format } }, node.at)
  self:settle(node.variable, ZERO)
  self.math = node
end

---Releases DST if it was acquired since `outer` held it.
---@param outer tanto.Node?
---@param at tanto.Place
function Lowering:release(outer, at)
  if self.math ~= outer then
    self:runtime("math_end", {}, at)
  end
end

function rules.block(self, node)
  local math, top = self.math, self.top
  for _, statement in ipairs(node.statements) do
    self:lower(statement)
  end
  self:release(math, node.closer)
  self.math, self.top = math, top
end

-- The test is at the bottom, so that a lap takes one branch.
function rules.loop(self, node)
  local outer, top, next, test, done = self.exits, {}, {}, {}, {}
  self.exits = {
    ["break"] = { label = done, math = self.math },
    continue = { label = next, math = self.math },
  }
  self:jump(node.tests_last and top or test, node.at)
  self:add { op = "loop" }
  self:place(top)
  self:lower(node.body)
  self:place(next)
  if node.step then
    self:lower(node.step)
  end
  self:place(test)
  self:branch(node.condition, true, top)
  self:add { op = "end_loop" }
  self:place(done)
  self.exits = outer
end

-- A case is its own label.
function rules.switch(self, node)
  local outer, done = self.exits, {}
  local held = { tag = "held", type = node.operand.type, at = node.at }
  self.homes[held] = self:lower(node.operand)
  for _, case in ipairs(node.body.statements) do
    if case.tag == "case" and case.constant then
      self:branch(fold.binary("==", held, case.constant, node.at), true, case)
    end
  end
  self:jump(node.cases.default or done, node.at)
  self.exits = { ["break"] = { label = done, math = self.math }, continue = outer.continue }
  self:lower(node.body)
  self:place(done)
  self.exits = outer
end

function rules.case(self, node)
  self:place(node)
end

function rules.continue(self, node)
  local exit = self.exits[node.tag]
  self:release(exit.math, node.at)
  self:jump(exit.label, node.at)
end
rules["break"] = rules.continue

rules["return"] = function(self, node)
  local result = {}
  if self.result then
    self:initialize(self.result, node.source)
  elseif node.source then
    result = { self:lower(node.source) }
  end
  self:release(nil, node.at)
  self:invoke({ op = "return", at = node.at }, result)
end
