-- Constant values: conversions, and their bytes in memory. These agree with sim/api/runtime.
local arithmetic = require "tanto.compiler.arithmetic"
local tables = require "tanto.tables"
local types = require "tanto.compiler.types"

local named, FLOAT32 = types.named, tables.formats.float32.number

---A number, or the parts of an array or struct from 1. A part that is nil has its default.
---@alias tanto.Value any

local value = {}

-- The handle of an object that has been given no value.
local NO_OBJECT = 0xFFFFFFFF

---@param number number
---@param type tanto.Type
---@return integer
function value.bits(number, type)
  if type.kind ~= "float" then
    return number --[[@as integer]]
  elseif type == named.double then
    return number ~= number and 0x7FF8 << 48 or ("<i8"):unpack(("<d"):pack(number))
  end
  local bits = number ~= number and 0x7FC00000 or ("<I4"):unpack(("<f"):pack(number))
  return tables.convert(bits, FLOAT32, tables.formats[type.format].number)
end

---@param bits integer
---@param type tanto.Type
---@return number
function value.from_bits(bits, type)
  if type == named.double then
    return (("<d"):unpack(("<i8"):pack(bits)))
  elseif type.kind == "float" then
    bits = tables.convert(bits, tables.formats[type.format].number, FLOAT32)
    return (("<f"):unpack(("<I4"):pack(bits)))
  end
  local low = types.range(type)
  return (bits - low & (1 << type.bits) - 1) + low
end

---@param number number an integer for an integer type, and a float for a float type
---@param type tanto.Type
---@return number
function value.fit(number, type)
  return value.from_bits(value.bits(number, type), type)
end

---@param integer integer
---@param signed boolean?
---@param type tanto.Type
---@return number
local function to_float(integer, signed, type)
  local negative = signed and integer < 0
  local size = negative and -integer or integer
  -- Bits that a double would round away are kept as one sticky bit, or a float would round twice.
  if type ~= named.double and size >> 53 ~= 0 then
    size = (size | (size & 0x7FF) + 0x7FF) & ~0x7FF
  end
  local float = size < 0 and (size >> 1 | size & 1) * 2.0 or size + 0.0
  return negative and -float or float
end

---@param float number
---@param type tanto.Type of 32 or 64 bits
---@return integer
local function to_integer(float, type)
  local top = -1 >> 64 - type.bits + (type.signed and 1 or 0)
  local limit = 2.0 ^ (type.signed and type.bits - 1 or type.bits)
  if float ~= float or float >= limit then
    return top
  elseif float <= (type.signed and -limit or 0) then
    return type.signed and ~top or 0
  end
  return (math.modf(float >= 2.0 ^ 63 and float - 2.0 ^ 64 or float)) // 1 | 0
end

---@param number number
---@param from tanto.Type
---@param to tanto.Type
---@return number
function value.convert(number, from, to)
  if to == named.bool then
    return number ~= 0 and 1 or 0
  elseif from.kind == "float" and to.kind == "integer" then
    number = to_integer(number, types.promote(to))
  elseif from.kind == "integer" and to.kind == "float" then
    number = to_float(number --[[@as integer]], from.signed, to)
  end
  return value.fit(number, to)
end

---@param node tanto.Node a typed operation
---@param a number
---@param b number?
---@return number? # nil if only the core can tell
function value.operate(node, a, b)
  if node.tag == "convert" then
    return value.convert(a, node.operand.type, node.type)
  elseif node.tag == "negate" then
    return -a
  elseif node.tag == "reinterpret" then
    local bits = value.bits(a, node.operand.type)
    local result = value.from_bits(bits, node.type)
    return (result == result or value.bits(result, node.type) == bits) and result or nil
  end
  ---@cast b number
  local type = node.left.type
  if node.tag == "compare" then
    local unsigned = type.kind == "integer" and not type.signed
    return arithmetic.compare(node.operator, a, b, unsigned) and 1 or 0
  end
  local result = arithmetic.calculate(node.operator, a, b, type)
  return result and value.fit(result, type)
end

---@param type tanto.Type
---@return tanto.Value
function value.default(type)
  if types.is_aggregate(type) then
    return {}
  end
  return types.is_object(type) and NO_OBJECT or type.kind == "float" and 0.0 or 0
end

---@param whole table
---@param type tanto.Type
---@param key integer
---@return tanto.Value
function value.part(whole, type, key)
  local part, _, default = types.part(type, key)
  return whole[key] or default or value.default(part)
end

---@param whole tanto.Value
---@param type tanto.Type
---@return boolean # true only if its bytes are all 0
function value.is_blank(whole, type)
  return types.is_aggregate(type) and next(whole) == nil and not type.has_defaults
end

---@param whole tanto.Value
---@param type tanto.Type
---@return string
function value.encode(whole, type)
  if value.is_blank(whole, type) then
    return ("\0"):rep(type.bytes)
  elseif not types.is_aggregate(type) then
    return ("<i8"):pack(value.bits(whole, type)):sub(1, type.bytes)
  end
  local parts, done = {}, 0
  for key = 1, type.length or #type.members do
    local part, offset = types.part(type, key)
    parts[key] = ("\0"):rep(offset - done) .. value.encode(value.part(whole, type, key), part)
    done = offset + part.bytes
  end
  return table.concat(parts) .. ("\0"):rep(type.bytes - done)
end

return value
