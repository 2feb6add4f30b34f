-- A convolution is the product of a matrix of windows, which its reader gathers, and the weight.
-- See kernels/ops/read_window_part.h.
local arrange = require "tanto.ops.arrange"
local common = require "tanto.ops.common"
local expect = require "tanto.util.expect"
local layout = require "tanto.ops.layout"
local matmul = require "tanto.ops.matmul"
local move = require "tanto.ops.move"
local op = require "tanto.dsl.op"
local product = require "tanto.ops.product"
local rows = require "tanto.ops.rows"
local shape = require "tanto.tensor.shape"
local tensor = require "tanto.tensor"
local windows = require "tanto.ops.windows"

---@param x tanto.Tensor
---@param weight tanto.Tensor
---@param options tanto.OpOptions
---@return [integer, integer] # the windows' size
---@return integer outputs
local function read_weight(x, weight, options)
  local channels, dims = windows.check_images(x), weight.dims
  if options.size ~= nil then
    local size = windows.pair(options.size, "the size", 1)
    if #dims ~= 2 or dims[1] ~= size[1] * size[2] * channels then
      local text = "with a size of %s, the weight for %s must be a matrix of %d rows, not %s"
      expect.fail(
        text,
        shape.text(size),
        tensor.text(x),
        size[1] * size[2] * channels,
        tensor.text(weight)
      )
    end
    return size, dims[2]
  elseif #dims ~= 4 or dims[2] ~= channels then
    local text =
      "%s has %d channels in its last dimension, so the weight must be [outputs, %d, height, width], not %s"
    expect.fail(text, tensor.text(x), channels, channels, tensor.text(weight))
  end
  return windows.pair({ dims[3], dims[4] }, "the weight's height and width", 1), dims[1]
end

return op.new(function(input, weight, options)
  local format = matmul.format(common.floats(input), common.floats(weight, "the weight"), options)
  local size, outputs = read_weight(input, weight, options)
  local args, dims = windows.over(input, size, 1, options)
  local pixels, inner = shape.size(dims, 1, #dims - 1), size[1] * size[2] * args.channels
  common.check_vector(options.bias, outputs, "bias")
  dims[#dims] = outputs
  if options.size == nil then
    local ordered =
      options.temporary(arrange.permute(weight, { 3, 4, 2, 1 }, { cores = options.cores }))
    weight = rows.view(ordered, { inner, outputs }, options)
  end
  local plan = product.plan({
    a = move.seamless(input, options),
    b = product.operand(weight, inner, options),
    y = layout.output(dims, format, "row_major", options),
    a_dims = { pixels, inner },
    dims = { pixels, outputs },
    bias = options.bias,
  }, options)
  plan.reader.defines.FROM_WINDOWS = 1
  for name, value in pairs(args) do
    plan.args[name] = value
  end
  return layout.deliver(common.run(plan), options)
end, {
  name = "conv2d",
  options = { "bias", "stride", "padding", "size", "dtype", "fidelity" },
  upload = false,
})
