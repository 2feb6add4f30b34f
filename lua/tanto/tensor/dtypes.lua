-- The element formats, and how the host keeps each. It keeps bfloat8_b as float32 values.
local expect = require "tanto.util.expect"

local NAMES = { "uint8", "uint16", "uint32", "int32", "float32", "bfloat16", "bfloat8_b" }

local dtypes = {}

---@type table<string, { type: string, bytes: integer, tile_bytes: integer, float: boolean? }>
dtypes.of = {
  uint8 = { type = "|u1", bytes = 1, tile_bytes = 1024 },
  uint16 = { type = "<u2", bytes = 2, tile_bytes = 2048 },
  uint32 = { type = "<u4", bytes = 4, tile_bytes = 4096 },
  int32 = { type = "<i4", bytes = 4, tile_bytes = 4096 },
  float32 = { type = "<f4", bytes = 4, tile_bytes = 4096, float = true },
  bfloat16 = { type = "<B2", bytes = 2, tile_bytes = 2048, float = true },
  bfloat8_b = { type = "<f4", bytes = 4, tile_bytes = 1088, float = true },
}

---@param name any
---@param default string?
---@return string
function dtypes.check(name, default)
  return expect.one_of(name == nil and default or name, "the dtype", NAMES)
end

return dtypes
