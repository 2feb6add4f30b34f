-- Runs a checked expression at compile time, constexpr functions included.
local diagnostic = require "tanto.compiler.diagnostic"
local limits = require "tanto.compiler.limits"
local types = require "tanto.compiler.types"
local value = require "tanto.compiler.value"

-- Calls times the depth of their expressions must fit Lua's stack.
local MAX_NODE_DEPTH = 20000

---Where a value lives: `holder[key]`.
---@alias tanto.Cell { holder: table, key: any }

---@class tanto.Evaluator
---@field budget { steps: integer } shared by the whole kernel
---@field frame table<tanto.Node, any> the cells of variables, and held values
---@field calls integer
---@field depth integer
---@field result tanto.Value
local Evaluator = {}
Evaluator.__index = Evaluator

---An expression's rule gives its value, and a statement's "break", "continue", "return" or nil.
---@type table<string, fun(evaluator: tanto.Evaluator, node: tanto.Node): any>
local rules = {}

---@param node tanto.Node
---@param reason string
---@param ... any
---@return any # never
local function refuse(node, reason, ...)
  return diagnostic.fail(node.at, "a constant is needed, but " .. reason, ...)
end

---@param node tanto.Node
---@return any
function Evaluator:run(node)
  self.budget.steps, self.depth = self.budget.steps + 1, self.depth + 1
  limits.check(node.at, "constant_steps", self.budget.steps)
  -- The host can interrupt the compiler only when it allocates, so an endless loop must allocate.
  local _ = self.budget.steps % 4096 == 0 and {}
  limits.check(node.at, "constant_depth", self.depth > MAX_NODE_DEPTH and self.depth or self.calls)
  local rule = rules[node.tag] or refuse(node, "this happens only at run time")
  local result = rule(self, node)
  self.depth = self.depth - 1
  return result
end

---@param content tanto.Value
---@return tanto.Value
function Evaluator:copy(content)
  if type(content) ~= "table" then
    return content
  end
  local copy = {}
  for key, part in pairs(content) do
    copy[key], self.budget.steps = self:copy(part), self.budget.steps + 1
  end
  return copy
end

---@param content tanto.Value
---@return tanto.Cell
local function new_cell(content)
  return { holder = { content }, key = 1 }
end

---@param node tanto.Node
---@return tanto.Cell
function Evaluator:cell(node)
  if node.tag == "variable" then
    local variable = node.variable
    return self.frame[variable]
      or variable.const and variable.value and new_cell(variable.value)
      or refuse(node, "'%s' is known only at run time", variable.name)
  elseif node.tag ~= "index" and node.tag ~= "member" then
    return new_cell(self:run(node))
  end
  local whole, type = self:run(node.base), node.base.type
  local length, key = type.length, node.key or self:run(node.index) + 1
  if type.kind == "span" then
    whole, length = whole.array, whole.length
  end
  if length and (key < 1 or key > length) then
    refuse(node, "index %d is outside an array of %d", key - 1, length)
  end
  whole[key] = whole[key] or self:copy(value.part(whole, type, key))
  return { holder = whole, key = key }
end

function rules.variable(evaluator, node)
  local cell = evaluator:cell(node)
  return cell.holder[cell.key]
end
rules.index, rules.member = rules.variable, rules.variable

function rules.constant(_, node)
  return node.value
end

function rules.address(evaluator, node)
  return evaluator:cell(node.operand)
end

function rules.span(evaluator, node)
  return { array = evaluator:run(node.operand), length = node.operand.type.length }
end

function rules.arithmetic(evaluator, node)
  local a = evaluator:run(node.operand or node.left)
  return value.operate(node, a, node.right and evaluator:run(node.right))
    or refuse(node, node.right and "this divides by zero" or "this NaN's bits would be lost")
end
for _, tag in ipairs { "compare", "convert", "negate", "reinterpret" } do
  rules[tag] = rules.arithmetic
end

function rules.choice(evaluator, node)
  return evaluator:run(evaluator:run(node.condition) ~= 0 and node.yes or node.no)
end
rules["if"] = rules.choice

function rules.sequence(evaluator, node)
  evaluator:run(node.left)
  return evaluator:run(node.right)
end

function rules.discard(evaluator, node)
  evaluator:run(node.operand)
end

function rules.let(evaluator, node)
  evaluator.frame[node.held] = evaluator:run(node.source)
  return evaluator:run(node.body)
end

function rules.held(evaluator, node)
  return evaluator.frame[node]
end

function rules.aggregate(evaluator, node)
  local whole = {}
  for _, item in ipairs(node.items) do
    whole[item.key] = evaluator:copy(evaluator:run(item.source))
  end
  return whole
end

---Stores part by part, since references may point into the value that is replaced.
---@param holder table
---@param key any
---@param content tanto.Value
---@param type tanto.Type
function Evaluator:store(holder, key, content, type)
  self.budget.steps = self.budget.steps + 1
  if not (holder[key] and types.is_aggregate(type)) then
    holder[key] = self:copy(content)
    return
  end
  for i = 1, type.length or #type.members do
    self:store(holder[key], i, value.part(content, type, i), (types.part(type, i)))
  end
end

function rules.assign(evaluator, node)
  local new = not node.old and evaluator:run(node.source)
  local cell = evaluator:cell(node.target)
  local old = cell.holder[cell.key]
  if node.old then
    evaluator.frame[node.old] = old
    new = evaluator:run(node.source)
  end
  evaluator:store(cell.holder, cell.key, new, node.type)
  return node.yields_old and old or new
end

---@param variable tanto.Node
---@param source tanto.Node
---@return tanto.Cell
function Evaluator:bind(variable, source)
  local content = self:run(source)
  if variable.by_reference then
    return content
  end
  return new_cell(variable.type.kind == "span" and content or self:copy(content))
end

function rules.call(evaluator, node)
  local callee = node.callee
  if not (callee and callee.constexpr and callee.body) then
    refuse(node, "%s is not a constexpr function defined above", (callee or node.primitive).name)
  end
  local outer, frame = evaluator.frame, {}
  for i, parameter in ipairs(callee.parameters) do
    frame[parameter] = evaluator:bind(parameter, node.arguments[i])
  end
  evaluator.frame, evaluator.calls = frame, evaluator.calls + 1
  if evaluator:run(callee.body) ~= "return" and callee.type.kind ~= "void" then
    refuse(node, "%s ends without returning a value", callee.name)
  end
  evaluator.frame, evaluator.calls = outer, evaluator.calls - 1
  return callee.type.kind ~= "void" and evaluator.result or nil
end

function rules.assert(evaluator, node)
  if evaluator:run(node.condition) == 0 then
    refuse(node, "this assertion fails")
  end
end

function rules.declare(evaluator, node)
  evaluator.frame[node.variable] = evaluator:bind(node.variable, node.source)
end

---@param statements tanto.Node[]
---@param first integer
---@return string?
function Evaluator:run_from(statements, first)
  for i = first, #statements do
    local jump = self:run(statements[i])
    if jump then
      return jump
    end
  end
  return nil
end

function rules.block(evaluator, node)
  return evaluator:run_from(node.statements, 1)
end

function rules.loop(evaluator, node)
  local skips_test = node.tests_last
  while skips_test or evaluator:run(node.condition) ~= 0 do
    local jump = evaluator:run(node.body)
    if jump == "break" or jump == "return" then
      return jump == "return" and jump or nil
    elseif node.step then
      evaluator:run(node.step)
    end
    skips_test = false
  end
end

function rules.switch(evaluator, node)
  local case = node.cases[evaluator:run(node.operand)] or node.cases.default
  local jump = case and evaluator:run_from(node.body.statements, case.position)
  return jump ~= "break" and jump or nil
end

function rules.case() end

function rules.continue(_, node)
  return node.tag
end
rules["break"] = rules.continue

rules["return"] = function(evaluator, node)
  evaluator.result = node.source and evaluator:copy(evaluator:run(node.source))
  return "return"
end

---Fails, with the reason, if the expression is not constant.
---@param node tanto.Node
---@param budget { steps: integer }
---@return tanto.Value
local function evaluate(node, budget)
  local self = setmetatable({ budget = budget, frame = {}, calls = 0, depth = 0 }, Evaluator)
  return node.tag == "constant" and node.value or self:run(node)
end

return evaluate
