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

function rules.variable(self, node)
  local cell = self:cell(node)
  return cell.holder[cell.key]
end
rules.index, rules.member = rules.variable, rules.variable

function rules.constant(_, node)
  return node.value
end

function rules.address(self, node)
  return self:cell(node.operand)
end

function rules.span(self, node)
  return { array = self:run(node.operand), length = node.operand.type.length }
end

function rules.arithmetic(self, node)
  local a = self:run(node.operand or node.left)
  return value.operate(node, a, node.right and self:run(node.right))
    or refuse(node, node.right and "this divides by zero" or "this NaN's bits would be lost")
end
for _, tag in ipairs { "compare", "convert", "negate", "reinterpret" } do
  rules[tag] = rules.arithmetic
end

function rules.choice(self, node)
  return self:run(self:run(node.condition) ~= 0 and node.yes or node.no)
end
rules["if"] = rules.choice

function rules.sequence(self, node)
  self:run(node.left)
  return self:run(node.right)
end

function rules.discard(self, node)
  self:run(node.operand)
end

function rules.let(self, node)
  self.frame[node.held] = self:run(node.source)
  return self:run(node.body)
end

function rules.held(self, node)
  return self.frame[node]
end

function rules.aggregate(self, node)
  local whole = {}
  for _, item in ipairs(node.items) do
    whole[item.key] = self:copy(self:run(item.source))
  end
  return whole
end

---Part by part, since references may point into what is replaced.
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

function rules.assign(self, node)
  local new = not node.old and self:run(node.source)
  local cell = self:cell(node.target)
  local old = cell.holder[cell.key]
  if node.old then
    self.frame[node.old] = old
    new = self:run(node.source)
  end
  self:store(cell.holder, cell.key, new, node.type)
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

function rules.call(self, node)
  local callee = node.callee
  if not (callee and callee.constexpr and callee.body) then
    refuse(node, "%s is not a constexpr function defined above", (callee or node.primitive).name)
  end
  local outer, frame = self.frame, {}
  for i, parameter in ipairs(callee.parameters) do
    frame[parameter] = self:bind(parameter, node.arguments[i])
  end
  self.frame, self.calls = frame, self.calls + 1
  if self:run(callee.body) ~= "return" and callee.type.kind ~= "void" then
    refuse(node, "%s ends without returning a value", callee.name)
  end
  self.frame, self.calls = outer, self.calls - 1
  return callee.type.kind ~= "void" and self.result or nil
end

function rules.assert(self, node)
  if self:run(node.condition) == 0 then
    refuse(node, "this assertion fails")
  end
end

function rules.declare(self, node)
  self.frame[node.variable] = self:bind(node.variable, node.source)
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

function rules.block(self, node)
  return self:run_from(node.statements, 1)
end

function rules.loop(self, node)
  local skips_test = node.tests_last
  while skips_test or self:run(node.condition) ~= 0 do
    local jump = self:run(node.body)
    if jump == "break" or jump == "return" then
      return jump == "return" and jump or nil
    elseif node.step then
      self:run(node.step)
    end
    skips_test = false
  end
end

function rules.switch(self, node)
  local case = node.cases[self:run(node.operand)] or node.cases.default
  local jump = case and self:run_from(node.body.statements, case.position)
  return jump ~= "break" and jump or nil
end

function rules.case() end

function rules.continue(_, node)
  return node.tag
end
rules["break"] = rules.continue

rules["return"] = function(self, node)
  self.result = node.source and self:copy(self:run(node.source))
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
