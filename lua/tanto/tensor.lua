-- Tensors. A host tensor has row-major `storage`; a device tensor has a Global, its `buffer`.
local core = require "tanto.core"
local expect = require "tanto.expect"

local storage = core.storage
local tensor = {}

local DTYPES = { "uint8", "uint16", "uint32", "int32", "float32", "bfloat16" }
local MAX_RANK, MAX_SIZE = 32, 0xFFFFFFFF

tensor.element_bytes = { uint8 = 1, uint16 = 2, uint32 = 4, int32 = 4, float32 = 4, bfloat16 = 2 }

---@class tanto.Placement
---@field layout "row_major"|"tile"|nil
---@field memory "dram"|"l1"|nil

---@class tanto.Tensor
---@field dims integer[]
---@field format string
---@field storage tanto.Storage?
---@field buffer tanto.Global?
---@field placement tanto.Placement?
---@field last_report tanto.Report?
local Tensor = { __name = "tanto.Tensor" }
Tensor.__index = Tensor

---@param shape any
---@return integer[] dims
---@return integer size
local function read_shape(shape)
  local dims, size = {}, 1.0
  for i = 1, expect.integer(#expect.table(shape, "a shape"), "a tensor's rank", 0, MAX_RANK) do
    dims[i] = expect.integer(shape[i], "a dimension", 0)
    size = size * dims[i]
  end
  if size > MAX_SIZE then
    expect.fail("a tensor can have %d elements, but %s has more", MAX_SIZE, table.concat(dims, "x"))
  end
  return dims, math.floor(size)
end

---@param value any
---@param what string
---@return tanto.Tensor
function tensor.check(value, what)
  if getmetatable(value) ~= Tensor then
    expect.refuse(value, what, "a tensor")
  elseif value:is_null() then
    core.raise("closed", what .. " was released")
  end
  return value
end

---The tensor as a stack of matrices, and its padding on the device.
---@param dims integer[]
---@param format string
---@param placement tanto.Placement
---@return tanto.Geometry
function tensor.geometry(dims, format, placement)
  local matrices, width, tiled = 1, dims[#dims] or 1, placement.layout == "tile"
  for i = 1, #dims - 2 do
    matrices = matrices * dims[i]
  end
  return {
    matrices = matrices,
    height = dims[#dims - 1] or 1,
    width = width,
    padded_width = tiled and (width + 31) // 32 * 32 or width,
    element_bytes = tensor.element_bytes[format],
    tiled = tiled,
  }
end

---A device tensor whose content is not set. A page is a row, or a tile.
---@param device tanto.Device
---@param dims integer[]
---@param format string
---@param placement tanto.Placement
---@return tanto.Tensor
function tensor.allocate(device, dims, format, placement)
  local g = tensor.geometry(dims, format, placement)
  local rows = g.matrices * (g.tiled and (g.height + 31) // 32 * 32 or g.height)
  local buffer = core.Global(device, format, rows * g.padded_width, nil, {
    page_bytes = (g.tiled and 1024 or math.max(g.width, 1)) * g.element_bytes,
    memory = placement.memory,
    uninitialized = true,
  })
  return setmetatable(
    { dims = dims, format = format, buffer = buffer, placement = placement },
    Tensor
  )
end

---@param bytes string the elements in row-major order, little-endian
---@param shape integer[]
---@param dtype string
---@return tanto.Tensor
function tensor.from_bytes(bytes, shape, dtype)
  local dims, size = read_shape(shape)
  local wanted = size * tensor.element_bytes[expect.one_of(dtype, "the dtype", DTYPES)]
  if type(bytes) ~= "string" then
    expect.refuse(bytes, "the bytes", "a string")
  elseif #bytes ~= wanted then
    expect.fail(
      "%s %s takes %d bytes, but the string has %d",
      table.concat(dims, "x"),
      dtype,
      wanted,
      #bytes
    )
  end
  return setmetatable({ dims = dims, format = dtype, storage = storage.from_string(bytes) }, Tensor)
end

---Floats are uniform in [0, 1), and integers over their whole range.
---@param shape integer[]
---@param options { dtype: string?, seed: integer? }?
---@return tanto.Tensor
function tensor.rand(shape, options)
  local dims, size = read_shape(shape)
  options = expect.options(options, "the options", { "dtype", "seed" })
  local dtype = expect.one_of(options.dtype or "bfloat16", "the dtype", DTYPES)
  local seed =
    expect.integer(options.seed or math.random(0), "the seed", math.mininteger, math.maxinteger)
  local bytes = storage.new(size * tensor.element_bytes[dtype])
  storage.randomize(bytes, dtype, seed)
  return setmetatable({ dims = dims, format = dtype, storage = bytes }, Tensor)
end

---@param self tanto.Tensor
---@return tanto.Storage # in row-major order
local function content(self)
  if tensor.check(self, "the tensor").storage then
    return self.storage
  end
  local queue <close> = core.Queue(self.buffer:device(), 0)
  local pages = storage.new(self.buffer:bytes())
  queue:enqueue_read(self.buffer, pages)
  local geometry = tensor.geometry(self.dims, self.format, self.placement)
  return geometry.tiled and storage.from_pages(pages, geometry) or pages
end

---@return integer[]
function Tensor:shape()
  return { table.unpack(self.dims) }
end

---@return string
function Tensor:dtype()
  return self.format
end

---@return tanto.Report? # of the launch that made it
function Tensor:report()
  return self.last_report
end

---@return tanto.Global
function Tensor:global()
  return tensor.check(self, "the tensor").buffer
    or expect.fail "the tensor is on the host: move it with to(device)"
end
Tensor.__global = Tensor.global

---@return string
function Tensor:to_bytes()
  return storage.to_string(content(self))
end

---@return string # the stored pages in page order, with their padding
function Tensor:raw_bytes()
  if tensor.check(self, "the tensor").storage then
    return self:to_bytes()
  end
  local queue <close> = core.Queue(self.buffer:device(), 0)
  return queue:enqueue_read(self.buffer) --[[@as string]]
end

---@param other tanto.Tensor
---@return boolean # whether the shape, dtype and bits are the same
function Tensor:equal(other)
  return tensor.check(other, "the other tensor").format == self.format
    and table.concat(other.dims, "x") == table.concat(self.dims, "x")
    and storage.equal(content(self), content(other))
end

---A copy on the device.
---@param device tanto.Device
---@param options tanto.Placement?
---@return tanto.Tensor
function Tensor:to(device, options)
  options = expect.options(options, "the placement", { "layout", "memory" })
  local placement = {
    layout = expect.one_of(options.layout or "row_major", "the layout", { "row_major", "tile" }),
    memory = options.memory or "dram",
  }
  local rows, queue <close> = content(self), core.Queue(device, 0)
  local copy = tensor.allocate(device, self.dims, self.format, placement)
  local geometry = tensor.geometry(self.dims, self.format, placement)
  queue:enqueue_write(copy.buffer, geometry.tiled and storage.to_pages(rows, geometry) or rows)
  return copy
end

---For a queue transfer between this tensor and a Global.
---@param global tanto.Global
---@param will_change boolean
---@return tanto.Storage
function Tensor:__storage(global, will_change)
  if global:data_format() ~= self.format then
    expect.fail("the global holds %s, but the tensor holds %s", global:data_format(), self.format)
  elseif will_change and self.buffer then
    expect.fail "a read needs a host tensor, but this one is on the device"
  end
  return content(self)
end

---@return boolean
function Tensor:is_null()
  return not self.storage and not self.buffer
end

function Tensor:release()
  if self.buffer then
    self.buffer:release()
  end
  self.storage, self.buffer = nil, nil
end
Tensor.__close = Tensor.release

function Tensor:__tostring()
  local where = self.buffer and self.placement.layout .. " in " .. self.placement.memory or "host"
  return ("Tensor(%s %s, %s)"):format(
    table.concat(self.dims, "x"),
    self.format,
    self:is_null() and "released" or where
  )
end

return tensor
