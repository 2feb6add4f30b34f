-- The ops that reduce a dimension, or a whole tensor, on the math engines: sum, max and mean.
local common = require "tanto.ops.common"
local convert = require "tanto.dsl.convert"
local core = require "tanto.core"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local launch = require "tanto.dsl.launch"
local layout = require "tanto.ops.layout"
local lines = require "tanto.ops.lines"
local op = require "tanto.dsl.op"
local shape = require "tanto.tensor.shape"
local stream = require "tanto.ops.stream"
local tensor = require "tanto.tensor"

local TILES = { layout = "tile" }
---@param format tanto.FormatRow
---@return integer? # how many of its integers can be added with no risk of an overflow
local function safe_count_of(format)
  return not format.float
      and (format.signed and 0x80000000 >> format.bits - 1 or 0xFFFFFFFF // ((1 << format.bits) - 1))
    or nil
end

local storage = core.storage
local reduce = {}

---@param name "sum"|"max"|"mean"|"carries"
---@param x tanto.Tensor
---@param y tanto.Tensor
---@param along tanto.Lines
---@param divisor integer for a mean
---@param options tanto.OpOptions
---@return table
local function plan_reduction(name, x, y, along, divisor, options)
  local plan, dst = lines.plan(x, y, along, 8, options), lines.wide(x.format)
  local args, pipes = plan.args, plan.pipes
  args.pad, args.divisor = name == "max" and args.pad or 0, convert.float_bits(divisor)
  args.span = along.axis == "EVERYTHING" and 1 or 32
  args.y_height, args.y_width = along.results[1], along.results[2]
  pipes.folded = { "intermed", frames = 1, format = dst }
  pipes.output = { "output", frames = plan.split.per_core < 2 and 1 or 2, format = y.format }
  if name == "carries" then
    pipes.integers = { "intermed", frame_size = 2, frames = 1, format = dst }
    pipes.floats = { "intermed", frame_size = 2, frames = 1, format = "float32" }
    lines.add_math(
      plan,
      "carries",
      false,
      { NUMBER = dtypes.of[dst].number, FLOAT32 = dtypes.of.float32.number }
    )
  else
    local defines = { IS_MAX = name == "max" and 1 or 0, IS_MEAN = name == "mean" and 1 or 0 }
    lines.add_math(plan, "reduce", dst == "float32" and name ~= "max", defines)
  end
  plan.writer = common.kernel "write_reduced"
  common.add_runs(plan, "y", 32)
  return plan
end

---@param name "sum"|"max"|"carries"
---@param x tanto.Tensor
---@param along tanto.Lines
---@param dims integer[]
---@param options tanto.OpOptions
---@return tanto.Tensor # row-major, in 32 bits
local function run_reduction(name, x, along, dims, options)
  local y = tensor.allocate(options.device, dims, lines.wide(x.format), {})
  launch.launch(plan_reduction(name, x, y, along, 1, options))
  return y
end

---@param dtype string
---@param where string
local function refuse_overflow(dtype, where)
  expect.fail(
    "the sum%s overflows %s: typecast the input to float32 for a rounded sum",
    where,
    dtype
  )
end

---@param x tanto.Tensor
---@param along tanto.Lines
---@param dims integer[] of its sums
---@param options tanto.OpOptions
local function check_sums_fit(x, along, dims, options)
  local carries <close> = run_reduction("carries", x, along, dims, options)
  local type, none = dtypes.of[carries.format].type, storage.new(4 * carries:size())
  local count, offset = storage.differences(tensor.content(carries), type, none, type, 0, 0)
  if count > 0 then
    refuse_overflow(carries.format, " at " .. shape.position(dims, offset))
  end
end

---@param x tanto.Tensor
---@param along tanto.Lines parts of the whole
---@param options tanto.OpOptions
---@return integer
local function count_carries(x, along, options)
  local carries <close> = run_reduction("carries", x, along, { along.count }, options)
  local total = 0
  for _, own in
    ipairs(carries:totable() --[[@as integer[] ]])
  do
    total = total + own
  end
  return total
end

---@param x tanto.Tensor on the host
---@param device tanto.Device
---@return tanto.Tensor # a vector whose pages are as long as a tile, whatever the rows were
local function upload_flat(x, device)
  local format = common.plain(x.format)
  local buffer <close> = core.Global(device, format, x:size(), 10, { uninitialized = true })
  local flat = tensor.over(buffer, { x:size() }, { layout = "row_major", memory = "dram" })
  tensor.store(flat, format == x.format and tensor.content(x) or tensor.converted(x, format))
  return flat
end

---Real tiles would pad a vector to 32 times its size.
---@param input tanto.Tensor on the host, or row-major
---@param name string
---@param options tanto.OpOptions
---@return tanto.Tensor # the elements in full tiles, in another order and with neutral ones added
local function gather(input, name, options)
  local uploaded <close> = not input.buffer and upload_flat(input, options.device)
  local x = uploaded or input
  local y =
    tensor.allocate(options.device, { 32 * convert.tile_count(x:size()), 32 }, x.format, TILES)
  local pad = name == "max" and lines.lowest(x.format) or 0
  local plan = stream.plan(x, y, options, { is_flat = true, pad = pad })
  plan.reader[1], plan.pipes.input, plan.args.size = common.kernel "read_flat", nil, x:size()
  common.add_runs(plan, "x", plan.args.chunk * 1024)
  launch.launch(plan)
  return y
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

---@param x tanto.Tensor
---@param dim any
---@return boolean # whether all its elements give one result
local function is_whole(x, dim)
  return shape.size((select(2, reduce.dropped(x, dim)))) == 1
end

---Has each core reduce a part of a whole tensor, until one core can do the rest.
---@param name string
---@param x tanto.Tensor
---@param may_overflow boolean
---@param scratch tanto.Tensor[]
---@param options tanto.OpOptions
---@return tanto.Tensor # what is left
---@return tanto.Lines
local function reduce_parts(name, x, may_overflow, scratch, options)
  local along = lines.along(x, nil, #options.grid)
  local carries = may_overflow and count_carries(x, along, options) or 0
  if along.count > 1 then
    local values <close> =
      run_reduction(name == "max" and "max" or "sum", x, along, { along.count }, options)
    x = layout.tilize(values, { cores = options.cores })
    scratch[#scratch + 1], along = x, lines.along(x, nil, 1)
    carries = may_overflow and carries + count_carries(x, along, options) or 0
  end
  if carries ~= 0 then
    refuse_overflow(lines.wide(x.format), "")
  end
  return x, along
end

for _, name in ipairs { "sum", "max", "mean" } do
  reduce[name] = op.new(function(input, options)
    if layout.wanted(options, "row_major") == "tile" then
      local y = reduce[name](input, { dim = options.dim, cores = options.cores })
      return layout.deliver(y, options)
    end
    local dim, dims, count =
      reduce.dropped(tensor.check(input, "the input"), options.dim, name == "max" and name or nil)
    local is_tiled = input.buffer and input.place.layout == "tile"
    local gathered = shape.size(dims) == 1 and not is_tiled and gather(input, name, options) or nil
    local x, scratch = lines.prepare(gathered or input, name == "mean", options)
    scratch[#scratch + 1] = gathered
    local safe_count = name == "sum" and safe_count_of(dtypes.of[x.format])
    local y = options.output(dims, safe_count and lines.wide(x.format) or x.format)
    local may_overflow = safe_count and count > safe_count or false
    local along
    if y:size() == 1 then
      x, along = reduce_parts(name, x, may_overflow, scratch, options)
    else
      along = lines.along(x, dim, #options.grid)
      if may_overflow then
        check_sums_fit(x, along, dims, options)
      end
    end
    local plan = plan_reduction(name, x, y, along, count, options)
    plan.scratch = scratch
    return plan
  end, {
    name = name,
    options = { "dim" },
    upload = function(x, _, options)
      return not is_whole(x, options.dim) and TILES
    end,
  })
end

return reduce
