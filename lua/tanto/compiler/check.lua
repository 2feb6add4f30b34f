-- Resolves names and types. The tree that it returns has explicit conversions, folded constants
-- and no branch that a constant rules out.
local fail = require("tanto.compiler.diagnostic").fail
local fold = require "tanto.compiler.fold"
local primitives = require "tanto.primitives"
local types = require "tanto.compiler.types"

local named = types.named
local MAX_ARGUMENT_WORDS = 341

---@class tanto.Checker
---@field request tanto.CompileRequest
---@field scope table<string, tanto.Node> inherits from the enclosing one
---@field routine tanto.Node? the function being checked
---@field loops integer
---@field params_used integer
local Checker = {}
Checker.__index = Checker

---@param at tanto.Token
---@param symbol tanto.Node
---@return tanto.Node
function Checker:declare(at, symbol)
  if rawget(self.scope, at.text) then
    fail(at, "'%s' is already declared here", at.text)
  end
  symbol.name, symbol.at, self.scope[at.text] = at.text, at, symbol
  return symbol
end

---@param action fun(): any
function Checker:scoped(action)
  local outer = self.scope
  self.scope = setmetatable({}, { __index = outer })
  local result = action()
  self.scope = outer
  return result
end

---@type table<string, fun(self: tanto.Checker, node: tanto.Node): tanto.Node>
local rules = {}

---@param node tanto.Node
---@return tanto.Node
function Checker:check(node)
  return rules[node.tag](self, node)
end

---@param node tanto.Node
---@param type tanto.Type
---@return tanto.Node
function Checker:as(node, type)
  return fold.convert(self:check(node), type)
end

---@param node tanto.Node
---@return tanto.Node
function Checker:target(node)
  local target = self:check(node)
  if target.tag ~= "variable" or target.variable.const then
    fail(node.at, "this cannot be changed: it is constant, or no variable")
  end
  return target
end

function rules.literal(_, node)
  local text = node.at.text:lower()
  if text == "true" or text == "false" then
    return fold.constant(text == "true", named.bool, node.at)
  end
  local digits, suffix = text:match "^(.-)(u?)$"
  local base = digits:find "^0x" and 16 or digits:find "^0." and 8 or 10
  local value = #digits <= 12 and tonumber((digits:gsub("^0x", "")), base)
  local unsigned = suffix == "u" or (value and base ~= 10 and value >= 1 << 31)
  if not value or value >= 1 << (unsigned and 32 or 31) then
    fail(node.at, "'%s' is not a 32-bit integer", node.at.text)
  end
  return fold.constant(value, unsigned and named.uint32 or named.int32, node.at)
end

function rules.name(self, node)
  local symbol = self.scope[node.at.text]
  if not symbol or symbol.tag == "function" then
    fail(node.at, "there is no variable '%s'", node.at.text)
  elseif symbol.tag == "constant" then
    return fold.constant(symbol.value, symbol.type, node.at)
  end
  return { tag = "variable", variable = symbol, type = symbol.type, at = node.at }
end

function rules.cast(self, node)
  return self:as(node.operand, node.type)
end

function rules.unary(self, node)
  local operand, operator = self:check(node.operand), node.at.text
  local other = fold.constant(operator == "~" and -1 or 0, named.int32, node.at)
  local binary = operator == "~" and "^" or operator == "!" and "==" or operator
  return fold.binary(binary, other, operand, node.at)
end

function rules.binary(self, node)
  return fold.binary(node.at.text, self:check(node.left), self:check(node.right), node.at)
end

function rules.choice(self, node)
  return fold.choice(self:check(node.condition), self:check(node.yes), self:check(node.no), node.at)
end

function rules.sequence(self, node)
  local left, right = self:check(node.left), self:check(node.right)
  return { tag = "sequence", left = left, right = right, type = right.type, at = node.at }
end

---@param target tanto.Node
---@param operator string "" for a plain assignment
---@param value tanto.Node
---@param at tanto.Place
---@return tanto.Node
local function assignment(target, operator, value, at)
  value =
    fold.convert(operator == "" and value or fold.binary(operator, target, value, at), target.type)
  return { tag = "assign", variable = target.variable, source = value, type = target.type, at = at }
end

function rules.assign(self, node)
  return assignment(
    self:target(node.target),
    node.at.text:sub(1, -2),
    self:check(node.value),
    node.at
  )
end

function rules.step(self, node)
  local one = fold.constant(1, named.int32, node.at)
  local result = assignment(self:target(node.target), node.at.text:sub(2), one, node.at)
  result.yields_old = node.yields_old
  return result
end

---@param node tanto.Node
---@param wanted integer
local function wrong_count(node, wanted)
  local plural = wanted == 1 and "" or "s"
  fail(node.at, "%s takes %d argument%s, not %d", node.at.text, wanted, plural, #node.arguments)
end

---@param node tanto.Node
---@param callee tanto.Node
---@return tanto.Node
function Checker:call_function(node, callee)
  if #node.arguments ~= #callee.parameters then
    wrong_count(node, #callee.parameters)
  end
  local arguments = {}
  for i, parameter in ipairs(callee.parameters) do
    local argument = node.arguments[i]
    if parameter.by_reference then
      local target = self:target(argument)
      if target.type ~= parameter.type then
        fail(argument.at, "a %s & cannot refer to a %s", parameter.type.name, target.type.name)
      end
      target.variable.in_memory = true
      arguments[i] = { tag = "address", variable = target.variable, at = argument.at }
    else
      arguments[i] = self:as(argument, parameter.type)
    end
  end
  return { tag = "call", callee = callee, arguments = arguments, type = callee.type, at = node.at }
end

---@param node tanto.Node
---@param overloads tanto.Primitive[]
---@param receiver tanto.Node?
---@return tanto.Node
function Checker:call_primitive(node, overloads, receiver)
  local primitive = overloads[1]
  for _, overload in ipairs(overloads) do
    primitive = #overload.parameters == #node.arguments and overload or primitive
  end
  if #primitive.parameters ~= #node.arguments then
    wrong_count(node, #primitive.parameters)
  elseif not primitive.kinds[self.request.kind] then
    fail(node.at, "a %s kernel cannot call %s", self.request.kind, primitive.name)
  end
  local is_math = receiver and receiver.type.kind == "math"
  local arguments = { not is_math and receiver or nil }
  local element = receiver and receiver.type.element
  element = element and element.kind == "element" and named.uint32 or element
  for i, parameter in ipairs(primitive.parameters) do
    local argument = self:check(node.arguments[i])
    if parameter.type == "element" then
      argument = fold.convert(argument, element)
    elseif named[parameter.type] and parameter.type ~= "semaphore" then
      argument =
        fold.convert(argument, parameter.type == "float" and named.uint32 or named[parameter.type])
    elseif not primitives.alternatives(parameter.type)[argument.type.kind] then
      local wanted = parameter.type:gsub("|", " or ")
      fail(argument.at, "'%s' must be a %s, not %s", parameter.name, wanted, argument.type.name)
    elseif receiver and not is_math and argument.type.element ~= receiver.type.element then
      fail(argument.at, "a transfer cannot mix %s and %s", receiver.type.name, argument.type.name)
    end
    arguments[#arguments + 1] = argument
  end
  if primitive.name:find "tilize_block$" then
    self.fp32_dst = self.fp32_dst or types.is_wide_format(arguments[1].type.element)
  end
  local type = named[primitive.result] or element
  return { tag = "call", primitive = primitive, arguments = arguments, type = type, at = node.at }
end

function rules.call(self, node)
  local name = node.at.text
  local receiver = node.receiver and self:check(node.receiver)
  local symbol = not receiver and self.scope[name]
  if symbol and symbol.tag == "function" then
    return self:call_function(node, symbol)
  end
  local overloads = primitives.find("tanto", receiver and receiver.type.kind, name)
  if overloads then
    return self:call_primitive(node, overloads, receiver)
  elseif receiver then
    return fail(node.at, "%s has no method '%s'", receiver.type.name, name)
  end
  return fail(node.at, "there is no function '%s'", name)
end

---@param statements tanto.Node[]
---@return tanto.Node
local function block(statements)
  return { tag = "block", statements = statements }
end

---@param node tanto.Node specifiers
---@param at tanto.Token
---@return tanto.Node
function Checker:variable(node, at)
  local kind = node.type.kind
  if kind == "void" or kind == "element" then
    fail(at, "a variable cannot be of type %s", node.type.name)
  elseif
    self.request.kind == "math"
    and kind ~= "integer"
    and kind ~= "pipe"
    and kind ~= "math"
  then
    fail(at, "a math kernel cannot use a %s", kind)
  end
  local symbol =
    { tag = "variable", type = node.type, const = node.const, by_reference = node.by_reference }
  return self:declare(at, symbol)
end

function rules.variables(self, node)
  local list = {}
  for _, item in ipairs(node.variables) do
    local value = item.value and self:as(item.value, node.type)
    if (node.const or node.constexpr) and value and value.tag == "constant" then
      self:declare(item.at, { tag = "constant", value = value.value, type = node.type })
    elseif node.constexpr or node.static or not self.routine then
      fail(item.at, "'%s' must be const or constexpr, and have a constant value", item.at.text)
    elseif node.type.kind == "math" then
      self.fp32_dst = self.fp32_dst or types.is_wide_format(node.type.element)
      list[#list + 1] = { tag = "acquire", variable = self:variable(node, item.at), at = item.at }
    elseif not value and node.type.kind ~= "integer" then
      fail(item.at, "'%s' needs a value", item.at.text)
    else
      value = value or fold.constant(0, node.type, item.at)
      local variable = self:variable(node, item.at)
      list[#list + 1] = { tag = "declare", variable = variable, source = value, at = item.at }
    end
  end
  return block(list)
end

---@param node tanto.Node
---@return tanto.Node
function Checker:statements(node)
  local list = {}
  for i, statement in ipairs(node.statements) do
    list[i] = self:check(statement)
  end
  return { tag = "scope", statements = list, last = node.last }
end

function rules.block(self, node)
  return self:scoped(function()
    return self:statements(node)
  end)
end

function rules.evaluate(self, node)
  return { tag = "evaluate", expression = self:check(node.value), at = node.at }
end

rules["if"] = function(self, node)
  local condition = self:as(node.condition, named.bool)
  local yes, no = self:check(block { node.yes }), self:check(block { node.no })
  if condition.tag == "constant" then
    return condition.value ~= 0 and yes or no
  end
  return { tag = "if", condition = condition, yes = yes, no = no, at = node.at }
end

function rules.loop(self, node)
  return self:scoped(function()
    local start = node.start and self:check(node.start) or block {}
    local always = fold.constant(true, named.bool, node.at)
    local condition = node.condition and self:as(node.condition, named.bool) or always
    local loop = {
      tag = "loop",
      condition = condition,
      step = node.step and self:check(node.step),
      at = node.at,
    }
    self.loops = self.loops + 1
    loop.body = self:check(block { node.body })
    self.loops = self.loops - 1
    return block { start, loop }
  end)
end

rules["break"] = function(self, node)
  if self.loops == 0 then
    fail(node.at, "'%s' is not inside a loop", node.tag)
  end
  return node
end
rules.continue = rules["break"]

rules["return"] = function(self, node)
  local type = self.routine.type
  if not node.value and type ~= named.void then
    fail(node.at, "%s must return a %s", self.routine.name, type.name)
  end
  return { tag = "return", result = node.value and self:as(node.value, type), at = node.at }
end

function rules.param(self, node)
  local name, value = node.at.text, self.request.params[node.at.text]
  if not value then
    self.params_used = self.params_used + 1
    value = self.request.params[self.params_used]
  end
  if node.type.kind ~= "integer" then
    fail(node.at, "a param cannot be of type %s", node.type.name)
  elseif not value then
    fail(node.at, "no compile argument is given for '%s'", name)
  end
  return self:declare(node.at, fold.constant(value, node.type, node.at))
end

rules["function"] = function(self, node)
  local routine = { tag = "function", type = node.type, parameters = {}, last = node.body.last }
  self.routine = self:declare(node.at, routine)
  self:scoped(function()
    for i, parameter in ipairs(node.parameters) do
      routine.parameters[i] = self:variable(parameter, parameter.at)
    end
    routine.body = self:statements(node.body)
  end)
  self.routine = nil
  return routine
end

---@param file tanto.Node
---@return tanto.Node
function Checker:entry_point(file)
  local kernel = self.scope.kernel
  if not kernel or kernel.tag ~= "function" or kernel.type ~= named.void then
    fail(kernel and kernel.at or file.at, "a kernel needs a function 'void kernel(...)'")
  elseif #kernel.parameters > MAX_ARGUMENT_WORDS then
    fail(kernel.at, "a kernel's arguments can take at most %d words", MAX_ARGUMENT_WORDS)
  end
  for _, parameter in ipairs(kernel.parameters) do
    if parameter.by_reference then
      fail(parameter.at, "a kernel's argument cannot be a reference")
    end
  end
  local given = self.request.params
  if #given > self.params_used then
    fail(kernel.at, "there are %d compile arguments, but params for %d", #given, self.params_used)
  end
  for name in pairs(given) do
    if type(name) == "string" and not self.scope[name] then
      fail(kernel.at, "there is no param '%s'", name)
    end
  end
  return kernel
end

---@class tanto.CheckedProgram
---@field kernel tanto.Node
---@field fp32_dst boolean

---@param file tanto.Node
---@param request tanto.CompileRequest
---@return tanto.CheckedProgram
local function check(file, request)
  local self = setmetatable({ request = request, scope = {}, loops = 0, params_used = 0 }, Checker)
  for _, declaration in ipairs(file.declarations) do
    self:check(declaration)
  end
  return { kernel = self:entry_point(file), fp32_dst = self.fp32_dst or false }
end

return check
