-- Where and how a tensor lies on the device.
local core = require "tanto.core"
local cores = require "tanto.util.cores"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local shape = require "tanto.tensor.shape"

-- A page is a row, unless the row is so long that it would crowd one bank.
local LONGEST_ROW_BYTES = { dram = 64 << 20, l1 = 256 << 10 }
local PART_OF_ROW_BYTES = { dram = 1 << 20, l1 = 8 << 10 }

local SEAMLESS = 0xFFFFFF00 -- as in kernels/ops/walk.h

local STRATEGIES, L1_ALIGNMENT = { "height", "width", "block" }, 16

local placement = { KEYS = { "layout", "tile", "memory", "shard" } }

---Rectangles of a tensor, each in the L1 of one core or in one DRAM bank.
---@class tanto.Shard : tanto.Keys
---@field strategy "height"|"width"|"block" A shard spans the width for "height", spans the height for "width", and is any rectangle for "block".
---@field grid any The cores that hold the shards. In DRAM, the core (x,0) stands for bank x.
---@field shape [integer, integer] A shard's height and width in elements. The default is the smallest with which the grid covers the tensor.
---@field orientation "row_major"|"col_major"|nil Shards go to the cores along x for "row_major", the default, and along y for "col_major".

---Where and how a tensor lies on the device.
---@class tanto.Placement : tanto.Keys
---@field layout "row_major"|"tile"|nil A page is a row for "row_major", the default, and a tile for "tile".
---@field tile [integer, integer]? The height and width of the tiles, if they are not 32x32.
---@field memory "dram"|"l1"|nil The memory whose banks hold the pages. The default is "dram", or "l1" with `shard`.
---@field shard tanto.Shard? Cuts the tensor into rectangles, each of which lies in one core's L1 or in one DRAM bank.

---@param shard tanto.Shard
---@param dims integer[]
---@param place tanto.Placement
---@return [integer, integer]
local function smallest_shape(shard, dims, place)
  local height, width = placement.extent(dims, place)
  local down, across = #shard.grid, 1
  if #shard.grid == 0 then
    expect.fail "a shard's grid needs at least one core"
  elseif shard.strategy == "width" then
    down, across = across, down
  elseif shard.strategy == "block" then
    local first, last = shard.grid.list[1], shard.grid.list[#shard.grid]
    down, across = last.y - first.y + 1, math.abs(last.x - first.x) + 1
    if shard.orientation == "col_major" then
      down, across = across, down
    end
  end
  local page = place.layout == "tile" and (place.tile or shape.FULL_TILE) or { 1, 1 }
  local function part(size, count, unit)
    return math.max(1, (size // unit + count - 1) // count) * unit
  end
  return { part(height, down, page[1]), part(width, across, page[2]) }
end

---@param given any
---@param dims integer[]
---@param place tanto.Placement
---@return tanto.Shard
local function read_shard(given, dims, place)
  expect.options(given, "the shard", { "strategy", "grid", "shape", "orientation" })
  local shard = {
    strategy = expect.one_of(given.strategy, "the shard's strategy", STRATEGIES),
    grid = cores.of(given.grid),
    orientation = given.orientation or "row_major",
  }
  expect.one_of(shard.orientation, "the shard's orientation", { "row_major", "col_major" })
  local size = given.shape == nil and smallest_shape(shard, dims, place) or given.shape
  if type(size) ~= "table" or #size ~= 2 then
    expect.refuse(size, "the shard's shape", "{ height, width }")
  end
  shard.shape = {
    expect.integer(size[1], "the shard's height", 1),
    expect.integer(size[2], "the shard's width", 1),
  }
  return shard
end

---The layout that is named, or else the one that a tile or the format implies.
---@param given tanto.Placement
---@param format string
---@return string
function placement.layout(given, format)
  return given.layout or (given.tile or dtypes.of[format].block) and "tile" or "row_major"
end

---Checks a placement as a user wrote it, and fills in the defaults.
---@param given table other keys are ignored
---@param format string
---@param dims integer[]
---@return tanto.Placement
function placement.read(given, format, dims)
  local layout = placement.layout(given, format)
  local memory = given.memory or given.shard and "l1" or "dram"
  local place = {
    layout = expect.one_of(layout, "the layout", { "row_major", "tile" }),
    memory = expect.one_of(memory, "the memory", { "dram", "l1" }),
    tile = shape.check_tile(given.tile, "the tile"),
  }
  place.shard = given.shard and read_shard(given.shard, dims, place) or nil
  if dtypes.of[format].block and layout ~= "tile" then
    expect.fail("%s exists only in tiles, but the layout is row_major", format)
  elseif given.tile and layout ~= "tile" then
    expect.fail "the placement has a tile, but its layout is row_major"
  end
  return place
end

---@param place tanto.Placement
---@return string
function placement.text(place)
  local shard = place.shard
  local layout = (place.tile and shape.text(place.tile) .. " " or "") .. place.layout
  if not shard then
    return layout .. " in " .. place.memory
  end
  return ("%s in %s shards of %s on %s%s%s"):format(
    layout,
    shard.strategy,
    shape.text(shard.shape),
    shard.grid,
    place.memory == "dram" and " in dram" or "",
    shard.orientation == "col_major" and ", col_major" or ""
  )
end

---@param dims integer[]
---@param place tanto.Placement
---@return integer height of the one matrix that shards are cut from
---@return integer width
function placement.extent(dims, place)
  local g = shape.geometry(dims, place.tile)
  if place.layout == "tile" then
    return g.matrices * g.down * g.tile_height, g.across * g.tile_width
  end
  return g.matrices * g.height, g.width
end

---@param dims integer[]
---@param place tanto.Placement
local function check_shards(dims, place)
  local shard, height, width = assert(place.shard), placement.extent(dims, place)
  local h, w = shard.shape[1], shard.shape[2]
  local count = (height + h - 1) // h * ((width + w - 1) // w)
  local tile = place.tile or shape.FULL_TILE
  local problem = place.layout == "tile" and h % tile[1] + w % tile[2] > 0 and "are not whole tiles"
    or shard.strategy == "height" and w < width and "do not span its width"
    or shard.strategy == "width" and h < height and "do not span its height"
    or count > #shard.grid and ("need %d cores, and the grid has %d"):format(count, #shard.grid)
  if problem then
    expect.fail(
      "the %s tensor is %dx%d in %s layout, but %s shards of %dx%d %s",
      shape.text(dims),
      height,
      width,
      place.layout,
      shard.strategy,
      h,
      w,
      problem
    )
  end
end

---A Global whose content is not set. A page is a tile, a row, or a shard's part of a row.
---@param device tanto.Device
---@param dims integer[]
---@param format string
---@param place tanto.Placement
---@return tanto.Global
function placement.allocate(device, dims, format, place)
  local dtype, shard, tiled = dtypes.of[format], place.shard, place.layout == "tile"
  local height, width = placement.extent(dims, place)
  local options = { memory = place.memory, tile = place.tile, uninitialized = true }
  local high, wide = table.unpack(place.tile or shape.FULL_TILE)
  if height * width > shape.MAX_SIZE then
    local name, most = shape.text(dims), shape.MAX_SIZE
    expect.fail(
      "a tensor can have at most %d elements, but %s pads to %dx%d",
      most,
      name,
      height,
      width
    )
  elseif shard then
    check_shards(dims, place)
    options.shard = {
      strategy = shard.strategy,
      grid = shard.grid,
      orientation = shard.orientation,
      shape = tiled and { shard.shape[1] // high, shard.shape[2] // wide } or { shard.shape[1], 1 },
    }
  end
  if tiled then
    options.page_bytes, options.row_size =
      dtypes.tile_bytes(format, place.tile), shard and width * high
  else
    local row_bytes = math.max(width, 1) * dtype.bytes
    options.row_size = width
    options.page_bytes = shard and shard.shape[2] * dtype.bytes
      or row_bytes > LONGEST_ROW_BYTES[place.memory] and PART_OF_ROW_BYTES[place.memory]
      or row_bytes
  end
  return core.Global(device, format, height * width, nil, options)
end

---What kernels/ops/read_run.h and write_run.h need to know of a row-major tensor.
---@class tanto.Paging
---@field row_size integer
---@field page_size integer
---@field unit integer the elements that the NoC's alignment is
---@field is_seamless boolean every page starts a unit, so that one transfer can cross them all
---@field is_aligned boolean each row of each tile starts a unit, and so do the pages within it

---@param t tanto.Tensor
---@param reader tanto.Device? the device, if the tensor is to be read
---@return tanto.Paging
function placement.paging(t, reader)
  local pages, page_size = core.storage.pages_of(t.buffer), t.buffer:page_size()
  local bytes = reader and pages.memory == "dram" and reader:dram_alignment() or L1_ALIGNMENT
  local unit, width = bytes // dtypes.of[t.format].bytes, t.dims[#t.dims] or 1
  local is_seamless = (pages.row_size | page_size) % unit == 0
    or math.min(pages.row_size, page_size) >= t:size()
  return {
    row_size = is_seamless and SEAMLESS or pages.row_size,
    page_size = is_seamless and SEAMLESS or page_size,
    unit = unit,
    is_seamless = is_seamless,
    is_aligned = 32 % unit == 0
      and (page_size % unit == 0 or page_size >= pages.row_size)
      and (pages.row_size == width or (pages.row_size | width) % unit == 0),
  }
end

return placement
