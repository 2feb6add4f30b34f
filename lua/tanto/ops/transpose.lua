-- Ops that swap the last two dimensions.
local arrange = require "tanto.ops.arrange"
local axes = require "tanto.ops.axes"
local common = require "tanto.ops.common"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local layout = require "tanto.ops.layout"
local op = require "tanto.dsl.op"
local rows = require "tanto.ops.rows"
local shape = require "tanto.tensor.shape"
local stream = require "tanto.ops.stream"
local tensor = require "tanto.tensor"

local SWAPPED = { height = "width", width = "height", block = "block" }

local transpose = {}

---The shards that leave each core with the elements that it has.
---@param x tanto.Tensor
---@return tanto.Shard?
local function swapped_shards(x)
  local shard, g = x.place.shard, shape.geometry(x.dims)
  if not shard or x.place.memory == "dram" or g.matrices ~= 1 or x:size() == 0 then
    return nil
  end
  local flipped = shard.orientation == "row_major" and "col_major" or "row_major"
  return {
    strategy = SWAPPED[shard.strategy],
    grid = shard.grid,
    shape = { math.min(shard.shape[2], g.width), math.min(shard.shape[1], g.height) },
    orientation = shard.strategy == "block" and flipped or shard.orientation,
  }
end

---@param x tanto.Tensor
---@param options tanto.OpOptions
---@return tanto.Walk[]? # if each core can transpose its shard where it lies
local function shard_walks(x, options)
  local walks = shape.geometry(x.dims).matrices == 1 and stream.shard_walks(x, options, true)
  if walks and x.place.layout == "row_major" then
    local tiles_bytes = shape.size(x.place.shard.shape) * dtypes.of[x.format].bytes
    return tiles_bytes <= options.device:free_l1_bytes() // 2 and walks or nil
  end
  return walks or nil
end

---@param x tanto.Tensor
---@param to_rows boolean
---@param options tanto.OpOptions
---@return tanto.Tensor
local function without_tiles(x, to_rows, options)
  local given = common.handed_on(options)
  given.layout = given.layout or to_rows and "row_major" or nil
  return arrange.permute(x, axes.last_two_swapped(#x.dims), given)
end

---@param input any
---@param to_rows boolean
---@param options tanto.OpOptions
---@return table|tanto.Tensor
local function plan_transpose(input, to_rows, options)
  local dims = tensor.check(input, "the input"):shape()
  if #dims < 2 then
    expect.fail("this op swaps the last two dimensions, but %s has %d", tensor.text(input), #dims)
  end
  local is_sharded = input.buffer and input.place.shard
  if
    rows.avoids_tiles(input)
    and not is_sharded
    and layout.wanted(options, "row_major") == "row_major"
  then
    return without_tiles(input, to_rows, options)
  elseif not input.buffer then
    input = layout.input(input, "tile", options)
  end
  dims[#dims - 1], dims[#dims] = dims[#dims], dims[#dims - 1]
  local place = to_rows and { layout = "row_major", shard = swapped_shards(input) }
    or { layout = layout.wanted(options, "tile") }
  local y = options.output(dims, common.plain(input.format), place)
  common.refuse_overlap(y, input)
  local walks = shard_walks(input, options)
  local x = walks and input or layout.input(input, "tile", options)
  local plan = stream.plan(x, y, options, { most = common.slots(y.format), walks = walks })
  if not walks then
    plan.reader, plan.math = common.kernel "read_transposed", common.mover "transpose"
  elseif x.place.layout == "tile" then
    plan.math = common.mover("transpose_shard", { FROM_ROWS = 0 })
  else
    plan.math = common.mover("transpose_shard", { FROM_ROWS = 1 })
    plan.pipes.tiled = { "intermed", size = plan.args.shard_tiles, format = x.format }
  end
  plan.report.pattern = place.layout == "tile" and "eltwise_unary" or "transpose_untilize"
  return plan
end

transpose.transpose = op.new(function(x, options)
  return plan_transpose(x, false, options)
end, { name = "transpose", upload = false })

transpose.convert_to_chw = op.new(function(x, options)
  return plan_transpose(x, true, options)
end, { name = "convert_to_chw", upload = false })

transpose.convert_to_hwc = op.new(function(x, options)
  return plan_transpose(x, true, options)
end, { name = "convert_to_hwc", upload = false })

return transpose
