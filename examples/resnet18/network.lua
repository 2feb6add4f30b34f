-- ResNet-18 from the ops, with torchvision's names for its weights. Images are NHWC, and stay rows.
local tanto = require "tanto"

local ROWS, EPS = { layout = "row_major" }, 1e-5
local resnet = {}

-- Calls `visit` with each convolution's name, its batch norm's, and its weight's shape.
local function each_convolution(visit)
  visit("conv1", "bn1", { 64, 3, 7, 7 })
  for layer = 1, 4 do
    local width = 32 << layer
    for block = 0, 1 do
      local name = ("layer%d.%d."):format(layer, block)
      local inputs = block == 0 and layer > 1 and width // 2 or width
      visit(name .. "conv1", name .. "bn1", { width, inputs, 3, 3 })
      visit(name .. "conv2", name .. "bn2", { width, width, 3, 3 })
      if inputs ~= width then
        visit(name .. "downsample.0", name .. "downsample.1", { width, inputs, 1, 1 })
      end
    end
  end
end

-- Gives weights as a checkpoint has them, which keep the activations near 1.
function resnet.seeded_weights()
  local weights, seed = {}, 0
  local function add(name, shape, mean, deviation)
    seed = seed + 1
    local noise <close> = tanto.randn(shape, { seed = seed })
    local values <close> = noise:chain { { "mul_scalar", deviation }, { "add_scalar", mean } }
    weights[name] = values:to_host()
  end
  each_convolution(function(name, norm, shape)
    add(name .. ".weight", shape, 0, math.sqrt(1 / (shape[2] * shape[3] * shape[4])))
    add(norm .. ".weight", { shape[1] }, 1, 0.1)
    add(norm .. ".bias", { shape[1] }, 0, 0.1)
    add(norm .. ".running_mean", { shape[1] }, 0, 0.1)
    add(norm .. ".running_var", { shape[1] }, 1, 0.1)
  end)
  add("fc.weight", { 1000, 512 }, 0, 0.04)
  add("fc.bias", { 1000 }, 0, 0.1)
  return weights
end

-- Folds each batch norm into its convolution, and lays the weights out on the device, once.
function resnet.prepare(weights, dtype)
  local used = {}
  local function get(name)
    used[name] = true
    return weights[name] or error(("the weights have no '%s'"):format(name), 0)
  end
  local model = {}
  each_convolution(function(name, norm, shape)
    local variance = get(norm .. ".running_var"):typecast "float32"
    local scale = get(norm .. ".weight") * (variance + EPS):rsqrt()
    local ordered <close> = get(name .. ".weight"):permute { 3, 4, 2, 1 }
    local matrix <close> = ordered:reshape { -1, shape[1] }
    local scaled <close> = matrix * scale
    model[name] = {
      weight = scaled:typecast(dtype),
      bias = get(norm .. ".bias") - get(norm .. ".running_mean") * scale,
      size = shape[3],
    }
  end)
  model.fc = { weight = get("fc.weight"):typecast(dtype), bias = get("fc.bias"):typecast "float32" }
  for name in pairs(weights) do
    if not (used[name] or name:find "num_batches_tracked$") then
      error(("ResNet-18 has no use for the weight '%s'"):format(name), 0)
    end
  end
  return model
end

local function convolve(layer, x, stride)
  local options =
    { size = layer.size, bias = layer.bias, stride = stride, padding = layer.size // 2 }
  return x:conv2d(layer.weight, options)
end

-- The end of a residual block, which `forward` can be given another op for.
function resnet.add_relu(a, b)
  local sum <close> = a:add(b, ROWS)
  return sum:relu(ROWS)
end

-- Gives the logits of images of [count, height, width, 3].
function resnet.forward(model, images, add_relu)
  local first <close> = convolve(model.conv1, images, 2)
  local x = first:relu({ out = first }):max_pool2d(3, { stride = 2, padding = 1 })
  for layer = 1, 4 do
    for block = 0, 1 do
      local name, input <close> = ("layer%d.%d."):format(layer, block), x
      local downsample = model[name .. "downsample.0"]
      local shortcut <close> = downsample and convolve(downsample, input, 2)
      local inner <close> = convolve(model[name .. "conv1"], input, downsample and 2 or 1)
      local outer <close> = convolve(model[name .. "conv2"], inner:relu { out = inner }, 1)
      x = (add_relu or resnet.add_relu)(outer, shortcut or input)
    end
  end
  local count, height, width = table.unpack(x:shape())
  local features = x:avg_pool2d({ height, width }):reshape { count, -1 }
  return features:linear(model.fc.weight, { bias = model.fc.bias, dtype = "float32" })
end

return resnet
