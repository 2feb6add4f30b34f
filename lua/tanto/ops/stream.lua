-- Plans the part that ops on a stream of tiles share: the split, the pipes `input` and `output`,
-- and the reader and writer that suit the tensors' layout and placement. See kernels/ops/walk.h.
local common = require "tanto.ops.common"
local dtypes = require "tanto.tensor.dtypes"
local memo = require "tanto.util.memo"
local shape = require "tanto.tensor.shape"
local split = require "tanto.dsl.split"
local tensor = require "tanto.tensor"

local WIDE, LEAST_RUNS = 32, 8 -- tiles

local kernel, parts = common.kernel, common.parts
local stream = {}

---A core's rectangle of the result's tiles.
---@alias tanto.Walk { x: integer, y: integer, top: integer, bottom: integer, left: integer, right: integer }

---@class tanto.StreamChoices
---@field most integer? tiles in a chunk
---@field geometry tanto.Geometry? to walk, in place of the result's
---@field is_flat boolean? an element's place does not matter, so rows pass for tiles, 1024 elements each
---@field walks tanto.Walk[]? the shards' own, if the input is used where it lies
---@field bands_grid tanto.Cores? for a split by rows of tiles
---@field pad number? what the reader puts in the padding; without it, the writer leaves zeros there

---@param shares tanto.Share[]
---@param rectangle fun(share: any): integer, integer, integer, integer top, height, left, width
---@return tanto.Walk[]
local function walks_of(shares, rectangle)
  local walks = {}
  for i, share in ipairs(shares) do
    local top, height, left, width = rectangle(share)
    walks[i] = {
      x = share.x,
      y = share.y,
      index = i - 1,
      top = top,
      bottom = top + height,
      left = left,
      right = left + width,
    }
  end
  return walks
end

---@param grid tanto.Cores
---@param g tanto.Geometry
---@param choices tanto.StreamChoices
---@return tanto.Walk[]
---@return string # the split's name
local function share_out(grid, g, choices)
  if choices.is_flat or g.tiles == 0 then
    return walks_of(split.blocks(grid, g.tiles).shares, function(share)
      return 0, 1, share.first, share.count
    end),
      "tiles"
  end
  local bands = g.matrices * g.down
  local by_bands = split.blocks(choices.bands_grid or grid, bands)
  local is_wide = g.across > WIDE and (bands > WIDE or g.across > bands)
  local by_squares = is_wide and split.blocks_2d(grid, g.across, bands)
  if by_squares and by_squares.cores > by_bands.cores then
    return walks_of(by_squares.shares, function(share)
      return share.first_row, share.row_count, share.first_column, share.column_count
    end),
      "2d"
  end
  return walks_of(by_bands.shares, function(share)
    return share.first, share.count, 0, g.across
  end),
    "rows"
end

---Each shard as its core's work, if a pipe of whole tiles can lie over it and the caller has not
---chosen other cores.
---@param x tanto.Tensor
---@param options tanto.OpOptions
---@param is_transposed boolean?
---@return tanto.Walk[]?
function stream.shard_walks(x, options, is_transposed)
  local shard = not options.cores and x:size() > 0 and x.place.memory == "l1" and x.place.shard
  if not shard or (shard.shape[1] | shard.shape[2]) % 32 ~= 0 then
    return nil
  end
  return walks_of(tensor.shards(x) --[[@as table]], function(part)
    local top, height = part.top // 32, parts(part.height, 32)
    local left, width = part.left // 32, parts(part.width, 32)
    if is_transposed then
      return left, width, top, height
    end
    return top, height, left, width
  end)
end

---The most tiles in a chunk, if L1 is to hold five frames and a stage for the rows of two.
---@param device tanto.Device
---@param ... tanto.Tensor
---@return integer
function stream.longest_chunk(device, ...)
  local tile_bytes = 0
  for _, t in ipairs { ... } do
    tile_bytes = math.max(tile_bytes, dtypes.of[t.format].tile_bytes)
  end
  local room = (device:free_l1_bytes() - common.SPARE_L1_BYTES) // 6
  return math.max(1, math.min(common.FRAME_BYTES, room) // tile_bytes)
end

---@alias tanto.Work { split: tanto.Split, name: string, width: integer, height: integer }

---@param walks tanto.Walk[]
---@param name string
---@return tanto.Work # with the largest width and height of a walk
local function work_of(walks, name)
  local width, height = 1, 1
  for _, walk in ipairs(walks) do
    width = math.max(width, walk.right - walk.left)
    height = math.max(height, walk.bottom - walk.top)
  end
  return { split = split.of(walks), name = name, width = width, height = height }
end

local known = memo.new(64)

---@param grid tanto.Cores
---@param g tanto.Geometry
---@param choices tanto.StreamChoices
---@return tanto.Work
local function find_work(grid, g, choices)
  if choices.walks then
    return work_of(choices.walks, "shards")
  end
  local way = choices.is_flat and "flat" or (choices.bands_grid or grid).text
  local key = ("%s|%s|%d|%d"):format(grid.text, way, g.matrices * g.down, g.across)
  return known:get(key) or known:put(key, work_of(share_out(grid, g, choices)))
end

---@param plan table
---@param x tanto.Tensor
local function read_in_place(plan, x)
  local size, args = x.place.shard.shape, plan.args
  local tiles = size[1] * size[2] // 1024
  args.shard_width = size[2] // 32
  args.shard_tiles = tiles
  plan.pipes.input = { "input", size = tiles, over = x }
  plan.reader = kernel "push_shard"
  plan.report.input_tiles = tiles
end

---@param plan table
---@param x tanto.Tensor
---@param pad number?
local function read_through_noc(plan, x, pad)
  local is_tiled = x.place.layout == "tile"
  plan.reader = {
    kernel(is_tiled and "read_tiles" or "read_rows"),
    defines = { PADDED = pad and 1 or 0, VALUE = dtypes.value_type(x.format) },
  }
  if pad then
    plan.args.pad, plan.locals.padding = pad, common.padding(x.format)
  end
  if not is_tiled then
    common.add_runs(plan, "x", plan.args.chunk * 32)
  end
end

---A table for `tanto.launch` that lacks only its math kernel.
---@param x tanto.Tensor
---@param y tanto.Tensor
---@param options tanto.OpOptions
---@param choices tanto.StreamChoices
---@return table
function stream.plan(x, y, options, choices)
  local in_runs = choices.is_flat and y.place.layout == "row_major"
  local to_rows = y.place.layout == "row_major" and not in_runs
  local g = choices.geometry
    or shape.geometry(in_runs and { 32 * parts(y:size(), 1024), 32 } or y.dims)
  -- Starting a core takes the host longer than a few runs do.
  local cores = in_runs and math.min(#options.grid, parts(g.tiles, LEAST_RUNS))
  local work =
    find_work(cores and options.grid:slice(1, math.max(cores, 1)) or options.grid, g, choices)
  local most = math.min(choices.most or math.maxinteger, stream.longest_chunk(options.device, x, y))
  local chunks = parts(work.width, most)
  local chunk, frames = parts(work.width, chunks), chunks * work.height > 1 and 2 or 1
  local plan = {
    device = options.device,
    split = work.split,
    defines = { IN = x.format, OUT = y.format, DST = y.format, TO_ROWS = to_rows and 1 or 0 },
    pipes = {
      input = { "input", frame_size = chunk, frames = frames, format = x.format },
      output = { "output", frame_size = chunk, frames = frames, format = y.format },
    },
    locals = {},
    args = {
      x = x,
      y = y,
      chunk = chunk,
      height = g.height,
      width = g.width,
      down = g.down,
      across = g.across,
      shard_width = 0,
      shard_tiles = 0,
    },
    writer = kernel(to_rows and "write_rows" or "write_tiles"),
    report = {
      split = work.name,
      zero_copy = choices.walks ~= nil,
      input_tiles = chunk * frames,
      output_tiles = chunk * frames,
    },
    result = y,
  }
  if in_runs then
    plan.reader, plan.writer, plan.args.size = kernel "read_flat", kernel "write_flat", y:size()
    common.add_runs(plan, "x", chunk * 1024)
    common.add_runs(plan, "y", chunk * 1024)
    return plan
  elseif choices.walks then
    read_in_place(plan, x)
  else
    read_through_noc(plan, x, choices.pad)
  end
  if to_rows then
    common.add_runs(plan, "y", chunk * 32)
  elseif not choices.pad and not dtypes.of[y.format].block then
    common.add_edges(plan)
  end
  return plan
end

return stream
