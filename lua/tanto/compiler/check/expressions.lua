-- Checks names, operators and assignments.
local fail = require("tanto.compiler.diagnostic").fail
local fold = require "tanto.compiler.fold"
local literal = require "tanto.compiler.literal"
local suggest = require "tanto.compiler.suggest"
local types = require "tanto.compiler.types"
local value = require "tanto.compiler.value"

---@class tanto.Checker
local Checker = require "tanto.compiler.check.checker"

local named, rules = types.named, Checker.rules

function rules.literal(_, node)
  local at = node.at
  if at.kind == "name" then
    return fold.constant(at.text == "true" and 1 or 0, named.bool, at)
  elseif at.kind == "character" then
    return fold.constant(literal.character(at), named.uint8, at)
  end
  local number, type = literal.number(at)
  return fold.constant(value.fit(number, named[type]), named[type], at)
end

function rules.string(_, node)
  local parts = {}
  for i, piece in ipairs(node.pieces) do
    parts[i] = literal.string(piece)
  end
  return { tag = "string", text = table.concat(parts), type = types.string, at = node.at }
end

function rules.braces(_, node)
  return fail(node.at, "a list in braces has no type here: put a type before it")
end

---A node that names storage has `is_place` set. If the storage is const, its value may be `known`.
function rules.name(checker, node)
  local name, scope = node.at.text, checker.scope
  if node.owner then
    local type = checker:resolve { tag = "named", at = node.owner }
    scope = type.enumerators or fail(node.owner, "%s is not an enum", type.name)
  end
  local symbol = scope[name]
  if not symbol then
    local what = node.owner and "enumerator" or "variable"
    local is_qualifier = node.last and checker.tokens[node.last + 1].text == "::"
    fail(
      node.at,
      "there is no %s '%s'%s",
      is_qualifier and "enum" or what,
      name,
      suggest(name, scope)
    )
  elseif symbol.tag == "constant" then
    node.in_metal = symbol.in_metal
    return fold.constant(symbol.value, symbol.type, node.at)
  elseif symbol.tag ~= "variable" then
    fail(node.at, "'%s' is a %s, not a value", name, symbol.tag)
  end
  return {
    tag = "variable",
    variable = symbol,
    type = symbol.type,
    is_place = true,
    const = symbol.const,
    known = symbol.const and symbol.value or nil,
    at = node.at,
  }
end

---@param node tanto.Node an element or a member
---@param key integer? the position of the element or member, if that is known
---@return tanto.Node
local function part(node, key)
  local base = node.base
  local whole = key and (base.known or base.tag == "constant" and base.value)
  node.known = whole and value.part(whole, base.type, key --[[@as integer]]) or nil
  node.is_place, node.const = base.is_place, node.const or base.const
  local is_scalar = node.known and not types.is_aggregate(node.type)
  return is_scalar and fold.constant(node.known, node.type, node.at) or node
end

function rules.index(checker, node)
  local base = checker:check(node.base)
  local type = base.type
  if type.kind ~= "array" and type.kind ~= "span" then
    local remedy = types.is_object(type)
      and ": an object's elements are reached through its methods"
    fail(node.at, "%s is not an array%s", type.name, remedy or "")
  end
  local index = checker:integer(node.index, "an index")
  index = fold.convert(index, types.promote(index.type))
  local inside = index.tag == "constant" and index.value >= 0 and index.value < (type.length or 0)
  return part(
    { tag = "index", base = base, index = index, type = type.element, at = node.at },
    inside and index.value + 1 or nil
  )
end

function rules.member(checker, node)
  local base, name = checker:check(node.base), node.at.text
  local members = base.type.members or {}
  local member = members[name]
  if not member then
    local remedy = types.is_object(base.type) and ": a method needs its ()"
      or suggest(name, members)
    fail(node.at, "%s has no member '%s'%s", base.type.name, name, remedy)
  end
  return part({
    tag = "member",
    base = base,
    key = member.key,
    type = member.type,
    const = member.const,
    at = node.at,
  }, member.key)
end

function rules.cast(checker, node)
  local type = checker:resolve(node.type)
  if node.operand.tag == "braces" then
    return checker:initial(node.operand, type)
  end
  return fold.convert(checker:check(node.operand), type, true)
end

function rules.bit_cast(checker, node)
  local type, operand = checker:resolve(node.type), checker:check(node.operand)
  local from = operand.type
  if not (types.is_number(type) and types.is_number(from) and type.bits == from.bits) then
    fail(
      node.at,
      "std::bit_cast needs two numbers of one size, not %s and %s",
      type.name,
      from.name
    )
  end
  return fold.operation { tag = "reinterpret", operand = operand, type = type, at = node.at }
end

function rules.sizeof(checker, node)
  local type = node.type and checker:resolve(node.type) or checker:check(node.operand).type
  if not type.bytes or types.is_object(type) then
    fail(node.at, "%s has no size", type.name)
  end
  return fold.constant(type.bytes, named.uint32, node.at)
end

function rules.unary(checker, node)
  return fold.unary(node.at.text, checker:check(node.operand), node.at)
end

function rules.binary(checker, node)
  local operator, left = node.at.text, checker:check(node.left)
  local right, assigns = checker:check_for_effects(node.right)
  if assigns and (operator == "<<" or operator == ">>") then
    return fold.let(left, function(held)
      return fold.binary(operator, held, right, node.at)
    end, true)
  end
  return fold.binary(operator, left, right, node.at)
end

function rules.choice(checker, node)
  local result = fold.choice(
    checker:check(node.condition),
    checker:check(node.yes),
    checker:check(node.no),
    node.at
  )
  if result.tag == "choice" and result.type.kind == "array" then
    fail(node.at, "'?:' cannot choose between arrays")
  end
  return result
end

function rules.sequence(checker, node)
  local left, right = checker:check(node.left), checker:check(node.right)
  return { tag = "sequence", left = left, right = right, type = right.type, at = node.at }
end

---Notes that the variable behind a place may change.
---@param place tanto.Node
function Checker:change(place)
  if place.const or place.tag == "constant" then
    fail(place.at, "this is constant, and cannot be changed")
  elseif not place.is_place then
    fail(place.at, "this is not a variable, an element or a member, and cannot be changed")
  elseif place.tag == "variable" then
    place.variable.is_changed = true
  end
end

---As in C++17, the right side is evaluated first.
---@param node tanto.Node
---@param operator string "" for a plain assignment
---@param right tanto.Node syntax
---@return tanto.Node
function Checker:assignment(node, operator, right)
  local target, assigns = self:check_for_effects(node.target)
  local type, at = target.type, node.at
  self:change(target)
  if type.kind == "array" or type.kind == "span" or type.kind == "math" then
    fail(at, "%s cannot be assigned to", type.name)
  end
  self.assignments = self.assignments + 1
  local result =
    { tag = "assign", target = target, yields_old = node.yields_old, type = type, at = at }
  local function build(held)
    result.old = operator ~= "" and { tag = "held", type = type, at = at } or nil
    result.source =
      fold.convert(result.old and fold.binary(operator, result.old, held, at) or held, type)
    return result
  end
  local source = operator == "" and self:initial(right, type) or self:check(right)
  return (assigns or operator ~= "") and fold.let(source, build, assigns) or build(source)
end

function rules.assign(checker, node)
  return checker:assignment(node, node.at.text:sub(1, -2), node.value)
end

function rules.one(_, node)
  return fold.constant(1, named.int32, node.at)
end

function rules.step(checker, node)
  return checker:assignment(node, node.at.text:sub(2), { tag = "one", at = node.at })
end
