-- Checks statements, and drops the branches that constants rule out.
local fail = require("tanto.compiler.diagnostic").fail
local fold = require "tanto.compiler.fold"
local tree = require "tanto.compiler.tree"
local types = require "tanto.compiler.types"

---@class tanto.Checker
local Checker = require "tanto.compiler.check.checker"

local named, rules = types.named, Checker.rules

---A block is a scope, which ends at its `closer`.
---@param statements tanto.Node[]
---@param node tanto.Node
---@return tanto.Node
local function block(statements, node)
  return { tag = "block", statements = statements, closer = node.closer or node.at, at = node.at }
end

---@param list tanto.Node[]
---@param checked tanto.Node
local function append(list, checked)
  local parts = checked.tag == "declarations" and checked.statements or { checked }
  table.move(parts, 1, #parts, #list + 1, list)
end

---@param node tanto.Node a block, whose scope is open
---@return tanto.Node
function Checker:statements(node)
  local list = {}
  for _, statement in ipairs(node.statements) do
    append(list, self:check(statement))
  end
  local whole = block(list, node)
  whole.names = self.scope
  return whole
end

function rules.block(checker, node)
  return checker:scoped(function()
    return checker:statements(node)
  end)
end

---@param node tanto.Node?
---@param owner tanto.Node
---@return tanto.Node
function Checker:branch(node, owner)
  return rules.block(self, block({ node }, node or owner))
end

function rules.empty(_, node)
  return block({}, node)
end

function rules.discard(checker, node)
  return { tag = "discard", operand = checker:check(node.operand), at = node.at }
end

rules["if"] = function(checker, node)
  local condition = checker:initial(node.condition, named.bool)
  if node.is_constexpr then
    node.taken = checker:constant(condition).value ~= 0 and "yes" or "no"
    return checker:branch(node[node.taken], node)
  end
  local yes, no = checker:branch(node.yes, node), checker:branch(node.no, node)
  if condition.tag == "constant" then
    node.taken = condition.value ~= 0 and "yes" or "no"
    return condition.value ~= 0 and yes or no
  end
  return { tag = "if", condition = condition, yes = yes, no = no, at = node.at }
end

function rules.loop(checker, node)
  return checker:scoped(function()
    local list, outer = {}, checker.within
    local loop = { tag = "loop", tests_last = node.tests_last, at = node.at }
    if node.start then
      append(list, checker:check(node.start))
    end
    loop.condition = node.condition and checker:initial(node.condition, named.bool)
      or fold.constant(1, named.bool, node.at)
    loop.step = node.step
      and { tag = "discard", operand = checker:check(node.step), at = node.step.at }
    checker.within = { ["break"] = true, continue = true }
    loop.body = checker:branch(node.body, node)
    checker.within, list[#list + 1] = outer, loop
    local whole = block(list, node)
    whole.is_loop, whole.names = true, checker.scope
    return whole
  end)
end

---Keeps only the statements that a constant operand reaches.
---@param switch tanto.Node
local function prune(switch)
  local case, all, kept =
    switch.cases[switch.operand.value] or switch.cases.default, switch.body.statements, {}
  for i = case and case.position or #all + 1, #all do
    kept[#kept + 1] = (all[i].tag ~= "case" or all[i] == case) and all[i] or nil
    if tree.always_jumps(all[i]) then
      break
    end
  end
  for _, statement in ipairs(all) do
    statement.is_dead = true
  end
  for _, statement in ipairs(kept) do
    statement.is_dead = nil
  end
  switch.body.statements, switch.cases = kept, { default = case }
  if case then
    case.position, case.constant = 1, nil
  end
end

---@param switch tanto.Node
---@param node tanto.Node
---@return tanto.Node
function Checker:case(switch, node)
  local constant = node.value and self:constant(self:initial(node.value, switch.operand.type))
  local key = constant and constant.value or "default"
  if switch.cases[key] then
    fail(node.at, "this switch already has the case %s", key)
  end
  node.checked =
    { tag = "case", constant = constant, position = #switch.body.statements + 1, at = node.at }
  switch.cases[key] = node.checked
  return node.checked
end

---Variables without a value, which a case may skip, are declared before the switch.
function rules.switch(checker, node)
  local operand, outer, around =
    checker:integer(node.operand, "a switch's operand"), checker.within, {}
  operand = operand.type.is_scoped and operand or fold.convert(operand, types.promote(operand.type))
  local switch =
    { tag = "switch", operand = operand, cases = {}, body = block({}, node.body), at = node.at }
  checker.within = { ["break"] = true, continue = outer.continue }
  checker:scoped(function()
    switch.body.names = checker.scope
    local skipped
    for _, statement in ipairs(node.body.statements) do
      local parts = {}
      append(
        parts,
        statement.tag == "case" and checker:case(switch, statement) or checker:check(statement)
      )
      for _, part in ipairs(parts) do
        if part.tag == "case" and skipped then
          fail(part.at, "this case skips the declaration of '%s': put that in braces", skipped.name)
        end
        skipped = skipped or not part.is_bare and part.variable
        if part.is_bare then
          part.variable.is_changed = true
        end
        table.insert(part.is_bare and around or switch.body.statements, part)
      end
    end
  end)
  checker.within, around[#around + 1] = outer, switch
  if operand.tag == "constant" then
    prune(switch)
  end
  return block(around, node)
end

function rules.case(_, node)
  return fail(node.at, "'%s' must be directly inside the braces of a switch", node.at.text)
end

function rules.continue(checker, node)
  if not checker.within[node.tag] then
    fail(
      node.at,
      "'%s' is not inside a loop%s",
      node.tag,
      node.tag == "break" and " or a switch" or ""
    )
  end
  return { tag = node.tag, at = node.at }
end
rules["break"] = rules.continue

rules["return"] = function(checker, node)
  local routine = checker.routine --[[@as tanto.Node]]
  local source = node.value
    and (routine.type and checker:initial(node.value, routine.type) or checker:check(node.value))
  if not routine.type and source and source.type ~= named.void then
    checker.check_storable(
      source.type.kind == "array" and types.array(source.type.element) or source.type,
      node.at,
      "a result"
    )
  end
  routine.type = routine.type or source and source.type or named.void
  if not source and routine.type ~= named.void then
    fail(node.at, "%s must return a value of type %s", routine.name, routine.type.name)
  end
  return { tag = "return", source = source, at = node.at }
end
