-- Where and how a tensor lies on the device.
local core = require "tanto.core"
local cores = require "tanto.util.cores"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local shape = require "tanto.tensor.shape"

-- A page is a row, unless the row is so long that it would crowd one bank.
local LONGEST_ROW_BYTES = { dram = 64 << 20, l1 = 256 << 10 }
local PART_OF_ROW_BYTES = { dram = 1 << 20, l1 = 8 << 10 }

local placement = { KEYS = { "layout", "memory", "shard" } }

---@class tanto.Shard
---@field strategy "height"|"width"|"block"
---@field grid any
---@field shape [integer, integer] in elements, of the tensor seen as one matrix
---@field orientation "row_major"|"col_major"|nil

---@class tanto.Placement
---@field layout "row_major"|"tile"|nil
---@field memory "dram"|"l1"|nil
---@field shard tanto.Shard?

---@param given any
---@return tanto.Shard
local function read_shard(given)
  expect.options(given, "the shard", { "strategy", "grid", "shape", "orientation" })
  if type(given.shape) ~= "table" or #given.shape ~= 2 then
    expect.refuse(given.shape, "the shard's shape", "{ height, width }")
  end
  return {
    strategy = expect.one_of(
      given.strategy,
      "the shard's strategy",
      { "height", "width", "block" }
    ),
    grid = cores.of(given.grid),
    shape = {
      expect.integer(given.shape[1], "the shard's height", 1),
      expect.integer(given.shape[2], "the shard's width", 1),
    },
    orientation = expect.one_of(
      given.orientation or "row_major",
      "the shard's orientation",
      { "row_major", "col_major" }
    ),
  }
end

---Checks a placement as a user wrote it, and fills in the defaults.
---@param given table other keys are ignored
---@param format string
---@return tanto.Placement
function placement.read(given, format)
  local layout = given.layout or dtypes.of[format].block and "tile" or "row_major"
  local memory = given.memory or given.shard and "l1" or "dram"
  local place = {
    layout = expect.one_of(layout, "the layout", { "row_major", "tile" }),
    memory = expect.one_of(memory, "the memory", { "dram", "l1" }),
    shard = given.shard and read_shard(given.shard) or nil,
  }
  if dtypes.of[format].block and layout ~= "tile" then
    expect.fail("%s exists only in tiles, but the layout is row_major", format)
  end
  return place
end

---@param place tanto.Placement
---@return string
function placement.text(place)
  local shard = place.shard
  if not shard then
    return place.layout .. " in " .. place.memory
  end
  return ("%s in %s shards of %s on %s%s"):format(
    place.layout,
    shard.strategy,
    shape.text(shard.shape),
    shard.grid,
    shard.orientation == "col_major" and ", col_major" or ""
  )
end

---@param dims integer[]
---@param layout string?
---@return integer height of the one matrix that shards are cut from
---@return integer width
function placement.extent(dims, layout)
  local g = shape.geometry(dims)
  if layout == "tile" then
    return g.matrices * g.down * 32, g.across * 32
  end
  return g.matrices * g.height, g.width
end

---@param dims integer[]
---@param place tanto.Placement
local function check_shards(dims, place)
  local shard, height, width = assert(place.shard), placement.extent(dims, place.layout)
  local h, w = shard.shape[1], shard.shape[2]
  local count = (height + h - 1) // h * ((width + w - 1) // w)
  local problem = place.layout == "tile" and (h | w) % 32 ~= 0 and "are not whole tiles"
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
  local height, width = placement.extent(dims, place.layout)
  local options = { memory = place.memory, uninitialized = true }
  if height * width > shape.MAX_SIZE then
    local name, most = shape.text(dims), shape.MAX_SIZE
    expect.fail("a tensor can have %d elements, but %s pads to %dx%d", most, name, height, width)
  elseif shard then
    check_shards(dims, place)
    options.shard = {
      strategy = shard.strategy,
      grid = shard.grid,
      orientation = shard.orientation,
      shape = tiled and { shard.shape[1] // 32, shard.shape[2] // 32 } or { shard.shape[1], 1 },
    }
  end
  if tiled then
    options.page_bytes, options.row_size = dtype.tile_bytes, shard and width * 32
  else
    local row_bytes = math.max(width, 1) * dtype.bytes
    options.row_size = width
    options.page_bytes = shard and shard.shape[2] * dtype.bytes
      or row_bytes > LONGEST_ROW_BYTES[place.memory] and PART_OF_ROW_BYTES[place.memory]
      or row_bytes
  end
  return core.Global(device, format, height * width, nil, options)
end

return placement
