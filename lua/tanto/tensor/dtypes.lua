-- The element formats. lua/meta/tables.lua gives the fields of each.
local expect = require "tanto.util.expect"

local dtypes = { of = require("tanto.tables").formats }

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

---@param format string
---@return string # the kernels' type for one value
function dtypes.value_type(format)
  return dtypes.of[format].float and "float" or dtypes.of[format].signed and "int32" or "uint32"
end

return dtypes
