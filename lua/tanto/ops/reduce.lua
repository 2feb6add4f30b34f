-- Ops along a dimension of a tiled tensor: sum, max, mean and softmax. See kernels/ops/lines.h.
local common = require "tanto.ops.common"
local convert = require "tanto.convert"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.expect"
local launch = require "tanto.launch"
local layout = require "tanto.ops.layout"
local op = require "tanto.op"
local shape = require "tanto.tensor.shape"
local split = require "tanto.split"
local stream = require "tanto.ops.stream"
local tensor = require "tanto.tensor"
local unary = require "tanto.ops.unary"

local TILES = { layout = "tile" }
local LEAST_TILES_FOR_A_CORE = 4
local LOWEST = { float32 = -math.huge, int32 = -0x80000000, uint32 = 0 }

local kernel, parts = common.kernel, common.parts
local reduce = {}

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
local function lines_along(x, dim, cores)
  local g, rank = shape.geometry(x.dims), #x.dims
  local function lines(axis, count, length, step, ...)
    return { axis = axis, count = count, length = length, step = step, results = { ... } }
  end
  if not dim then
    local length = math.max(parts(g.tiles, cores), LEAST_TILES_FOR_A_CORE)
    local count = math.max(parts(g.tiles, length), 1)
    return lines("EVERYTHING", count, length, 1, 1, count)
  elseif dim == rank then
    return lines("ROWS", g.matrices * g.down, g.across, 1, 1, g.height)
  elseif dim == rank - 1 then
    return lines("COLUMNS", g.matrices * g.across, g.down, g.across, 1, g.width)
  end
  local step = shape.size(x.dims, dim + 1, rank - 2) * g.down * g.across
  local count = shape.size(x.dims, 1, dim - 1) * step
  return lines("BATCHES", count, x.dims[dim], step, g.height, g.width)
end

---@param format string
---@return string # the 32-bit format that its sums are kept in
local function wide(format)
  return dtypes.of[format].float and "float32" or common.value_type(format)
end

---The reader can pad no bfloat8_b, and `mean` has no integers.
---@param x any
---@param needs_floats boolean
---@param options tanto.OpOptions
---@return tanto.Tensor
---@return tanto.Tensor[] scratch
local function prepare(x, needs_floats, options)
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
---@param lines tanto.Lines
---@param most integer tiles in a chunk
---@param options tanto.OpOptions
---@return table
local function plan_lines(x, y, lines, most, options)
  local g, dst = shape.geometry(x.dims), wide(x.format)
  local chunk = math.max(1, math.min(lines.length, most, stream.longest_chunk(options.device, x)))
  return {
    device = options.device,
    split = split.blocks(options.grid, lines.count),
    defines = {
      IN = x.format,
      OUT = y.format,
      DST = dst,
      VALUE = common.value_type(x.format),
      IS_FLOAT = dtypes.of[dst].float and 1 or 0,
      AXIS = lines.axis,
    },
    pipes = {
      input = { "input", frame_size = chunk, frames = 2, format = x.format },
      one = { "intermed", frames = 1, format = dst },
    },
    locals = { padding = common.padding(x.format) },
    args = {
      x = x,
      y = y,
      length = lines.length,
      step = lines.step,
      total = g.tiles,
      chunk = chunk,
      height = g.height,
      width = g.width,
      passes = 1,
      pad = LOWEST[dst],
    },
    reader = kernel "read_lines",
  }
end

---@param name string
---@param x tanto.Tensor
---@param y tanto.Tensor
---@param lines tanto.Lines
---@param divisor integer for a mean
---@param options tanto.OpOptions
---@return table
local function plan_reduction(name, x, y, lines, divisor, options)
  local plan = plan_lines(x, y, lines, 8, options)
  local args = plan.args
  args.pad, args.divisor = name == "max" and args.pad or 0, convert.float_bits(divisor)
  args.span = lines.axis == "EVERYTHING" and 1 or 32
  args.y_height, args.y_width = lines.results[1], lines.results[2]
  plan.pipes.folded = { "intermed", frames = 1, format = wide(x.format) }
  plan.pipes.output = { "output", format = y.format }
  plan.math = {
    kernel "reduce",
    defines = { IS_MAX = name == "max" and 1 or 0, IS_MEAN = name == "mean" and 1 or 0 },
  }
  plan.writer = kernel "write_reduced"
  common.add_runs(plan, "y", 32)
  return plan
end

---Has each core reduce a part of a whole tensor to one value.
---@param name string
---@param x tanto.Tensor
---@param lines tanto.Lines
---@param options tanto.OpOptions
---@return tanto.Tensor # those values, in tiles
local function reduce_parts(name, x, lines, options)
  local values <close> = tensor.allocate(options.device, { lines.count }, wide(x.format), {})
  launch.launch(plan_reduction(name == "max" and "max" or "sum", x, values, lines, 1, options))
  return layout.tilize(values, { cores = options.cores })
end

---@param x tanto.Tensor
---@param given any the option `dim`
---@param name string? an op that has no value for no elements
---@return integer? dim
---@return integer[] dims of the result
---@return integer count of the elements that give one of its own
function reduce.dropped(x, given, name)
  local dim = given ~= nil and common.dimension(x, given) or nil
  local dims = dim and x:shape() or {}
  local count = dim and table.remove(dims, dim) or x:size()
  if name and count == 0 then
    expect.fail("%s of no elements has no value, and %s has none there", name, tensor.text(x))
  end
  return dim, dims, count
end

for _, name in ipairs { "sum", "max", "mean" } do
  reduce[name] = op.new(function(input, options)
    if layout.wanted(options, "row_major") == "tile" then
      local y = reduce[name](input, { dim = options.dim, cores = options.cores })
      return layout.deliver(y, options)
    end
    local x, scratch = prepare(input, name == "mean", options)
    local dim, dims, count = reduce.dropped(x, options.dim, name == "max" and name or nil)
    local widens = name == "sum" and not dtypes.of[x.format].float
    local y = options.output(dims, widens and wide(x.format) or x.format)
    local lines = lines_along(x, dim, #options.grid)
    if not dim and lines.count > 1 then
      x = reduce_parts(name, x, lines, options)
      scratch[#scratch + 1], lines = x, lines_along(x, nil, 1)
    end
    local plan = plan_reduction(name, x, y, lines, count, options)
    plan.scratch = scratch
    return plan
  end, { name = name, options = { "dim" }, upload = TILES })
end

reduce.softmax = op.new(function(input, options)
  local dim = common.dimension(common.floats(input, "softmax"), options.dim or -1)
  if layout.wanted(options, "tile") == "row_major" then
    return layout.deliver(reduce.softmax(input, { dim = dim, cores = options.cores }), options)
  end
  local x, scratch = prepare(input, true, options)
  local y, lines = options.output(x.dims, x.format, TILES), lines_along(x, dim, 1)
  lines.count = x:size() > 0 and lines.count or 0
  local plan = plan_lines(x, y, lines, common.slots "float32" - 1, options)
  plan.args.passes = 3
  plan.pipes.peak = { "intermed", frames = 1, format = "float32" }
  plan.pipes.sum = { "intermed", frames = 1, format = "float32" }
  plan.pipes.output = { "output", frame_size = plan.args.chunk, frames = 2, format = y.format }
  plan.math, plan.writer, plan.scratch = kernel "softmax", kernel "write_lines", scratch
  return plan
end, { name = "softmax", options = { "dim" }, upload = TILES })

return reduce
