-- Tensors. A host tensor has row-major `storage`; a device tensor has a Global, its `buffer`.
-- The modules under tensor/ make them, and add the methods that deal in their values.
local core = require "tanto.core"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local placement = require "tanto.tensor.placement"
local shape = require "tanto.tensor.shape"

local storage = core.storage
local SHARING = 16 -- the elements of a block format that have one exponent

---Gives the core that wrote a tile, in which lies the element at a row-major offset.
---@alias tanto.WriterFinder fun(tile: integer, offset: integer): { x: integer, y: integer }?

-- Internal fields of a tensor:
--   is_packed     It is row-major, with many rows to a page.
--   is_lent       A non-blocking write may have yet to read its storage.
--   arrival       The last non-blocking read into its storage.
--   find_writer   Set while its content is what a pipe's `to` wrote.

---An array of numbers, on the host or on the device. Each op but `map` is also one of its methods.
---@class tanto.Tensor : tanto.OpMethods
---@field dims integer[]
---@field format string
---@field storage tanto.Storage?
---@field buffer tanto.Global?
---@field place tanto.Placement?
---@field is_packed boolean?
---@field is_lent boolean?
---@field arrival tanto.Request?
---@field find_writer tanto.WriterFinder?
---@field last_report tanto.Report?
---@operator add(tanto.Tensor|number): tanto.Tensor
---@operator sub(tanto.Tensor|number): tanto.Tensor
---@operator mul(tanto.Tensor|number): tanto.Tensor
---@operator div(tanto.Tensor|number): tanto.Tensor
local Tensor = { __name = "tanto.Tensor" }
Tensor.__index = Tensor

local tensor = { Tensor = Tensor }

---@param value any
---@return boolean
function tensor.is(value)
  return getmetatable(value) == Tensor
end

---@param value any
---@param what string?
---@return tanto.Tensor # which may have been released
local function any_tensor(value, what)
  return tensor.is(value) and value or expect.refuse(value, what or "self", "a tensor")
end

---@param value any
---@param what string?
---@return tanto.Tensor
function tensor.check(value, what)
  if any_tensor(value, what):is_null() then
    core.raise("closed", (what or "the tensor") .. " was released")
  end
  return value
end

---@param tiles tanto.Storage as the host keeps a format
---@param g tanto.Geometry
---@param format string
---@return tanto.Storage # as the chip does
local function encoded(tiles, g, format)
  local row = dtypes.of[format]
  return row.block and storage.recode(tiles, g, dtypes.of.float32.number, row.number) or tiles
end

---The reverse of `encoded`.
---@param tiles tanto.Storage
---@param g tanto.Geometry
---@param format string
---@return tanto.Storage
local function decoded(tiles, g, format)
  local row = dtypes.of[format]
  return row.block and storage.recode(tiles, g, row.number, dtypes.of.float32.number) or tiles
end

---@param rows tanto.Storage
---@param g tanto.Geometry
---@param format string
---@return tanto.Storage
local function to_tiles(rows, g, format)
  return encoded(storage.to_tiles(rows, g, dtypes.of[format].bytes), g, format)
end

---@param tiles tanto.Storage
---@param g tanto.Geometry
---@param format string
---@return tanto.Storage # in row-major order
function tensor.from_tiles(tiles, g, format)
  return storage.from_tiles(decoded(tiles, g, format), g, dtypes.of[format].bytes)
end

---@param t tanto.Tensor
---@return tanto.Geometry # in its own tiles, or else in full ones
function tensor.geometry(t)
  return shape.geometry(t.dims, t.place and t.place.tile)
end

---@param rows tanto.Storage
---@param dims integer[]
---@param format string
---@return tanto.Storage # the values of a block format as its tiles would round them; else the same
function tensor.rounded(rows, dims, format)
  local size, width = shape.size(dims), dims[#dims] or 1
  if not dtypes.of[format].block or size == 0 then
    return rows
  end
  local pitch = (width + SHARING - 1) // SHARING * SHARING
  local groups =
    storage.repitch(rows, 4 * width, 4 * pitch, (size // width * pitch + 1023) // 1024 * 4096)
  local g = shape.geometry(dims)
  local values = decoded(encoded(groups, g, format), g, format)
  return storage.repitch(values, 4 * pitch, 4 * width, 4 * size)
end

---A host tensor.
---@param rows tanto.Storage
---@param dims integer[]
---@param format string
---@return tanto.Tensor
function tensor.on_host(rows, dims, format)
  rows = tensor.rounded(rows, dims, format)
  return setmetatable({ dims = dims, format = format, storage = rows }, Tensor)
end

---Tells the sanitizer which elements of the tiles need never be written.
---@param buffer tanto.Global
---@param dims integer[]
---@param place tanto.Placement
local function mark_padding(buffer, dims, place)
  if place.layout == "tile" then
    core.mark_tiled(buffer, dims[#dims - 1] or 1, dims[#dims] or 1)
  end
end

---A device tensor with a reference of its own to `buffer`.
---@param buffer tanto.Global
---@param dims integer[]
---@param place tanto.Placement
---@return tanto.Tensor
function tensor.over(buffer, dims, place)
  mark_padding(buffer, dims, place)
  return setmetatable(
    { dims = dims, format = buffer:data_format(), buffer = storage.share(buffer), place = place },
    Tensor
  )
end

---A device tensor whose content is not set.
---@param device tanto.Device
---@param dims integer[]
---@param format string
---@param given tanto.Placement
---@return tanto.Tensor
function tensor.allocate(device, dims, format, given)
  local place = placement.read(given, format, dims)
  local buffer = placement.allocate(device, dims, format, place)
  mark_padding(buffer, dims, place)
  return setmetatable({ dims = dims, format = format, buffer = buffer, place = place }, Tensor)
end

---@param buffer tanto.Global
---@return tanto.Queue
local function queue_of(buffer)
  local device <close> = buffer:device()
  return core.Queue(device, 0)
end

---@param buffer tanto.Global
---@return tanto.Storage
local function read_pages(buffer)
  local queue <close>, pages = queue_of(buffer), storage.new(buffer:bytes())
  queue:enqueue_read(buffer, pages)
  return pages
end

---@param t tanto.Tensor
---@return tanto.Storage # in row-major order; a host tensor's own
function tensor.content(t)
  if tensor.check(t).storage then
    return t.storage
  end
  local pages, dtype = storage.pages_of(t.buffer), dtypes.of[t.format]
  local g = t.place.layout == "tile" and tensor.geometry(t)
  local bytes = g and g.tiles * dtypes.tile_bytes(t.format, t.place.tile) or t:size() * dtype.bytes
  local stored = storage.repitch(read_pages(t.buffer), pages.pitch, pages.row_bytes, bytes)
  return g and tensor.from_tiles(stored, g, t.format) or stored
end

---@param t tanto.Tensor
---@return tanto.Storage # the content, which no pending write will see changed
local function unlent_content(t)
  if tensor.check(t).is_lent then
    t.storage, t.is_lent = storage.copy(t.storage), nil
  end
  return tensor.content(t)
end

---@param t tanto.Tensor
---@return tanto.Storage # the content, which no pending transfer will read or write
function tensor.content_to_change(t)
  local arrival <close> = tensor.check(t).arrival
  t.arrival = nil
  if arrival and not arrival:is_done() then
    arrival:wait()
  end
  return unlent_content(t)
end

---Replaces the content.
---@param t tanto.Tensor
---@param rows tanto.Storage
function tensor.store(t, rows)
  if t.storage then
    t.storage = rows
    return
  end
  t.find_writer = nil
  local pages, queue <close> = storage.pages_of(t.buffer), queue_of(t.buffer)
  local stored = t.place.layout == "tile" and to_tiles(rows, tensor.geometry(t), t.format) or rows
  queue:enqueue_write(
    t.buffer,
    storage.repitch(stored, pages.row_bytes, pages.pitch, t.buffer:bytes())
  )
  if not rawequal(stored, rows) then
    storage.discard(stored)
  end
end

---@param t tanto.Tensor
---@param format string
---@return tanto.Storage # a copy of the content, in that format
function tensor.converted(t, format)
  local from, to = dtypes.of[t.format].type, dtypes.of[format].type
  local rows, offset, value = storage.convert(tensor.content(t), from, to, 0, t:size())
  if not rows then
    expect.fail("%s cannot hold the %s at %s", format, value, shape.position(t.dims, offset))
  end
  return rows --[[@as tanto.Storage]]
end

---@param t tanto.Tensor
---@return string # such as "2x3 float32"
function tensor.text(t)
  return shape.text(t.dims) .. " " .. t.format
end

---@alias tanto.ShardPart { x: integer, y: integer, top: integer, left: integer, height: integer, width: integer }

---The part of the tensor that each core holds, if it is sharded in L1.
---@param t tanto.Tensor
---@return { [integer]: tanto.ShardPart, tiles: integer }?
function tensor.shards(t)
  local shard = t.place and t.place.memory == "l1" and t.place.shard
  if not shard then
    return nil
  end
  local height, width = placement.extent(t.dims, t.place)
  local h, w, owners = shard.shape[1], shard.shape[2], storage.pages_of(t.buffer).cores
  local parts = { tiles = h * w // tensor.geometry(t).tile_size }
  for top = 0, height - 1, h do
    for left = 0, width - 1, w do
      local part = owners[#parts + 1] --[[@as table]]
      part.top, part.height = top, math.min(h, height - top)
      part.left, part.width = left, math.min(w, width - left)
      parts[#parts + 1] = part
    end
  end
  return parts
end

---Returns the list of dimensions, which prints as in "3x70x100".
---@return integer[]
function Tensor:shape()
  return shape.new(any_tensor(self).dims)
end

---Returns the number of elements.
---@return integer
function Tensor:size()
  return shape.size(any_tensor(self).dims)
end

---Returns the name of the element format.
---@return string
function Tensor:dtype()
  return any_tensor(self).format
end

---Returns the options that would place another tensor in the same way, or nil for a host tensor.
---@return tanto.Placement?
function Tensor:placement()
  return any_tensor(self).place and placement.read(self.place, self.format, self.dims)
end

---Returns the device that holds the tensor, or nil for a host tensor.
---@return tanto.Device?
function Tensor:device()
  return tensor.check(self).buffer and self.buffer:device()
end

---Returns the report of the launch that made the tensor, if an op did.
---@return tanto.Report?
function Tensor:report()
  return any_tensor(self).last_report
end

---Returns the Global that holds a device tensor.
---@return tanto.Global # the tensor's own handle: releasing one releases the other
function Tensor:global()
  if not tensor.check(self).buffer then
    expect.fail "the tensor is on the host: move it with to(device)"
  end
  return self.buffer
end
Tensor.__global = Tensor.global

---Returns the compile arguments that describe a device tensor to Metal's TensorAccessorArgs.
---@return integer[]
function Tensor:accessor_args()
  return Tensor.global(self):accessor_args()
end

---Returns the elements in row-major order, little-endian, wherever the tensor lives.
---@return string # float32 values for a block format
function Tensor:to_bytes(...)
  expect.no_options("to_bytes", ...)
  return storage.to_string(tensor.content(self))
end

---Returns the stored pages in page order, with their padding.
---@return string
function Tensor:raw_bytes()
  return storage.to_string(tensor.check(self).storage or read_pages(self.buffer))
end

---Returns a copy of the tensor on a device. The options give its placement and its dtype.
---By default the copy is row-major, and is interleaved in DRAM.
---@param device tanto.Device such as tanto.default_device()
---@param options { layout: string?, tile: integer[]?, memory: string?, shard: tanto.Shard?, dtype: string? }?
---@return tanto.Tensor
function Tensor:to(device, options)
  options = expect.options(options, "the placement", { "dtype", table.unpack(placement.KEYS) })
  local format = dtypes.check(options.dtype, tensor.check(self).format)
  local rows = format == self.format and tensor.content(self) or tensor.converted(self, format)
  local copy = tensor.allocate(device, self.dims, format, options)
  tensor.store(copy, rows)
  return copy
end

---Returns a copy of the tensor on the host.
---@param options { dtype: string? }? `dtype` converts the elements
---@return tanto.Tensor
function Tensor:to_host(options)
  options = expect.options(options, "the options", { "dtype" })
  local format = dtypes.check(options.dtype, tensor.check(self).format)
  return tensor.on_host(tensor.converted(self, format), self.dims, format)
end

---For a queue transfer between this tensor and a Global.
---@param format string the Global's
---@param transfer "read"|"write"|"later write"
---@param tile tanto.Tile the Global's
---@return tanto.Storage
function Tensor:__storage(format, transfer, tile)
  if format ~= self.format then
    expect.fail("the global holds %s, but the tensor holds %s", format, self.format)
  elseif transfer == "read" and self.buffer then
    expect.fail "a read needs a host tensor, but this one is on the device"
  elseif transfer == "read" and dtypes.of[format].block then
    expect.fail("%s cannot be read into a tensor: use tanto.from_global", format)
  elseif transfer == "read" then
    return unlent_content(self)
  elseif dtypes.of[format].block then
    return to_tiles(tensor.content(self), shape.geometry(self.dims, tile), format)
  elseif transfer == "later write" and self.storage then
    self.is_lent = true
  end
  return tensor.content(self)
end

---Returns whether the tensor has been released.
---@return boolean
function Tensor:is_null()
  return not any_tensor(self).storage and (not self.buffer or self.buffer:is_null())
end

---Frees the tensor's memory now, rather than when it is collected.
function Tensor:release()
  if any_tensor(self).buffer then
    self.buffer:release()
  end
  self.storage, self.buffer = nil, nil
end
Tensor.__close = Tensor.release

-- The first dimension, as in NumPy. Test frameworks ask any table that they print for its length.
function Tensor:__len()
  return self.dims[1] or 0
end

-- Without these, x[1] would silently be nil, and x[1] = 5 would store a field.
setmetatable(Tensor, {
  __index = function(_, key)
    return type(key) == "number" and expect.fail "a tensor takes no subscript: use get(i, j, ...)"
      or nil
  end,
})

function Tensor:__newindex(key, value)
  if type(key) ~= "string" then
    expect.fail "a tensor takes no subscript: use set(i, j, ..., value)"
  end
  rawset(self, key, value)
end

return tensor
