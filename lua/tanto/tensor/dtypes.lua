-- The element formats. lua/meta/tables.lua gives the fields of each.
local expect = require "tanto.util.expect"

local dtypes = { of = require("tanto.tables").formats }

-- What an array's elements become, by their type in a .npy header.
-- stylua: ignore
dtypes.nearest = {
  b1 = "uint8", u1 = "uint8", u2 = "uint16", u4 = "uint32", u8 = "int32",
  i1 = "int8", i2 = "int32", i4 = "int32", i8 = "int32",
  f2 = "float16", f4 = "float32", f8 = "float32", B2 = "bfloat16",
}

local NAMES = {}
for i, format in ipairs(dtypes.of) do
  NAMES[i] = format.name
end

---@param name any
---@param default string?
---@return string
function dtypes.check(name, default)
  return expect.one_of(name == nil and default or name, "the dtype", NAMES)
end

---As sim_shaped_tile_bytes.
---@param format string
---@param tile tanto.Tile?
---@return integer
function dtypes.tile_bytes(format, tile)
  local row, size = dtypes.of[format], tile and tile[1] * tile[2] or 1024
  return size * row.bits // 8 + (row.block and (size + 255) // 256 * 16 or 0)
end

---@param format string
---@return string # the kernels' type for one value
function dtypes.value_type(format)
  return dtypes.of[format].float and "float" or dtypes.of[format].signed and "int32" or "uint32"
end

return dtypes
