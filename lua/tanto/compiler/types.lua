-- The language's types. Each exists once, so types compare with ==.
local formats = require("tanto.tables").formats

local types = {}

---@class tanto.Member
---@field name string
---@field type tanto.Type
---@field key integer its position
---@field offset integer
---@field const boolean?
---@field default tanto.Value?

---A span is an array parameter: the caller's array, with its length.
---@class tanto.Type
---@field kind "void"|"integer"|"float"|"block"|"string"|"array"|"span"|"struct"|"global"|"local"|"pipe"|"semaphore"|"math"
---@field name string
---@field bytes integer? unless no variable can hold it
---@field alignment integer?
---@field bits integer? of a number
---@field signed boolean?
---@field format string? the host's name for it as an element type
---@field element tanto.Type? of an object, array or span
---@field distribution string? of a global that is read and written by pages
---@field in_l1 boolean? of a global whose type says so
---@field length integer? of an array
---@field members table<integer|string, tanto.Member>? of a struct, in order and by name
---@field underlying tanto.Type? of an enum
---@field enumerators table<string, tanto.Node>?
---@field is_scoped boolean? an enum class
---@field has_defaults boolean? it does not start as all zeroes
---@field depth integer? of the arrays and structs within it
---@field derived table<string, tanto.Type>? the types whose element type this is

---@type table<string, tanto.Type>
types.named = {
  void = { kind = "void", name = "void" },
  bool = { kind = "integer", name = "bool", bits = 1, bytes = 1, signed = false },
  float = { kind = "float", name = "float", bits = 32, bytes = 4, format = "float32" },
  double = { kind = "float", name = "double", bits = 64, bytes = 8 },
  semaphore = { kind = "semaphore", name = "semaphore", bytes = 4, has_defaults = true },
}
local named = types.named
types.string = { kind = "string", name = "a string" }

for _, bits in ipairs { 8, 16, 32, 64 } do
  for prefix, signed in pairs { int = true, uint = false } do
    local name = prefix .. bits
    local type = { kind = "integer", name = name, bits = bits, bytes = bits // 8, signed = signed }
    type.format = formats[name] and name
    named[name], named[name .. "_t"], named["std::" .. name .. "_t"] = type, type, type
  end
end
for _, format in ipairs(formats) do
  local name, bits = format.name, not format.block and format.bits or nil
  named[name] = named[name]
    or {
      kind = bits and "float" or "block",
      name = name,
      bits = bits,
      bytes = bits and bits // 8,
      format = name,
    }
end
named.float32, named.size_t, named["std::size_t"] = named.float, named.uint32, named.uint32

types.containers = { global = true, ["local"] = true, pipe = true, math = true }
types.distributions = { "linear", "block", "cyclic" } -- of a global's pages, by number from 0

---@param type tanto.Type
---@return boolean
function types.is_object(type)
  return types.containers[type.kind] or type.kind == "semaphore"
end

---@param type tanto.Type
---@return boolean # whether it is a float that becomes a `float` for any arithmetic
function types.is_short_float(type)
  return type.kind == "float" and type.bits < 32
end

---@param type tanto.Type
---@return boolean
function types.is_number(type)
  return type.kind == "integer" or type.kind == "float"
end

---@param type tanto.Type
---@return boolean
function types.is_aggregate(type)
  return type.kind == "array" or type.kind == "struct"
end

---@param type tanto.Type
---@return boolean # whether it takes two registers
function types.is_wide(type)
  return type.bits == 64 or type.kind == "span"
end

---@param type tanto.Type
---@return integer
function types.alignment(type)
  return type.alignment or type.bytes --[[@as integer]]
end

---@param type tanto.Type
---@return tanto.Type
local function intern(type)
  local element = type.element --[[@as tanto.Type]]
  element.derived = element.derived or {}
  element.derived[type.name] = element.derived[type.name] or type
  return element.derived[type.name]
end

---@param kind string
---@param element tanto.Type
---@param distribution string? of a global that is not linear
---@param in_l1 boolean? of a global
---@return tanto.Type
function types.container(kind, element, distribution, in_l1)
  local placement = (distribution or in_l1) and ", " .. (distribution or "linear") or ""
  return intern {
    kind = kind,
    name = ("%s<%s%s%s>"):format(kind, element.format, placement, in_l1 and ", false" or ""),
    element = element,
    bytes = 4,
    has_defaults = true,
    distribution = distribution,
    in_l1 = in_l1 or nil,
  }
end

-- Weak, so that the array types of past kernels do not pile up on the built-in ones.
for _, type in pairs(named) do
  type.derived = setmetatable({}, { __mode = "v" })
end

---@param element tanto.Type
---@param length integer? nil for a span
---@return tanto.Type
function types.array(element, length)
  local base, inner = element.name:match "^([^[]*)(.*)$"
  return intern {
    kind = length and "array" or "span",
    name = ("%s[%s]%s"):format(base, length or "", inner),
    element = element,
    length = length,
    bytes = length and length * element.bytes,
    alignment = types.alignment(element),
    has_defaults = element.has_defaults,
  }
end

---@param type tanto.Type an array or a struct
---@param key integer from 1
---@return tanto.Type
---@return integer offset
---@return tanto.Value? default
function types.part(type, key)
  local element = type.element
  if element then
    return element, (key - 1) * element.bytes, nil
  end
  local member = type.members[key]
  return member.type, member.offset, member.default
end

---@param type tanto.Type a number's
---@return tanto.Type
function types.promote(type)
  type = type.underlying or type
  if type.bits >= 32 then
    return type
  end
  return type.kind == "float" and named.float or named.int32
end

---C++'s usual arithmetic conversions.
---@param a tanto.Type
---@param b tanto.Type
---@return tanto.Type
function types.common(a, b)
  a, b = types.promote(a), types.promote(b)
  if a.kind ~= b.kind then
    return a.kind == "float" and a or b
  elseif a.bits ~= b.bits then
    return a.bits > b.bits and a or b
  end
  return a.signed and b or a
end

---The host gives a uint64 as any Lua integer, for its bits.
---@param type tanto.Type an integer type
---@return integer low
---@return integer high
function types.range(type)
  local low = (type.signed or type.bits == 64) and -(1 << type.bits - 1) or 0
  return low, low + (1 << type.bits) - 1
end

---What the host needs to check an argument.
---@class tanto.Parameter
---@field name string
---@field type string
---@field accepts "integer"|"float"|"global"|"local"|"pipe"|"semaphore"
---@field format string? of an object's elements
---@field in_l1 integer 1 for a global that must be in L1, else 0
---@field words integer
---@field low integer?
---@field high integer?

---@param name string
---@param type tanto.Type
---@return tanto.Parameter
function types.describe_parameter(name, type)
  local parameter = {
    name = name,
    type = type.name,
    accepts = type.kind,
    format = type.element and type.element.format,
    in_l1 = type.in_l1 and 1 or 0,
    words = types.is_wide(type) and 2 or 1,
  }
  if type.kind == "integer" then
    parameter.low, parameter.high = types.range(type)
  end
  return parameter
end

return types
