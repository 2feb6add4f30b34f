---@meta tanto.tables
-- The simulator's tables, from src/base/lua_tables.c.

---@class tanto.FormatRow
---@field name string
---@field number integer its tanto_data_format
---@field float boolean
---@field signed boolean of an integer format
---@field wide boolean it needs a 32-bit DST
---@field block boolean it exists only in tiles, and the host keeps it as float32 values
---@field bits integer
---@field fraction_bits integer
---@field tile_bytes integer
---@field type string of an element on the host, as in a .npy header
---@field bytes integer likewise
---@field metal_name string
---@field metal_number integer

---@class tanto.SfpuOp see sim/tables/sfpu_ops.h
---@field name string
---@field shape "slot"|"scalar"|"exponent"|"pair"|"scalars"|"mask"|"seeded"|"other"
---@field effect string
---@field stem string
---@field metal string
---@field init string
---@field header string?
---@field takes_integers boolean
---@field metal_only boolean

---@class tanto.Tables
---@field formats table<integer|string, tanto.FormatRow>
---@field math_options string[]
---@field fidelities string[]
---@field sfpu_ops tanto.SfpuOp[]
---@field convert fun(bits: integer, from: integer, to: integer): integer one element, by its formats' numbers

---@type tanto.Tables
local tables = ...

return tables
