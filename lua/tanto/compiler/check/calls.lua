-- Checks calls: of the kernel's functions, of primitives, and of the few built-in functions.
local diagnostic = require "tanto.compiler.diagnostic"
local fold = require "tanto.compiler.fold"
local primitives = require "tanto.util.primitives"
local suggest = require "tanto.compiler.suggest"
local types = require "tanto.compiler.types"

---@class tanto.Checker
local Checker = require "tanto.compiler.check.checker"

local fail, named = diagnostic.fail, types.named
local SMALLEST_NORMAL_BITS = 1 << 23

---@param node tanto.Node
---@param wanted integer
local function expect_count(node, wanted)
  if #node.arguments ~= wanted then
    local count = diagnostic.count(wanted, "argument")
    fail(node.at, "%s takes %s, not %d", node.at.text, count, #node.arguments)
  end
end

---@param node tanto.Node
---@param callee tanto.Node
---@return tanto.Node
function Checker:call_function(node, callee)
  local arguments, are_constant = {}, true
  for i, parameter in ipairs(callee.parameters) do
    local argument = node.arguments[i] and self:bind(node.arguments[i], parameter)
      or parameter.default
    if not argument or #node.arguments > #callee.parameters then
      expect_count(node, #callee.parameters)
    end
    arguments[i], are_constant = argument, are_constant and argument.tag == "constant"
  end
  if #callee.parameters == 0 then
    expect_count(node, 0)
  end
  local type = callee.type
    or fail(
      node.at,
      "%s is called before a return statement has given its 'auto' result a type",
      callee.name
    )
  local call = { tag = "call", callee = callee, arguments = arguments, type = type, at = node.at }
  return callee.constexpr and are_constant and self:try_constant(call) or call
end

---A float is passed by its value. An integer is taken as a float's bits, as the specification has it.
---@param node tanto.Node
---@param name string
---@return tanto.Node
function Checker:float_bits(node, name)
  local argument = self:check(node)
  if argument.type.kind == "float" then
    return fold.convert(argument, named.float)
  end
  local number = (node.tag == "unary" and node.at.text == "-" and node.operand or node)
  local size = number.tag == "literal" and number.checked.value
  if size and size > 0 and size < SMALLEST_NORMAL_BITS then
    local text =
      "an integer for '%s' is taken as the bits of a float: to pass the number, write %d.0f"
    fail(node.at, text, name, argument.value)
  end
  return fold.convert(argument, named.uint32)
end

---@param receiver tanto.Node
---@return tanto.Type
local function element_of(receiver)
  local element = receiver.type.element
  if not element.bytes then
    fail(
      receiver.at,
      "the elements of %s share exponents, so get and set cannot reach one: transfer whole tiles",
      element.name
    )
  end
  return element
end

---@param node tanto.Node syntax
---@param parameter tanto.PrimitiveParameter
---@param receiver tanto.Node?
---@return tanto.Node
function Checker:primitive_argument(node, parameter, receiver)
  local scalar = named[parameter.type]
  if parameter.type == "element" then
    return self:initial(node, element_of(receiver --[[@as tanto.Node]]))
  elseif scalar == named.float then
    return self:float_bits(node, parameter.name)
  end
  local argument = self:check(node)
  local type = argument.type
  if
    scalar
    and scalar.kind == "integer"
    and not (types.is_object(type) or type.kind == "float")
  then
    return fold.convert(argument, scalar)
  elseif not (parameter.objects and parameter.objects[type.kind]) then
    local wanted = parameter.type:gsub("|", " or ")
    fail(argument.at, "'%s' must be of type %s, not %s", parameter.name, wanted, type.name)
  elseif receiver and receiver.type.kind ~= "math" and type.element ~= receiver.type.element then
    fail(argument.at, "a transfer cannot mix %s and %s", receiver.type.name, type.name)
  end
  return argument
end

---@param node tanto.Node
---@param overloads tanto.Primitive[]
---@return tanto.Primitive
local function choose(node, overloads)
  local forms = {}
  for i, overload in ipairs(overloads) do
    if #overload.parameters == #node.arguments then
      return overload
    end
    local names = {}
    for j, parameter in ipairs(overload.parameters) do
      names[j] = parameter.name
    end
    forms[i] = "(" .. table.concat(names, ", ") .. ")"
  end
  local given = diagnostic.count(#node.arguments, "argument")
  return fail(node.at, "%s takes %s, not %s", node.at.text, table.concat(forms, " or "), given)
end

---@param node tanto.Node
---@param primitive tanto.Primitive
---@param receiver tanto.Node?
---@return tanto.Node
function Checker:call_primitive(node, primitive, receiver)
  local call =
    { tag = "call", primitive = primitive, receiver = receiver, arguments = {}, at = node.at }
  for i, parameter in ipairs(primitive.parameters) do
    call.arguments[i] = self:primitive_argument(node.arguments[i], parameter, receiver)
  end
  local other = primitive.parameters[4] and not primitive.parameters[5] and call.arguments[2].type
  if other and other.distribution then
    local text = "%s is transferred only by pages: pass %s a page number before the offset"
    fail(call.arguments[2].at, text, other.name, primitive.name)
  end
  call.type = named[primitive.result] or element_of(receiver --[[@as tanto.Node]])
  return call
end

---@param node tanto.Node
---@param first integer
---@return { source: tanto.Node, in_hex: boolean }[]
function Checker:printed(node, first)
  local items = {}
  for i = first, #node.arguments do
    local syntax = node.arguments[i]
    local in_hex = syntax.tag == "call" and syntax.at.text == "hex" and not self.scope.hex
    if in_hex then
      expect_count(syntax, 1)
    end
    local source = in_hex and self:integer(syntax.arguments[1], "the argument of hex")
      or self:check(syntax)
    local type = source.type
    if source.tag == "string" then
      if i < #node.arguments and (source.text:find "%%%d*l*[duxfs]" or source.text:find "{}") then
        fail(source.at, "%s takes no format: it joins its arguments with spaces", node.at.text)
      end
    elseif not types.is_number(type) then
      local has_method = type.kind == "pipe" or type.kind == "math"
      local remedy = has_method and ": its method print(index) shows a tile" or ""
      fail(source.at, "%s cannot be printed%s", type.name, remedy)
    end
    items[#items + 1] = { source = source, in_hex = in_hex }
  end
  return items
end

---@type table<string, fun(checker: tanto.Checker, node: tanto.Node): tanto.Node>
local builtins = {}

function builtins.print(checker, node)
  return { tag = "print", items = checker:printed(node, 1), type = named.void, at = node.at }
end

function builtins.assert(checker, node)
  expect_count(node, math.max(1, #node.arguments))
  local condition = node.arguments[1]
  return {
    tag = "assert",
    condition = checker:initial(condition, named.bool),
    text = checker:spell(condition),
    items = checker:printed(node, 2),
    type = named.void,
    at = node.at,
  }
end

builtins["std::min"] = function(checker, node)
  expect_count(node, 2)
  local at, left, right =
    node.at, checker:check(node.arguments[1]), checker:check(node.arguments[2])
  if left.type ~= right.type then
    fail(
      at,
      "%s needs two numbers of one type, not %s and %s",
      at.text,
      left.type.name,
      right.type.name
    )
  end
  return fold.let(left, function(a)
    return fold.let(right, function(b)
      return fold.choice(fold.binary(at.text == "std::min" and ">" or "<", a, b, at), b, a, at)
    end)
  end)
end
builtins["std::max"] = builtins["std::min"]

---@param kind string? of the receiver
---@return table<string, boolean>
local function primitive_names(kind)
  local names = {}
  for _, primitive in ipairs(primitives.all) do
    names[primitive.name] = primitives.find("tanto", kind, primitive.name) and true
  end
  return names
end

function Checker.rules.call(checker, node)
  local name = node.at.text
  local receiver = node.receiver and checker:check(node.receiver)
  local symbol = not receiver and checker.scope[name]
  local kind = receiver and receiver.type.kind
  local overloads = primitives.find("tanto", kind, name)
  if symbol and symbol.tag == "function" then
    return checker:call_function(node, symbol)
  elseif symbol then
    fail(node.at, "'%s' is a %s, not a function", name, symbol.tag)
  elseif overloads then
    return checker:call_primitive(node, choose(node, overloads), receiver)
  elseif receiver then
    fail(
      node.at,
      "%s has no method '%s'%s",
      receiver.type.name,
      name,
      suggest(name, primitive_names(kind))
    )
  elseif builtins[name] then
    return builtins[name](checker, node)
  end
  local known = setmetatable(primitive_names(), { __index = checker.scope })
  known.print, known.assert = true, true
  local remedy = builtins["std::" .. name] and (": write std::" .. name) or suggest(name, known)
  return fail(node.at, "there is no function '%s'%s", name, remedy)
end
