-- Builds typed expressions, and computes those whose operands are constant.
local arithmetic = require "tanto.compiler.arithmetic"
local fail = require("tanto.compiler.diagnostic").fail
local types = require "tanto.compiler.types"
local value = require "tanto.compiler.value"

local named, bool = types.named, types.named.bool
local fold = {}

---@param content tanto.Value
---@param type tanto.Type
---@param at tanto.Place
---@return tanto.Node
function fold.constant(content, type, at)
  return { tag = "constant", value = content, type = type, at = at }
end

---@param type tanto.Type
---@param at tanto.Place
---@return tanto.Node
function fold.default(type, at)
  return fold.constant(value.default(type), type, at)
end

---@param node tanto.Node an operation
---@return tanto.Node
function fold.operation(node)
  local a, b = node.operand or node.left, node.right
  local known = a.tag == "constant" and (not b or b.tag == "constant")
  local result = known and value.operate(node, a.value, b and b.value)
  return result and fold.constant(result, node.type, node.at) or node
end

---@param from tanto.Type
---@param to tanto.Type
---@param is_cast boolean?
---@return boolean
local function converts(from, to, is_cast)
  return types.is_number(from)
    and types.is_number(to)
    and (is_cast or not (from.is_scoped or to.underlying))
end

---@param node tanto.Node
---@param type tanto.Type
---@param is_cast boolean?
---@return tanto.Node
function fold.convert(node, type, is_cast)
  local from, at = node.type, node.at
  if from == type then
    return node
  elseif is_cast and type == named.void then
    return { tag = "discard", operand = node, type = type, at = at }
  elseif node.tag == "string" and type == bool then
    return fold.constant(1, bool, at)
  elseif not converts(from, type, is_cast) then
    local remedy = converts(from, type, true) and " without a cast" or ""
    fail(at, "%s cannot be used as %s%s", from.name, type.name, remedy)
  elseif type == bool then
    return fold.binary("!=", node, fold.default(from, at), at)
  elseif (types.is_short_float(from) or types.is_short_float(type)) and from ~= named.float then
    node = type == named.float and node or fold.convert(node, named.float, true)
  end
  return fold.operation { tag = "convert", operand = node, type = type, at = at }
end

---@param node tanto.Node
---@return boolean # whether it is a variable, a constant, or a comparison of two such
local function only_reads(node)
  local is_leaf = { variable = true, constant = true }
  return is_leaf[node.tag]
    or node.tag == "compare" and is_leaf[node.left.tag] and is_leaf[node.right.tag]
    or false
end

---@param condition tanto.Node
---@param yes tanto.Node
---@param no tanto.Node
---@param at tanto.Place
---@return tanto.Node
function fold.choice(condition, yes, no, at)
  condition = fold.convert(condition, bool)
  local mixed = yes.type ~= no.type and types.is_number(yes.type) and types.is_number(no.type)
  local type = mixed and types.common(yes.type, no.type) or yes.type
  yes, no = fold.convert(yes, type), fold.convert(no, type)
  if condition.tag == "constant" then
    return condition.value ~= 0 and yes or no
  elseif type == bool and yes.value and yes.value == no.value and only_reads(condition) then
    return yes
  end
  return { tag = "choice", condition = condition, yes = yes, no = no, type = type, at = at }
end

---@param operator string
---@param left tanto.Node
---@param right tanto.Node
---@param at tanto.Place
---@return tanto.Node
function fold.binary(operator, left, right, at)
  if operator == "&&" then
    return fold.choice(left, fold.convert(right, bool), fold.constant(0, bool, at), at)
  elseif operator == "||" then
    return fold.choice(left, fold.constant(1, bool, at), fold.convert(right, bool), at)
  end
  local a, b, compares = left.type, right.type, arithmetic.is_comparison[operator]
  local shifts = operator == "<<" or operator == ">>"
  local alike = compares and a == b and types.is_number(a)
  if not (alike or converts(a, bool) and converts(b, bool)) then
    fail(at, "'%s' needs numbers, not %s and %s", operator, a.name, b.name)
  elseif (shifts or operator:find "^[%%&|^]$") and types.common(a, b).kind == "float" then
    fail(at, "'%s' needs integers, not %s and %s", operator, a.name, b.name)
  end
  local type = shifts and types.promote(a) or types.common(a, b)
  return fold.operation {
    tag = compares and "compare" or "arithmetic",
    operator = operator,
    left = fold.convert(left, type, true),
    right = fold.convert(right, shifts and named.uint32 or type, true),
    type = compares and bool or type,
    at = at,
  }
end

---@param operator string
---@param operand tanto.Node
---@param at tanto.Place
---@return tanto.Node
function fold.unary(operator, operand, at)
  local from = operand.type
  if operator == "!" then
    return fold.choice(operand, fold.constant(0, bool, at), fold.constant(1, bool, at), at)
  elseif not converts(from, bool) or (operator == "~" and from.kind == "float") then
    local wanted = operator == "~" and "an integer" or "a number"
    fail(at, "'%s' needs %s, not %s", operator, wanted, from.name)
  end
  local type = types.promote(from)
  if operator == "+" then
    return fold.convert(operand, type)
  elseif type.kind == "float" then
    return fold.operation {
      tag = "negate",
      operand = fold.convert(operand, type),
      type = type,
      at = at,
    }
  end
  local other = fold.constant(operator == "~" and -1 or 0, named.int32, at)
  return fold.binary(operator == "~" and "^" or "-", other, operand, at)
end

---Evaluates `source` first and once, however `build` uses it.
---@param source tanto.Node
---@param build fun(held: tanto.Node): tanto.Node
---@param copies boolean? whether to copy the value, since the built code may change its variable
---@return tanto.Node
function fold.let(source, build, copies)
  if source.tag == "constant" then
    return build(source)
  end
  local held = { tag = "held", type = source.type, at = source.at }
  local body = build(held)
  return {
    tag = "let",
    held = held,
    source = source,
    body = body,
    copies = copies,
    type = body.type,
    at = body.at,
  }
end

return fold
