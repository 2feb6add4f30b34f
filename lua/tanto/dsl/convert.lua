-- Converts host values to the integers that kernels take as arguments.
local expect = require "tanto.util.expect"

local TILE_ELEMENTS, INT_MAX = 1024, 0x7FFFFFFF

local convert = {}

---Returns the bits of a number as a float32, which is how SFPU calls take a scalar.
---@param value number which a float32 can hold
---@return integer
function convert.float_bits(value)
  local packed = string.pack("<f", expect.number(value, "the value"))
  if math.abs(string.unpack("<f", packed)) == math.huge and math.abs(value) ~= math.huge then
    expect.fail("float32 cannot hold %s", value)
  end
  return (string.unpack("<I4", packed))
end

---Scales a probability from 0 to 1 to an integer from 0 to 2^31 - 1, as dropout takes it.
---@param probability number from 0 to 1
---@return integer
function convert.int_scale(probability)
  local is_in_range = expect.number(probability, "the probability") >= 0 and probability <= 1
  if not is_in_range then
    expect.refuse(probability, "the probability", "from 0 to 1")
  end
  return math.floor(probability * INT_MAX)
end

---Returns the number of 32x32 tiles that are needed to hold a number of elements.
---@param elements integer 0 or more
---@return integer
function convert.tile_count(elements)
  elements = expect.integer(elements, "the number of elements", 0, 1 << 53)
  return (elements + TILE_ELEMENTS - 1) // TILE_ELEMENTS
end

---Returns an element's position in a tile, from 0. A tile is stored as four faces of 16x16.
---@param row integer from 0 to 31
---@param column integer from 0 to 31
---@return integer
function convert.tile_index(row, column)
  row, column = expect.integer(row, "the row", 0, 31), expect.integer(column, "the column", 0, 31)
  return row // 16 * 512 + column // 16 * 256 + row % 16 * 16 + column % 16
end

return convert
