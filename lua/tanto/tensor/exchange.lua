-- The Lua half of the arrays that a C host pushes and reads.
local core = require "tanto.core"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local shape = require "tanto.tensor.shape"
local tensor = require "tanto.tensor"

local exchange = { shape = shape.check }

---@param dims integer[]
---@param rows tanto.Storage
---@param type string its elements', as in a .npy header
---@param dtype string? by default the nearest
---@return tanto.Tensor
function exchange.from_array(dims, rows, type, dtype)
  local format = dtype or dtypes.nearest[type:sub(2)]
  local own = dtypes.of[format].type
  if own:sub(2) == type:sub(2) then
    return tensor.on_host(rows, dims, format)
  end
  local converted, offset, value = core.storage.convert(rows, type, own, 0, shape.size(dims))
  if not converted then
    expect.fail("%s cannot hold the %s at %s", format, value, shape.position(dims, offset))
  end
  return tensor.on_host(converted --[[@as tanto.Storage]], dims, format)
end

---@param t any
---@return string dtype
---@return integer[] dims
---@return tanto.Global? buffer
---@return boolean is_tiled
function exchange.describe(t)
  local place = tensor.check(t, "the value").place
  return t.format, shape.check(t.dims), t.buffer, place ~= nil and place.layout == "tile"
end

---@param t tanto.Tensor
---@param format string
---@return tanto.Storage # in row-major order
function exchange.elements(t, format)
  if t.arrival then
    tensor.content_to_change(t)
  end
  if format == t.format then
    return tensor.content(t)
  end
  return tensor.rounded(tensor.converted(t, format), t.dims, format)
end

return exchange
