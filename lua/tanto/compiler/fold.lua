-- Builds typed expressions, and computes those whose operands are constant.
local fail = require("tanto.compiler.diagnostic").fail
local types = require "tanto.compiler.types"

local bool = types.named.bool
local fold = {}

---@param a integer
---@param b integer
local function quotient(a, b)
  return (a - math.fmod(a, b)) // b
end

---@type table<string, fun(a: integer, b: integer): integer|boolean>
local operations = {
  ["+"] = function(a, b)
    return a + b
  end,
  ["-"] = function(a, b)
    return a - b
  end,
  ["*"] = function(a, b)
    return a * b
  end,
  ["/"] = quotient,
  ["%"] = math.fmod,
  ["&"] = function(a, b)
    return a & b
  end,
  ["|"] = function(a, b)
    return a | b
  end,
  ["^"] = function(a, b)
    return a ~ b
  end,
  ["<<"] = function(a, b)
    return a << (b & 31)
  end,
  [">>"] = function(a, b)
    return a // (1 << (b & 31))
  end,
  ["=="] = function(a, b)
    return a == b
  end,
  ["!="] = function(a, b)
    return a ~= b
  end,
  ["<"] = function(a, b)
    return a < b
  end,
  ["<="] = function(a, b)
    return a <= b
  end,
  [">"] = function(a, b)
    return a > b
  end,
  [">="] = function(a, b)
    return a >= b
  end,
}

local comparisons =
  { ["=="] = true, ["!="] = true, ["<"] = true, ["<="] = true, [">"] = true, [">="] = true }

---@param value integer|boolean
---@param type tanto.Type
---@param at tanto.Place
---@return tanto.Node
function fold.constant(value, type, at)
  local number = value == true and 1 or value or 0 --[[@as integer]]
  return { tag = "constant", value = types.wrap(number, type), type = type, at = at }
end

---@param node tanto.Node
---@param type tanto.Type
---@return tanto.Node
function fold.convert(node, type)
  if node.type == type then
    return node
  elseif node.type.kind ~= "integer" or type.kind ~= "integer" then
    fail(node.at, "%s cannot be used as %s", node.type.name, type.name)
  elseif node.tag == "constant" then
    return fold.constant(node.value, type, node.at)
  elseif type == bool then
    return fold.binary("!=", node, fold.constant(0, node.type, node.at), node.at)
  end
  return { tag = "convert", operand = node, type = type, at = node.at }
end

---@param condition tanto.Node
---@param yes tanto.Node
---@param no tanto.Node
---@param at tanto.Place
---@return tanto.Node
function fold.choice(condition, yes, no, at)
  condition = fold.convert(condition, bool)
  local mixed = yes.type ~= no.type and yes.type.kind == "integer" and no.type.kind == "integer"
  local type = mixed and types.common(yes.type, no.type) or yes.type
  yes, no = fold.convert(yes, type), fold.convert(no, type)
  if condition.tag == "constant" then
    return condition.value ~= 0 and yes or no
  end
  return { tag = "choice", condition = condition, yes = yes, no = no, type = type, at = at }
end

---@param operator string
---@param left tanto.Node
---@param right tanto.Node
---@param at tanto.Place
---@return tanto.Node
function fold.binary(operator, left, right, at)
  if left.type.kind ~= "integer" or right.type.kind ~= "integer" then
    fail(at, "'%s' needs numbers, not %s and %s", operator, left.type.name, right.type.name)
  elseif operator == "&&" then
    return fold.choice(left, fold.convert(right, bool), fold.constant(false, bool, at), at)
  elseif operator == "||" then
    return fold.choice(left, fold.constant(true, bool, at), fold.convert(right, bool), at)
  end
  local shifts = operator == "<<" or operator == ">>"
  local type = shifts and types.promote(left.type) or types.common(left.type, right.type)
  left, right = fold.convert(left, type), fold.convert(right, type)
  local result = comparisons[operator] and bool or type
  local by_zero = (operator == "/" or operator == "%") and right.value == 0
  if left.tag == "constant" and right.tag == "constant" and not by_zero then
    return fold.constant(operations[operator](left.value, right.value), result, at)
  end
  local tag = comparisons[operator] and "compare" or "arithmetic"
  return { tag = tag, operator = operator, left = left, right = right, type = result, at = at }
end

return fold
