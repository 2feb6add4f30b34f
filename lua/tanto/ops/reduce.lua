-- The ops that reduce a dimension, or a whole tensor, on the math engines: sum, mean, max and min.
local common = require "tanto.ops.common"
local convert = require "tanto.dsl.convert"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local layout = require "tanto.ops.layout"
local lines = require "tanto.ops.lines"
local op = require "tanto.dsl.op"
local rows = require "tanto.ops.rows"
local shape = require "tanto.tensor.shape"
local tensor = require "tanto.tensor"

---@param format tanto.FormatRow
---@return integer? # how many of its integers can be added with no risk of an overflow
local function safe_count_of(format)
  return not format.float
      and (format.signed and 0x80000000 >> format.bits - 1 or 0xFFFFFFFF // ((1 << format.bits) - 1))
    or nil
end

local PICKS = { max = true, min = true }

local reduce = {}

---@param name "sum"|"mean"|"max"|"min"|"carries"
---@param x tanto.Tensor
---@param y tanto.Tensor
---@param along tanto.Lines
---@param divisor integer for a mean
---@param options tanto.OpOptions
---@return table
function reduce.plan(name, x, y, along, divisor, options)
  local plan, dst = lines.plan(x, y, along, 8, options), lines.wide(x.format)
  local args, pipes = plan.args, plan.pipes
  local least, greatest = common.range(x.format)
  args.pad = name == "max" and least or name == "min" and greatest or 0
  args.divisor, args.high, args.wide = convert.float_bits(divisor), along.span[1], along.span[2]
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
    local defines = { IS_MAX = 0, IS_MIN = 0, IS_MEAN = 0 }
    defines["IS_" .. name:upper()] = 1
    lines.add_math(plan, "reduce", dst == "float32" and not PICKS[name], defines)
  end
  plan.writer = common.kernel "write_reduced"
  common.add_runs(plan, "y", args.wide)
  return plan
end

---@param name "sum"|"max"|"min"|"carries"
---@param x tanto.Tensor
---@param along tanto.Lines
---@param dims integer[]
---@param options tanto.OpOptions
---@return tanto.Tensor # row-major, in 32 bits
local function run_reduction(name, x, along, dims, options)
  local y = rows.allocate(options.device, dims, lines.wide(x.format))
  return common.run(reduce.plan(name, x, y, along, 1, options))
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
  local count, offset =
    common.count_above(tensor.content(carries), carries.format, carries:size(), 0)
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

---@param x tanto.Tensor
---@param options tanto.OpOptions with `dim` and `keepdim`
---@param picks boolean? whether the op picks one of the elements, and so needs some
---@return integer? dim
---@return integer[] dims of the result
---@return integer count of the elements that give one of its own
function reduce.dropped(x, options, picks)
  local dim = options.dim ~= nil and common.dimension(x, options.dim) or nil
  local keeps = options.keepdim ~= nil and expect.boolean(options.keepdim, "keepdim")
  local dims, count = {}, dim and x.dims[dim] or x:size()
  if picks and count == 0 then
    expect.fail("this op picks an element, but %s has no elements to pick from", tensor.text(x))
  end
  for i, size in ipairs(x.dims) do
    dims[#dims + 1] = dim and i ~= dim and size or keeps and 1 or nil
  end
  return dim, dims, count
end

---Only `keepdim` makes rows so short that they are worth packing.
---@param dims integer[]
---@param format string
---@param options tanto.OpOptions
---@return tanto.Tensor
function reduce.output(dims, format, options)
  options.layout = options.layout
    or not options.keepdim and layout.wanted(options, "row_major")
    or nil
  return layout.output(dims, format, "row_major", options)
end

---Has each core reduce a part of a whole tensor, until one core can do the rest.
---@param name string
---@param x tanto.Tensor
---@param may_overflow boolean
---@param options tanto.OpOptions
---@return tanto.Tensor # what is left
---@return tanto.Lines
local function reduce_parts(name, x, may_overflow, options)
  x = rows.is_tiled(x) and x or rows.view(x, { x:size() }, options)
  local along = lines.of_whole(x, #options.grid)
  local carries = may_overflow and count_carries(x, along, options) or 0
  if along.count > 1 then
    x = run_reduction(PICKS[name] and name or "sum", x, along, { along.count }, options)
    along = lines.of_whole(options.temporary(x), 1)
    carries = may_overflow and carries + count_carries(x, along, options) or 0
  end
  if carries ~= 0 then
    refuse_overflow(lines.wide(x.format), "")
  end
  return x, along
end

for _, name in ipairs { "sum", "mean", "max", "min" } do
  reduce[name] = op.new(function(input, options)
    local dim, dims, count = reduce.dropped(tensor.check(input, "the input"), options, PICKS[name])
    local is_whole = shape.size(dims) == 1
    local in_runs = is_whole and not rows.is_tiled(input) or rows.avoids_tiles(input)
    local x = lines.prepare(input, name == "mean", in_runs and "row_major" or "tile", options)
    local safe_count = name == "sum" and safe_count_of(dtypes.of[x.format])
    local y = reduce.output(dims, safe_count and lines.wide(x.format) or x.format, options)
    local may_overflow = safe_count and count > safe_count or false
    local along
    if is_whole then
      x, along = reduce_parts(name, x, may_overflow, options)
    elseif in_runs then
      x, along = lines.in_long_rows(x, assert(dim), options)
    else
      along = lines.along(x, assert(dim))
    end
    if may_overflow and not is_whole then
      check_sums_fit(x, along, dims, options)
    end
    return layout.deliver(common.run(reduce.plan(name, x, y, along, count, options)), options)
  end, { name = name, options = { "dim", "keepdim" }, upload = false })
end

return reduce
