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

return dtypes
