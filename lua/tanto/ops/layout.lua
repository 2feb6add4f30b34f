-- Between rows and tiles, and how other ops come by the layout that they need.
local common = require "tanto.ops.common"
local create = require "tanto.tensor.create"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local op = require "tanto.dsl.op"
local shape = require "tanto.tensor.shape"
local stream = require "tanto.ops.stream"
local tensor = require "tanto.tensor"

local MIN_BLOCKS_FOR_MANY_CORES = 4
local BLOCK_CALLS = { standard = "untilize_block", block_pack = "pack_untilize_block" }

local layout = {}

---Uploads a host tensor as rows, unless it can only be tiles.
---@param x tanto.Tensor
---@return tanto.Placement
function layout.upload_rows(x)
  return { layout = dtypes.of[x.format].block and "tile" or "row_major" }
end

---@param x any an op's input
---@param wanted "row_major"|"tile"
---@param options tanto.OpOptions
---@return tanto.Tensor # it, or a copy that the device has converted
---@return tanto.Tensor[] scratch that copy
function layout.input(x, wanted, options)
  if tensor.check(x, "the input").place.layout == wanted then
    return x, {}
  end
  local copy = (wanted == "tile" and layout.tilize or layout.untilize)(x, { cores = options.cores })
  return copy, { copy }
end

---@param options tanto.OpOptions
---@param default string
---@return string # what the caller wants of the result
function layout.wanted(options, default)
  local place = tensor.is(options.out) and options.out.place
  local wanted = options.layout or place and place.layout or default
  return expect.one_of(wanted, "the layout", { "row_major", "tile" })
end

---Gives the caller a result in the other layout than the op's kernels write.
---@param y tanto.Tensor which is released
---@param options tanto.OpOptions
---@return tanto.Tensor
function layout.deliver(y, options)
  local unconverted <close> = y
  local result = (y.place.layout == "tile" and layout.untilize or layout.tilize)(y, {
    cores = options.cores,
    out = options.out,
    layout = options.layout,
    memory = options.memory,
    shard = options.shard,
  })
  result.last_report = unconverted.last_report
  return result
end

---A row-major shard is the frames that tilize_block wants, if it has whole chunks and no padding.
---@param x tanto.Tensor
---@param g tanto.Geometry
---@param options tanto.OpOptions
---@return tanto.Walk[]?
local function row_shard_walks(x, g, options)
  local width = x.place.shard and x.place.shard.shape[2]
  local suits = width
    and g.height % 32 == 0
    and g.width % width == 0
    and width <= stream.longest_chunk(options.device, x) * 32
  return suits and stream.shard_walks(x, options) or nil
end

layout.tilize = op.new(function(input, options)
  local x, scratch = layout.input(input, "row_major", options)
  local pad = create.full({}, expect.number(options.pad or 0, "pad"), { dtype = x.format }):get()
  local y, g = options.output(x.dims, x.format, { layout = "tile" }), shape.geometry(x.dims)
  local plan = stream.plan(x, y, options, {
    walks = row_shard_walks(x, g, options),
    pad = g.is_ragged and pad or nil,
  })
  plan.math, plan.scratch = common.mover "tilize", scratch
  return plan
end, { name = "tilize", options = { "pad" }, upload = layout.upload_rows })

---@param x tanto.Tensor
---@param row_tiles integer
---@param may_pack boolean
---@return "standard"|"block_pack"|"pack"
local function untilize_path(x, row_tiles, may_pack)
  if not may_pack or x.format == "uint16" then
    return "standard"
  elseif row_tiles <= common.slots(x.format) then
    return "pack"
  end
  return dtypes.of[x.format].float and "standard" or "block_pack"
end

layout.untilize = op.new(function(input, options)
  local may_pack = options.use_pack_untilize == nil
    or expect.boolean(options.use_pack_untilize, "use_pack_untilize")
  local x, scratch = layout.input(input, "tile", options)
  local y = options.output(x.dims, common.plain(x.format), { layout = "row_major" })
  local walks = stream.shard_walks(x, options)
  local plan = stream.plan(x, y, options, { walks = walks })
  local path = untilize_path(x, walks and plan.args.shard_width or plan.args.across, may_pack)
  plan.math = common.mover("untilize", { BLOCK = BLOCK_CALLS[path] })
  plan.report.path, plan.scratch = path, scratch
  return plan
end, { name = "untilize", options = { "use_pack_untilize" }, upload = { layout = "tile" } })

layout.tilize_untilize = op.new(function(input, options)
  local x, scratch = layout.input(input, "row_major", options)
  local y = options.output(x.dims, x.format, { layout = "row_major" })
  -- No tile outlives the launch, so the matrices need no padding between them.
  local g = shape.geometry { shape.size(x.dims, 1, #x.dims - 1), x.dims[#x.dims] or 1 }
  local is_small = g.down < MIN_BLOCKS_FOR_MANY_CORES and not options.cores
  local plan = stream.plan(x, y, options, {
    geometry = g,
    walks = row_shard_walks(x, g, options),
    bands_grid = is_small and options.grid:slice(1, 1) or nil,
  })
  plan.pipes.tiled = { "intermed", frame_size = plan.args.chunk, frames = 1, format = x.format }
  plan.math, plan.scratch = common.mover "tilize_untilize", scratch
  return plan
end, { name = "tilize_untilize", upload = layout.upload_rows })

return layout
