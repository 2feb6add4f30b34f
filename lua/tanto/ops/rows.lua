-- Row-major tensors that cost no more than their elements, however short their rows are.
local common = require "tanto.ops.common"
local core = require "tanto.core"
local shape = require "tanto.tensor.shape"
local tensor = require "tanto.tensor"

local rows = {
  -- This many tiles take about as long as starting a launch, so their padding does not matter.
  FEW_TILES = 1024,
}

---@param dims integer[]
---@return boolean # whether its tiles would be many, and at least three quarters padding
function rows.is_narrow(dims)
  local tiles = shape.geometry(dims).tiles
  return tiles > rows.FEW_TILES and tiles * 1024 >= 4 * shape.size(dims)
end

---@param x tanto.Tensor
---@return boolean # whether it lies on the device in tiles
function rows.is_tiled(x)
  return x.buffer ~= nil and x.place.layout == "tile"
end

---@param x tanto.Tensor
---@return boolean # whether it is narrow, and not already in tiles
function rows.avoids_tiles(x)
  return not rows.is_tiled(x) and rows.is_narrow(x.dims)
end

---@param x tanto.Tensor
---@return boolean # whether it is cheaper to take as rows than as tiles
function rows.suits(x)
  return x.buffer ~= nil and x.place.layout == "row_major" or rows.avoids_tiles(x)
end

---A tensor in DRAM whose pages are as long as a tile, whatever its rows are.
---@param device tanto.Device
---@param dims integer[]
---@param format string
---@return tanto.Tensor
function rows.packed(device, dims, format)
  local buffer <close> = core.Global(device, format, shape.size(dims), 10, { uninitialized = true })
  local t = tensor.over(buffer, dims, { layout = "row_major", memory = "dram" })
  t.is_packed = true
  return t
end

---A tensor in DRAM. A page for each short row would be mostly padding, so those are packed.
---@param device tanto.Device
---@param dims integer[]
---@param format string
---@return tanto.Tensor
function rows.allocate(device, dims, format)
  return #dims > 1 and dims[#dims] < 32 and rows.packed(device, dims, format)
    or tensor.allocate(device, dims, format, {})
end

---@param x tanto.Tensor
---@param device tanto.Device
---@return tanto.Tensor # a copy by way of the host, in bfloat16 if it has a block format
function rows.upload(x, device)
  local format = common.plain(x.format)
  local copy = rows.allocate(device, x.dims, format)
  tensor.store(copy, format == x.format and tensor.content(x) or tensor.converted(x, format))
  return copy
end

---Kernels reach a row-major tensor by the offsets of its elements, so it can have any shape.
---@param x tanto.Tensor row-major, on the device
---@param dims integer[]
---@param options tanto.OpOptions
---@return tanto.Tensor # the same memory, until the op ends
function rows.view(x, dims, options)
  return options.temporary(
    tensor.over(x.buffer, dims, { layout = "row_major", memory = x.place.memory })
  )
end

return rows
