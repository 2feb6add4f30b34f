-- The ops that convert between rows and tiles, and the helpers with which other ops convert.
local common = require "tanto.ops.common"
local create = require "tanto.tensor.create"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local op = require "tanto.dsl.op"
local rows = require "tanto.ops.rows"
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

---@param dims integer[]
---@param format string
---@param wanted string a layout
---@param options tanto.OpOptions
---@return tanto.Tensor # in DRAM, with no content yet, until the op ends
function layout.temporary(dims, format, wanted, options)
  return options.temporary(
    wanted == "tile" and tensor.allocate(options.device, dims, format, { layout = wanted })
      or rows.allocate(options.device, dims, format)
  )
end

---@param x any an op's input, wherever it lies
---@param wanted "row_major"|"tile"
---@param options tanto.OpOptions
---@return tanto.Tensor # it, or a copy on the device that lasts until the op ends
function layout.input(x, wanted, options)
  local device = options.device
  if not tensor.check(x, "the input").buffer or x.place.tile then
    return options.temporary(
      wanted == "tile" and x:to(device, { layout = "tile" }) or rows.upload(x, device)
    )
  elseif x.place.layout == wanted then
    return x
  elseif wanted == "tile" then
    return options.temporary(layout.tilize(x, { cores = options.cores }))
  end
  local copy = layout.temporary(x.dims, common.plain(x.format), wanted, options)
  return layout.untilize(x, { cores = options.cores, out = copy })
end

---@param options tanto.OpOptions
---@param default string
---@return string # what the caller wants of the result
function layout.wanted(options, default)
  local place = tensor.is(options.out) and options.out.place
  local wanted = options.layout or place and place.layout or default
  return expect.one_of(wanted, "the layout", { "row_major", "tile" })
end

---The default is tiles. A narrow result is in rows instead, unless a narrow input came in tiles.
---@param options tanto.OpOptions
---@param dims integer[] the result's
---@param inputs tanto.Tensor[]
---@return string
function layout.tiles_unless_narrow(options, dims, inputs)
  local is_narrow = rows.is_narrow(dims)
  for _, x in ipairs(inputs) do
    is_narrow = is_narrow and not (rows.is_tiled(x) and rows.is_narrow(x.dims))
  end
  return layout.wanted(options, is_narrow and "row_major" or "tile")
end

---Where an op's kernels put its result. If the caller wants the other layout, `deliver` must follow.
---@param dims integer[]
---@param format string
---@param written string the layout that the kernels write
---@param options tanto.OpOptions
---@return tanto.Tensor
function layout.output(dims, format, written, options)
  local is_placed = options.out ~= nil or options.layout or options.memory or options.shard
  dims = shape.check(dims)
  if layout.wanted(options, written) ~= written then
    return layout.temporary(dims, format, written, options)
  elseif written == "row_major" and not is_placed and rows.is_narrow(dims) then
    return rows.allocate(options.device, dims, format)
  end
  return options.output(dims, format, { layout = written })
end

---@param y tanto.Tensor from `output`, once it is written
---@param options tanto.OpOptions
---@return tanto.Tensor # it, or a copy in the layout that the caller wants
function layout.deliver(y, options)
  if layout.wanted(options, y.place.layout) == y.place.layout then
    return y
  end
  local convert = y.place.layout == "tile" and layout.untilize or layout.tilize
  local result = convert(y, common.handed_on(options))
  result.last_report = y.last_report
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
  local x = layout.input(input, "row_major", options)
  local pad = create.full({}, expect.number(options.pad or 0, "pad"), { dtype = x.format }):get()
  local y, g = options.output(x.dims, x.format, { layout = "tile" }), shape.geometry(x.dims)
  local plan = stream.plan(x, y, options, {
    walks = row_shard_walks(x, g, options),
    pad = g.is_ragged and pad or nil,
  })
  plan.math = common.mover "tilize"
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

---Gives a stream's plan the math kernel that turns its tiles into rows.
---@param plan table
---@param row_tiles integer
---@param may_pack boolean
function layout.add_untilize(plan, row_tiles, may_pack)
  plan.report.path = untilize_path(plan.args.x, row_tiles, may_pack)
  plan.math = common.mover("untilize", { BLOCK = BLOCK_CALLS[plan.report.path] })
end

layout.untilize = op.new(function(input, options)
  local may_pack = options.use_pack_untilize == nil
    or expect.boolean(options.use_pack_untilize, "use_pack_untilize")
  local x = layout.input(input, "tile", options)
  local y = options.output(x.dims, common.plain(x.format), { layout = "row_major" })
  local walks = stream.shard_walks(x, options)
  local plan = stream.plan(x, y, options, { walks = walks })
  layout.add_untilize(plan, walks and plan.args.shard_width or plan.args.across, may_pack)
  return plan
end, { name = "untilize", options = { "use_pack_untilize" }, upload = { layout = "tile" } })

layout.tilize_untilize = op.new(function(input, options)
  local x = layout.input(input, "row_major", options)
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
  plan.math = common.mover "tilize_untilize"
  return plan
end, { name = "tilize_untilize", upload = layout.upload_rows })

return layout
