-- The windows of a convolution or a pool. See kernels/ops/windows.h.
local expect = require "tanto.util.expect"
local shape = require "tanto.tensor.shape"
local tensor = require "tanto.tensor"

local LARGEST = 1 << 24 -- so that the kernels' coordinates stay far within an int32

local windows = {}

---@param value any one number for both directions, or { down, across }
---@param what string
---@param least integer
---@return [integer, integer]
function windows.pair(value, what, least)
  if type(value) == "number" then
    value = { value, value }
  elseif type(value) ~= "table" or #expect.list(value, what) ~= 2 then
    expect.refuse(value, what, "a number, or { down, across }")
  end
  return {
    expect.integer(value[1], what, least, LARGEST),
    expect.integer(value[2], what, least, LARGEST),
  }
end

---@param x tanto.Tensor
---@return integer # its channels
function windows.check_images(x)
  if #tensor.check(x, "the input").dims < 3 then
    expect.fail("this op takes images as [..., height, width, channels], not %s", tensor.text(x))
  end
  return x.dims[#x.dims]
end

---@param x tanto.Tensor images
---@param size [integer, integer]
---@param usual_stride [integer, integer]|integer
---@param options tanto.OpOptions with `stride` and `padding`
---@return table<string, integer> # the kernels' arguments
---@return integer[] # the shape of a result with as many channels
function windows.over(x, size, usual_stride, options)
  local stride = windows.pair(options.stride or usual_stride, "the stride", 1)
  local margin = windows.pair(options.padding or 0, "the padding", 0)
  local dims, rank = x:shape(), #x.dims
  for i = 1, 2 do
    local room = dims[rank - 3 + i] + 2 * margin[i] - size[i]
    if room < 0 then
      local text = "a window of %s does not fit images of %s, with a padding of %s"
      expect.fail(
        text,
        shape.text(size),
        shape.text { x.dims[rank - 2], x.dims[rank - 1] },
        shape.text(margin)
      )
    end
    dims[rank - 3 + i] = room // stride[i] + 1
  end
  return {
    image_height = x.dims[rank - 2],
    image_width = x.dims[rank - 1],
    channels = x.dims[rank],
    window_height = size[1],
    window_width = size[2],
    windows_down = dims[rank - 2],
    windows_across = dims[rank - 1],
    stride_down = stride[1],
    stride_across = stride[2],
    margin_above = margin[1],
    margin_before = margin[2],
  },
    dims
end

return windows
