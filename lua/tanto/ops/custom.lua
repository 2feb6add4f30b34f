-- Users' own ops.
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local op = require "tanto.dsl.op"
local placement = require "tanto.tensor.placement"
local shape = require "tanto.tensor.shape"

local custom = {}

---@param x tanto.Tensor on the device
---@param given table what the op's `upload` says
---@param options tanto.OpOptions
---@return tanto.Tensor # it, if it has that layout and whatever else is named; otherwise a copy
local function conform(x, given, options)
  expect.options(given, "the placement", { "dtype", table.unpack(placement.KEYS) })
  local format = dtypes.check(given.dtype, x.format)
  local wanted = placement.read(given, format, x.dims)
  local is_placed = not x.is_packed
    and (not (given.memory or given.shard) or placement.text(wanted) == placement.text(x.place))
  local is_retiled = shape.tile_text(wanted.tile) ~= shape.tile_text(x.place.tile)
  if format ~= x.format or is_retiled or wanted.layout == x.place.layout and not is_placed then
    return x:to(options.device, given)
  elseif wanted.layout == x.place.layout then
    return x
  end
  local layout = require "tanto.ops.layout"
  local convert = wanted.layout == "tile" and layout.tilize or layout.untilize
  return convert(x, { cores = options.cores, memory = wanted.memory, shard = wanted.shard })
end

---Makes an op from a function that takes inputs and options, and returns a table for `tanto.launch`.
---The op uploads host tensors, checks its options, launches the table and returns its `result`.
---@param plan function its last parameter takes the options
---@param declaration { name: string?, options: string[]?, upload: table|function|nil }? the op's name, its own options, and the placement that its inputs need
---@return function
function custom.op(plan, declaration)
  return op.new(plan, declaration, conform)
end

return custom
