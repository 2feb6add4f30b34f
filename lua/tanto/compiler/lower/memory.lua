-- Lowers variables, elements, members and assignments.
local limits = require "tanto.compiler.limits"
local types = require "tanto.compiler.types"
local value = require "tanto.compiler.value"

---@class tanto.Lowering
local Lowering = require "tanto.compiler.lower.builder"

local DATA_BASE = 0xFFB10000 -- RV32_DATA_BASE
local rules, ZERO, uint32 = Lowering.rules, Lowering.ZERO, types.named.uint32

---Space on the stack, until `top` is put back.
---@param bytes integer
---@param at tanto.Place
---@return tanto.Operand
function Lowering:reserve(bytes, at)
  local place = { offset = self.top }
  self.top = self.top + bytes + -bytes % 4
  limits.check(at, "stack_bytes", self.top)
  self.routine.variable_bytes = math.max(self.routine.variable_bytes, self.top)
  return place
end

---@param key any uses with the same key share the data
---@param encode fun(): string
---@param at tanto.Place
---@return tanto.Operand
function Lowering:static(key, encode, at)
  local unit = self.unit
  if not unit.addresses[key] then
    local bytes = encode()
    table.insert(unit.data, bytes .. ("\0"):rep(-#bytes % 4))
    unit.addresses[key] = DATA_BASE + unit.data_bytes
    unit.data_bytes = unit.data_bytes + #unit.data[#unit.data]
    limits.check(at, "data_bytes", unit.data_bytes)
  end
  return { base = { constant = unit.addresses[key] }, offset = 0 }
end

---@param place tanto.Operand
---@param bytes integer
---@return tanto.Operand
function Lowering.beyond(place, bytes)
  return { base = place.base, offset = place.offset + bytes }
end

---@param place tanto.Operand
---@param at tanto.Place
---@return tanto.Operand # one word
function Lowering:address(place, at)
  if place.base and place.base.constant then
    return { constant = place.base.constant + place.offset }
  elseif place.base and place.offset == 0 then
    return place.base
  end
  return self:add { op = "address", a = place.base, offset = place.offset, result = {}, at = at }
end

---@param place tanto.Operand
---@param type tanto.Type
---@param at tanto.Place
---@param into tanto.Operand?
---@return tanto.Operand
function Lowering:load(place, type, at, into)
  if types.is_aggregate(type) then
    return place
  elseif types.is_wide(type) then
    return {
      low = self:load(place, uint32, at),
      high = self:load(self.beyond(place, 4), uint32, at),
    }
  end
  return self:add {
    op = "load",
    a = place.base,
    offset = place.offset,
    type = type,
    result = into or {},
    at = at,
  }
end

---@param place tanto.Operand
---@param content tanto.Operand
---@param type tanto.Type
---@param at tanto.Place
function Lowering:store(place, content, type, at)
  if types.is_aggregate(type) then
    self:runtime(
      "memmove",
      { self:address(place, at), self:address(content, at), { constant = type.bytes } },
      at
    )
  elseif types.is_wide(type) then
    self:store(place, content.low, uint32, at)
    self:store(self.beyond(place, 4), content.high, uint32, at)
  else
    self:add {
      op = "store",
      a = place.base,
      b = content,
      offset = place.offset,
      type = type,
      at = at,
    }
  end
end

---Builds a value in memory that it cannot overlap.
---@param place tanto.Operand
---@param node tanto.Node
---@return tanto.Operand place
function Lowering:initialize(place, node)
  local type, at = node.type, node.at
  if node.tag == "constant" and value.is_blank(node.value, type) then
    self:runtime("memset", { self:address(place, at), ZERO, { constant = type.bytes } }, at)
  elseif node.tag == "aggregate" then
    if #node.items < (type.length or #type.members) then
      self:initialize(place, { tag = "constant", value = {}, type = type, at = at })
    end
    for _, item in ipairs(node.items) do
      self:initialize(self.beyond(place, select(2, types.part(type, item.key))), item.source)
    end
  else
    self:store(place, self:lower(node), type, at)
  end
  return place
end

---@param node tanto.Node
---@return tanto.Operand
function Lowering:temporary(node)
  return self:initialize(self:reserve(node.type.bytes, node.at), node)
end

function rules.aggregate(lowering, node)
  return lowering:temporary(node)
end

function rules.constant(lowering, node)
  local content, type = node.value, node.type
  if types.is_aggregate(type) then
    return lowering:static(next(content) and content or type, function()
      return value.encode(content, type)
    end, node.at)
  end
  local bits = value.bits(content, type)
  if types.is_wide(type) then
    return { low = { constant = bits & 0xFFFFFFFF }, high = { constant = bits >> 32 } }
  end
  return { constant = bits }
end

---@param variable tanto.Node
---@return boolean
function Lowering.in_memory(variable)
  return variable.in_memory
    or variable.by_reference
    or variable.is_static
    or types.is_aggregate(variable.type)
end

---Stops the kernel unless the index is inside the array.
---@param node tanto.Node
---@param length tanto.Operand
---@return tanto.Operand # the index, in one word
function Lowering:checked_index(node, length)
  local index, at, inside, outside = self:lower(node.index), node.at, {}, {}
  local low = index.low or index
  if index.constant and length.constant and math.ult(index.constant, length.constant) then
    return index
  elseif index.high then
    self:add { op = "bne", a = index.high, b = ZERO, label = outside, at = at }
  end
  self:add { op = "bltu", a = low, b = length, label = inside, at = at }
  self:place(outside)
  self:runtime("tanto_bad_index", { self:widen(index, node.index.type, at), length }, at)
  self:place(inside)
  return low
end

---@param node tanto.Node
---@return tanto.Operand
function Lowering:element(node)
  local whole, type, at = self:lower(node.base), node.base.type, node.at
  local place = type.kind == "span" and { base = whole.low, offset = 0 } or whole
  local index = self:checked_index(node, whole.high or { constant = type.length })
  if index.constant then
    return self.beyond(place, index.constant * node.type.bytes)
  end
  local skipped = self:compute("mul", index, { constant = node.type.bytes }, at)
  local start = place.base or self:address({ offset = 0 }, at)
  return { base = self:compute("add", start, skipped, at), offset = place.offset }
end

---@param node tanto.Node
---@return tanto.Operand # where it is, or where a copy is if it is no place
function Lowering:locate(node)
  local variable = node.variable
  if node.tag == "index" then
    return self:element(node)
  elseif node.tag == "member" then
    return self.beyond(self:lower(node.base), node.base.type.members[node.key].offset)
  elseif node.tag ~= "variable" then
    return self:temporary(node)
  end
  return self.homes[variable]
    or self:static(variable, function()
      return value.encode(variable.value, variable.type)
    end, node.at)
end

function rules.variable(lowering, node, into)
  if node.variable and not lowering.in_memory(node.variable) then
    return lowering.homes[node.variable]
  end
  return lowering:load(lowering:locate(node), node.type, node.at, into)
end
rules.index, rules.member = rules.variable, rules.variable

function rules.address(lowering, node)
  return lowering:address(lowering:locate(node.operand), node.at)
end

function rules.span(lowering, node)
  local start = lowering:address(lowering:locate(node.operand), node.at)
  return { low = start, high = { constant = node.operand.type.length } }
end

function rules.assign(lowering, node)
  local type, at, variable = node.type, node.at, node.target.variable
  local yields_old = node.yields_old and not node.is_discarded
  if variable and not lowering.in_memory(variable) then
    local home = lowering.homes[variable]
    local old = yields_old and lowering:move(home, lowering.fresh(type), at)
    lowering.homes[node.old or variable] = home
    lowering:lower(node.source, home)
    return old or home
  end
  local new = not node.old and lowering:lower(node.source) or nil
  local place = lowering:locate(node.target)
  if not new then
    lowering.homes[node.old] = lowering:load(place, type, at)
    new = lowering:lower(node.source)
  end
  lowering:store(place, new, type, at)
  return yields_old and lowering.homes[node.old] or new
end

---Gives a variable its home, which is the register or the memory that holds it.
---@param variable tanto.Node
---@param content tanto.Operand of its own; the address, for a reference, an array or a struct
function Lowering:settle(variable, content)
  local type, home = variable.type, content
  if variable.by_reference or types.is_aggregate(type) then
    home = { base = content, offset = 0 }
  elseif variable.in_memory then
    home = self:reserve(type.bytes, variable.at)
    self:store(home, content, type, variable.at)
  end
  self.homes[variable] = home
  self:keep_extent(variable, content)
  self:note(variable)
end

function rules.declare(lowering, node)
  local variable, source = node.variable, node.source
  if lowering.in_memory(variable) and not variable.by_reference then
    local place = lowering:reserve(variable.type.bytes, node.at)
    local top = lowering.top
    lowering.homes[variable], lowering.top = lowering:initialize(place, source), top
    lowering:note(variable)
  else
    local is_fixed = source.tag == "constant" and not variable.is_changed
    lowering:settle(
      variable,
      lowering:lower(source, not is_fixed and lowering.fresh(source.type) or nil)
    )
  end
end
