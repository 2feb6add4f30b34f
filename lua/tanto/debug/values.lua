-- A stopped kernel's data, as Lua values.
local expect = require "tanto.util.expect"
local tables = require "tanto.tables"

local values = {}

local MOST_HOPS = 3 -- through references, which may lead in a circle

---How a type lies in memory.
---@class tanto.TypeLayout
---@field kind "integer"|"bool"|"float"|"object"|"array"|"span"|"struct"|"reference"|"opaque"|string
---@field bytes integer
---@field signed boolean?
---@field bits integer? of a bit field, which starts at bit `shift`
---@field shift integer?
---@field format integer? for a 16-bit float, the number of its format
---@field element tanto.TypeLayout? also what a pointer points at
---@field length integer?
---@field members tanto.Part[]?
---@field name string? what to show for an opaque value

---@class tanto.Part
---@field name string?
---@field offset integer
---@field layout tanto.TypeLayout

---@class tanto.KernelMemory
---@field read fun(address: integer, bytes: integer): string?
---@field objects table[] the kernel's arguments

local Opaque = {
  __name = "tanto.Opaque",
  __tostring = function(self)
    return "<" .. self.what .. ">"
  end,
}

---Stands for what has no Lua value.
---@param what string
---@return table
function values.opaque(what)
  return setmetatable({ what = what }, Opaque)
end

---The metatable that tells the copy of a Lua kernel's `k` from the kernel's own tables.
values.K = {}

-- Giving nil would say that the kernel's `k` lacks a field which it only makes on demand.
function values.K.__index(_, name)
  if type(name) == "string" then
    local has = "the arguments, and those other tables that the kernel has read"
    expect.fail("the debugger's copy of k has no '%s': it has only %s", name, has)
  end
end

---@type table<string, fun(layout: tanto.TypeLayout, bytes: string, at: integer, memory: tanto.KernelMemory, hops: integer): any>
local kinds = {}

---@param layout tanto.TypeLayout
---@param bytes string
---@param at integer
---@param memory tanto.KernelMemory
---@param hops integer
---@return any
local function decode(layout, bytes, at, memory, hops)
  local is_number = layout.kind == "integer" or layout.kind == "float"
  if is_number and layout.bytes > 8 or at + (layout.bytes or 0) > #bytes + 1 then
    return values.opaque "too wide to show"
  end
  return kinds[layout.kind](layout, bytes, at, memory, hops)
end

---@param layout tanto.TypeLayout
---@param address integer?
---@param memory tanto.KernelMemory
---@param hops integer?
---@return any
function values.at(layout, address, memory, hops)
  local bytes = address and memory.read(address, layout.bytes)
  if not bytes then
    return values.opaque "not in the kernel's memory"
  end
  return decode(layout, bytes, 1, memory, hops or 0)
end

---@param layout tanto.TypeLayout
---@param bytes string
---@param memory tanto.KernelMemory
---@return any
function values.of(layout, bytes, memory)
  return decode(layout, bytes, 1, memory, 0)
end

function kinds.integer(layout, bytes, at)
  local bits = layout.bits or (8 * layout.bytes)
  local value = ("<I" .. layout.bytes):unpack(bytes, at) >> (layout.shift or 0) & (1 << bits) - 1
  local is_negative = layout.signed and bits < 64 and value >> bits - 1 == 1
  return is_negative and value - (1 << bits) or value
end

function kinds.bool(...)
  return kinds.integer(...) ~= 0
end

function kinds.float(layout, bytes, at)
  if layout.format then
    local bits = ("<I" .. layout.bytes):unpack(bytes, at)
    bytes, at = ("<I4"):pack(tables.convert(bits, layout.format, tables.formats.float32.number)), 1
  elseif layout.bytes < 4 then
    return values.opaque "short float"
  end
  return ((layout.bytes == 8 and "<d" or "<f"):unpack(bytes, at))
end

function kinds.object(_, bytes, at, memory)
  return memory.objects[("<I4"):unpack(bytes, at) + 1] or values.opaque "no object"
end

function kinds.opaque(layout)
  return values.opaque(layout.name or "")
end

-- From 0, as the kernel counts.
function kinds.array(layout, bytes, at, memory, hops)
  local items, element = {}, layout.element --[[@as tanto.TypeLayout]]
  for i = 0, layout.length - 1 do
    items[i] = decode(element, bytes, at + i * element.bytes, memory, hops)
  end
  return items
end

function kinds.span(layout, bytes, at, memory)
  local address, length = ("<I4I4"):unpack(bytes, at)
  local element = layout.element --[[@as tanto.TypeLayout]]
  local whole =
    { kind = "array", element = element, length = length, bytes = length * element.bytes }
  return values.at(whole, address, memory)
end

function kinds.struct(layout, bytes, at, memory, hops)
  local fields = {}
  for _, part in ipairs(layout.members or {}) do
    local value = decode(part.layout, bytes, at + part.offset, memory, hops)
    for name, field in
      pairs(part.name and { [part.name] = value } or type(value) == "table" and value or {})
    do
      fields[name] = field
    end
  end
  return fields
end

function kinds.reference(layout, bytes, at, memory, hops)
  if hops == MOST_HOPS then
    return values.opaque "reference"
  end
  return values.at(layout.element, ("<I4"):unpack(bytes, at), memory, hops + 1)
end

return values
