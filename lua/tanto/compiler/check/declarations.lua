-- Checks the declarations of variables, params and functions.
local fail = require("tanto.compiler.diagnostic").fail
local fold = require "tanto.compiler.fold"
local types = require "tanto.compiler.types"
local value = require "tanto.compiler.value"

---@class tanto.Checker
local Checker = require "tanto.compiler.check.checker"

local named, rules = types.named, Checker.rules

---@param specifiers tanto.Node
---@return boolean?
function Checker:is_const(specifiers)
  local alias = specifiers.base.tag == "named" and self.scope[specifiers.base.at.text]
  return specifiers.const or specifiers.constexpr or alias and alias.const
end

---@param variable tanto.Node its type is nil for `auto`
---@param item tanto.Node
---@return tanto.Node
function Checker:first_value(variable, item)
  local node = item.value
  if not node then
    if
      variable.const
      or variable.by_reference
      or not variable.type
      or variable.type.kind == "span"
    then
      fail(item.at, "'%s' needs a value", item.name)
    end
    self.check_storable(variable.type, item.at, "a variable")
    return fold.default(variable.type, item.at)
  elseif not variable.type then
    local source =
      self:check(node.tag == "braces" and #node.items == 1 and node.items[1].value or node)
    variable.type, variable.const =
      source.type, variable.const or variable.by_reference and source.const
    if source.type.kind == "array" and not variable.by_reference then
      fail(item.at, "'auto' cannot copy an array: write 'auto &' to refer to it")
    end
    return variable.by_reference and self:referent(node, variable) or source
  elseif variable.by_reference then
    return self:referent(node, variable)
  end
  local source = self:initial(node, variable.type)
  variable.type = source.type
  return source
end

---A variable that `is_static` lives in the kernel's data, and starts with its `value`.
---@param specifiers tanto.Node
---@param type tanto.Type? nil for `auto`
---@param item tanto.Node
---@return tanto.Node? # the statement, if it needs one
function Checker:variable(specifiers, type, item)
  local at, is_static = item.at, specifiers.static or not self.routine
  local variable = {
    tag = "variable",
    type = type,
    const = self:is_const(specifiers),
    by_reference = item.by_reference,
  }
  item.checked = variable
  if type and type.kind == "math" and not (item.value or item.by_reference or is_static) then
    return { tag = "acquire", variable = self:declare(at, variable), at = at }
  end
  local source = self:first_value(variable, item)
  if is_static or variable.type.kind ~= "math" then
    self.check_storable(variable.type, at, is_static and "a static variable" or "a variable")
  end
  if variable.by_reference and (is_static or specifiers.constexpr) then
    fail(at, "a reference cannot be static or constexpr")
  elseif is_static or specifiers.constexpr then
    source = self:constant(source)
  elseif variable.const and not variable.by_reference then
    source = self:try_constant(source)
  end
  if source.tag ~= "constant" or not (variable.const or is_static) then
    self:declare(at, variable)
    return {
      tag = "declare",
      variable = variable,
      source = source,
      is_bare = not item.value,
      at = at,
    }
  elseif variable.const and not types.is_aggregate(variable.type) then
    variable.tag = "constant"
  end
  variable.is_static, variable.value = true, source.value
  self:declare(at, variable)
  return nil
end

function rules.variables(checker, node)
  local specifiers, statements = node.specifiers, {}
  local is_auto = specifiers.base.tag == "auto" and not specifiers.typedef
  local base = not is_auto and checker:resolve(specifiers.base) or nil
  for _, item in ipairs(node.variables) do
    if item.dimensions[1] ~= nil and not base then
      fail(item.at, "an array's type cannot be 'auto'")
    end
    local type = base and checker:with_dimensions(base, item)
    if not specifiers.typedef then
      statements[#statements + 1] = checker:variable(specifiers, type, item)
    elseif item.by_reference or item.value then
      fail(item.at, "a typedef cannot be a reference or have an initializer")
    elseif
      (rawget(checker.scope, item.name) or {}).tag ~= "type"
      or checker.scope[item.name].type ~= type
    then
      checker:declare(item.at, { tag = "type", type = type, const = checker:is_const(specifiers) })
    end
  end
  return { tag = "declarations", statements = statements, at = node.at }
end

function rules.static_assert(checker, node)
  if checker:constant(checker:initial(node.condition, named.bool)).value == 0 then
    local reason = node.message and checker:check(node.message).text
      or checker:spell(node.condition)
    fail(node.at, "the static assertion fails: %s", reason)
  end
  return { tag = "declarations", statements = {}, at = node.at }
end

---A compile argument has 32 bits, which are read as a float, a signed or an unsigned integer.
---@param at tanto.Token
---@param type tanto.Type
---@return tanto.Node
function Checker:param(at, type)
  local word = self.request.params[at.text]
  if not word then
    self.params_in_order = self.params_in_order + 1
    word = self.request.params[self.params_in_order]
      or fail(at, "no compile argument is given for '%s'", at.text)
  end
  local number = value.from_bits(
    word,
    type == named.float and type or type.signed and named.int32 or named.uint32
  )
  if type ~= named.float and value.fit(number, type) ~= number then
    fail(at, "'%s' is %s, which cannot hold %d", at.text, type.name, number)
  end
  self.params[at.text] = true
  return self:declare(at, fold.constant(number, type, at))
end

function rules.param(checker, node)
  local type, symbols = checker:resolve(node.type), {}
  if type.kind ~= "integer" and type ~= named.float then
    fail(node.at, "a param cannot be of type %s", type.name)
  end
  for i, at in ipairs(node.names) do
    symbols[i] = checker:param(at, type)
  end
  return { tag = "params", symbols = symbols, at = node.at }
end

---@param node tanto.Node
---@return tanto.Node
function Checker:parameter(node)
  local type = self:with_dimensions(self:resolve(node.specifiers.base), node)
  if type.kind == "array" and not node.by_reference then
    type = types.array(type.element, nil)
  elseif type.kind ~= "math" and (type.kind ~= "span" or node.by_reference) then
    self.check_storable(type, node.at, "a parameter")
  end
  local variable = {
    tag = "variable",
    name = node.name,
    type = type,
    const = self:is_const(node.specifiers),
    by_reference = node.by_reference,
    at = node.at,
  }
  variable.default = node.value and self:bind(node.value, variable)
  node.checked = variable
  return variable
end

---@param a tanto.Node
---@param b tanto.Node
---@return boolean
local function same_signature(a, b)
  for i, mine in ipairs(a.parameters) do
    local other = b.parameters[i] or {}
    local refers = mine.by_reference or mine.type.kind == "span"
    if mine.type ~= other.type or mine.by_reference ~= other.by_reference then
      return false
    elseif refers and not mine.const ~= not other.const then
      return false
    end
  end
  return #a.parameters == #b.parameters and a.type == b.type
end

---@param node tanto.Node
---@return tanto.Node # the one symbol of all its declarations
function Checker:declare_function(node)
  local base = node.specifiers.base
  local routine = { tag = "function", parameters = {}, constexpr = node.specifiers.constexpr }
  routine.type = (base.tag ~= "auto" or not node.body) and self:resolve(base) or nil
  if
    node.by_reference
    or node.dimensions[1] ~= nil
    or routine.type and routine.type.kind == "array"
  then
    fail(node.at, "a function cannot return a reference or an array")
  elseif routine.type and routine.type ~= named.void then
    self.check_storable(routine.type, node.at, "a result")
  end
  for i, parameter in ipairs(node.parameters) do
    routine.parameters[i] = self:parameter(parameter)
  end
  local earlier = rawget(self.scope, node.name)
  if not earlier or earlier.tag ~= "function" then
    return self:declare(node.at, routine)
  elseif not same_signature(routine, earlier) then
    fail(node.at, "'%s' has another signature above: overloading is not supported", node.name)
  elseif earlier.body and node.body then
    fail(node.at, "'%s' is already defined", node.name)
  end
  for i, parameter in ipairs(node.body and routine.parameters or {}) do
    parameter.default = parameter.default or earlier.parameters[i].default
    earlier.parameters[i], earlier.at = parameter, node.at
  end
  return earlier
end

rules["function"] = function(checker, node)
  local routine = checker:declare_function(node)
  if node.body then
    checker.routine = routine
    routine.body = checker:scoped(function()
      for _, parameter in ipairs(routine.parameters) do
        if parameter.name then
          checker:declare(parameter.at, parameter)
        end
      end
      return checker:statements(node.body)
    end)
    checker.routine, routine.type = nil, routine.type or named.void
  end
  return routine
end
