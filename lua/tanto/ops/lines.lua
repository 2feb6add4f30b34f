-- Plans the part that ops along a dimension of a tiled tensor share. See kernels/ops/lines.h.
local common = require "tanto.ops.common"
local dtypes = require "tanto.tensor.dtypes"
local layout = require "tanto.ops.layout"
local shape = require "tanto.tensor.shape"
local split = require "tanto.dsl.split"
local stream = require "tanto.ops.stream"
local tensor = require "tanto.tensor"
local unary = require "tanto.ops.unary"

local LEAST_TILES_FOR_A_CORE = 4
local SPAN = 16 -- the tiles in one block of a sum

local parts = common.parts
local lines = {}

---@class tanto.Lines
---@field axis string
---@field count integer
---@field length integer
---@field step integer
---@field results [integer, integer] the height and width of a matrix of them

---@param x tanto.Tensor
---@param dim integer?
---@param cores integer to share the whole tensor among, if there is no `dim`
---@return tanto.Lines
function lines.along(x, dim, cores)
  local g, rank = shape.geometry(x.dims), #x.dims
  local function made(axis, count, length, step, ...)
    return { axis = axis, count = count, length = length, step = step, results = { ... } }
  end
  if not dim then
    local length = math.max(parts(g.tiles, cores), LEAST_TILES_FOR_A_CORE)
    local count = math.max(parts(g.tiles, length), 1)
    return made("EVERYTHING", count, length, 1, 1, count)
  elseif dim == rank then
    return made("ROWS", g.matrices * g.down, g.across, 1, 1, g.height)
  elseif dim == rank - 1 then
    return made("COLUMNS", g.matrices * g.across, g.down, g.across, 1, g.width)
  end
  local step = shape.size(x.dims, dim + 1, rank - 2) * g.down * g.across
  local count = shape.size(x.dims, 1, dim - 1) * step
  return made("BATCHES", count, x.dims[dim], step, g.height, g.width)
end

---@param format string
---@return string # the 32-bit format that its sums are kept in
function lines.wide(format)
  return dtypes.of[format].float and "float32" or dtypes.value_type(format)
end

---@param format string
---@return number # its least value
function lines.lowest(format)
  local row = dtypes.of[format]
  return row.float and -math.huge or row.signed and -(1 << row.bits - 1) or 0
end

---The reader can pad no block format, and `mean` has no integers.
---@param x any
---@param needs_floats boolean
---@param options tanto.OpOptions
---@return tanto.Tensor
---@return tanto.Tensor[] scratch
function lines.prepare(x, needs_floats, options)
  local format = common.plain(tensor.check(x, "the input").format)
  format = needs_floats and not dtypes.of[format].float and "float32" or format
  if format == x.format then
    return layout.input(x, "tile", options)
  end
  local copy = unary.typecast(x, format, { cores = options.cores })
  return copy, { copy }
end

---@param x tanto.Tensor
---@param y tanto.Tensor
---@param along tanto.Lines
---@param most integer tiles in a chunk
---@param options tanto.OpOptions
---@return table
function lines.plan(x, y, along, most, options)
  local g, dst = shape.geometry(x.dims), lines.wide(x.format)
  local chunk = math.max(1, math.min(along.length, most, stream.longest_chunk(options.device, x)))
  return {
    device = options.device,
    split = split.blocks(options.grid, along.count),
    defines = {
      IN = x.format,
      OUT = y.format,
      DST = dst,
      VALUE = dtypes.value_type(x.format),
      IS_FLOAT = dtypes.of[dst].float and 1 or 0,
      AXIS = along.axis,
    },
    pipes = {
      input = { "input", frame_size = chunk, frames = 2, format = x.format },
      one = { "intermed", frames = 1, format = dst },
    },
    locals = { padding = common.padding(x.format) },
    args = {
      x = x,
      y = y,
      length = along.length,
      step = along.step,
      total = g.tiles,
      chunk = chunk,
      height = g.height,
      width = g.width,
      passes = 1,
      pad = lines.lowest(x.format),
    },
    reader = common.kernel "read_lines",
  }
end

---Gives the plan its math kernel.
---@param plan table
---@param name string
---@param adds_floats boolean
---@param defines table<string, integer>
function lines.add_math(plan, name, adds_floats, defines)
  -- The chip truncates the running sums of rows after every tile, so there the SFPU adds them up.
  local span = plan.defines.AXIS == "ROWS" and common.is_silicon() and 1 or SPAN
  local levels = adds_floats and common.levels(parts(plan.args.length, span)) or 0
  defines.SPAN, defines.LEVELS = span, levels
  plan.math =
    { common.kernel(name), defines = defines, full_sync = levels + 2 > common.slots "float32" }
end

return lines
