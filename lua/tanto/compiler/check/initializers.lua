-- Checks the initializers of variables, parameters and results.
local fail = require("tanto.compiler.diagnostic").fail
local fold = require "tanto.compiler.fold"
local limits = require "tanto.compiler.limits"
local types = require "tanto.compiler.types"

---@class tanto.Checker
local Checker = require "tanto.compiler.check.checker"

---@param items { key: integer, source: tanto.Node }[]
---@param type tanto.Type
---@param at tanto.Place
---@return tanto.Node
local function aggregate(items, type, at)
  local whole = {}
  for _, item in ipairs(items) do
    if item.source.tag ~= "constant" then
      return { tag = "aggregate", items = items, type = type, at = at }
    end
    whole[item.key] = item.source.value
  end
  return fold.constant(whole, type, at)
end

---@class tanto.ItemReader
---@field items tanto.Node[]
---@field next integer

---Reads one part. If that is an array or a struct, its own braces may be left out.
---@param reader tanto.ItemReader
---@param type tanto.Type
---@return tanto.Node
function Checker:take_part(reader, type)
  local item = reader.items[reader.next]
  local is_list = item.value.tag == "braces"
  local source = is_list and self:initial(item.value, type)
    or item.value.checked
    or self:check(item.value)
  local parts = type.length or type.members and #type.members or 0
  if parts > 0 and not is_list and (source.type ~= type or type.kind == "array") then
    return self:take_parts(reader, type, false)
  end
  reader.next = reader.next + 1
  return fold.convert(source, type)
end

---@param reader tanto.ItemReader
---@param type tanto.Type an array, a struct, or a span for an array as long as the list
---@param has_braces boolean
---@return tanto.Node
function Checker:take_parts(reader, type, has_braces)
  local items, key, at = {}, 0, reader.items[reader.next].value.at
  local count = type.length or type.members and #type.members or math.huge
  while reader.items[reader.next] do
    local designator = reader.items[reader.next].designator
    if designator and has_braces then
      local member = type.members and type.members[designator.text]
        or fail(designator, "%s has no member '%s'", type.name, designator.text)
      if member.key <= key then
        fail(designator, "members must be given in the order of their declaration")
      end
      key = member.key - 1
    elseif key == count or designator and key > 0 then
      break
    end
    key = key + 1
    items[#items + 1] = { key = key, source = self:take_part(reader, (types.part(type, key))) }
  end
  if type.kind == "span" then
    limits.check(at, "object_bytes", key * type.element.bytes)
    type = types.array(type.element, key)
  end
  return aggregate(items, type, at)
end

---@param node tanto.Node an expression's syntax, or a list in braces
---@param type tanto.Type
---@return tanto.Node
function Checker:initial(node, type)
  if node.tag ~= "braces" then
    if type.kind == "array" or type.kind == "span" then
      fail(node.at, "an array's value must be a list in braces")
    end
    return fold.convert(self:check(node), type)
  end
  local reader = { items = node.items, next = 1 }
  local first, result = node.items[1], nil
  if not type.bytes and not (first and type.kind == "span") or type.kind == "math" then
    fail(node.at, "this list cannot initialize a value of type %s", type.name)
  elseif not first then
    return fold.default(type, node.at)
  elseif type.members and first.value.tag ~= "braces" and self:check(first.value).type == type then
    result, reader.next = first.value.checked, 2
  elseif types.is_aggregate(type) or type.kind == "span" then
    result = self:take_parts(reader, type, true)
  else
    result = self:take_part(reader, type)
  end
  local surplus = node.items[reader.next]
  if surplus then
    fail(surplus.value.at, "there are too many values for %s", type.name)
  end
  return assert(result)
end

---What a reference or an array parameter is bound to.
---@param node tanto.Node syntax
---@param variable tanto.Node
---@return tanto.Node
function Checker:referent(node, variable)
  local type = variable.type
  local place = node.tag == "braces" and self:initial(node, type)
    or node.checked
    or self:check(node)
  local from = place.type
  if not variable.const then
    self:change(place)
  end
  if type.kind == "span" and from.kind == "array" and from.element == type.element then
    return { tag = "span", operand = place, type = type, at = place.at }
  elseif type.kind == "span" then
    return fold.convert(place, type)
  elseif variable.const then
    place = fold.convert(place, type)
  elseif from ~= type then
    fail(place.at, "a reference to %s cannot refer to %s", type.name, from.name)
  end
  if place.tag == "variable" then
    place.variable.in_memory = true
  end
  return { tag = "address", operand = place, type = types.named.uint32, at = place.at }
end

---@param node tanto.Node syntax
---@param variable tanto.Node
---@return tanto.Node
function Checker:bind(node, variable)
  local refers = variable.by_reference or variable.type.kind == "span"
  return refers and self:referent(node, variable) or self:initial(node, variable.type)
end
