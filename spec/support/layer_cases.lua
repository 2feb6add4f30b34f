-- Random cases for a network's layers, as op_cases.lua has them. Their data's mean is mostly not zero.
local any = require "spec.support.any"
local tanto = require "tanto"

local random = math.random
local cases = {}

local function data(dims, dtype, mean)
  return any.placed(any.shifted(dims, random(6) == 1 and any.float() or dtype, mean))
end

local function perhaps(make, ...)
  return random(3) > 1 and make(...) or nil
end

local function pair(least, most)
  return random(2) == 1 and random(least, most) or { random(least, most), random(least, most) }
end

local function both(value)
  return table.unpack(type(value) == "table" and value or { value, value })
end

function cases.linear()
  local dims, dtype, outputs = any.shape(1), any.float(), any.side()
  local x, weight = data(dims, dtype), data({ outputs, dims[#dims] }, dtype)
  dims[#dims] = outputs
  local options = any.options(dims, any.layout())
  options.bias = perhaps(data, { outputs }, dtype)
  return "linear", { x, weight }, options
end

function cases.norm()
  local dims, dtype, name = any.shape(1), any.float(), any.of { "layer_norm", "rms_norm" }
  local options = any.options(dims, any.layout())
  options.weight, options.eps =
    perhaps(data, { dims[#dims] }, dtype), perhaps(any.of, { 1e-6, 0.1 })
  options.bias = name == "layer_norm" and perhaps(data, { dims[#dims] }, dtype) or nil
  return name, { data(dims, dtype, any.of { 0, 3, -50, 1e4 }) }, options
end

function cases.rope()
  local dims = any.shape(2)
  dims[#dims] = dims[#dims] + dims[#dims] % 2
  local options = any.options(dims, any.layout())
  options.base, options.offset = perhaps(any.of, { 100, 5e5 }), perhaps(any.of, { 1, 77, 1 << 20 })
  return "rope", { data(dims, any.float()) }, options
end

local function any_mask(scores)
  local dims = any.stretchable(scores, 0)
  if random(2) == 1 then
    return any.placed(tanto.zeros(dims, { dtype = "uint8" }):map(function()
      return random(0, 3)
    end))
  end
  local lowest = any.of { -math.huge, -1e4 }
  return any.placed(any.shifted(dims, any.of(any.FLOATS)):map(function(value, ...)
    local key = select(-1, 0, ...)
    return lowest == -math.huge and key % 150 > 20 and lowest or key % 7 == 6 and lowest or value
  end))
end

function cases.attention()
  local dtype, causal, rank = any.float(), random(2) == 1, random(2, 4)
  local queries, width =
    random(4) == 1 and 1 or any.side(), random(8) == 1 and 150 or any.side() % 70
  local keys = (causal and queries or 0) + any.of { 0, any.side(), random(300) }
  local heads, group, batch = random(2), random(3), random(2)
  local function dims(...)
    return { select(5 - rank, ...) }
  end
  local own_batch, y_width =
    random(4) == 1 and 1 or batch, random(2) == 1 and width or any.side() + 10
  local q = data(dims(batch, heads * group, queries, width), dtype)
  local k, v =
    data(dims(own_batch, heads, keys, width), dtype), data(dims(batch, heads, keys, y_width), dtype)
  local options = any.options(dims(batch, heads * group, queries, y_width), any.layout())
  options.causal, options.scale = causal, random(3) == 1 and any.of { 0.01, -0.2, 1 } or nil
  options.mask = random(2) == 1 and any_mask(dims(batch, heads * group, queries, keys)) or nil
  return "attention", { q, k, v }, options
end

-- Images that a window fits, and options for it.
local function images_for(size, padding)
  local height, width = both(size)
  local above, before = both(padding or 0)
  local dims = {
    math.max(1, height - 2 * above) + random(0, 14),
    math.max(1, width - 2 * before) + random(0, 20),
    any.of { 1, 3, 16, 20, 32, 70 },
  }
  if random(4) > 1 then
    table.insert(dims, 1, random(20) == 1 and 0 or random(2))
  end
  local options = any.options(nil, any.layout())
  options.padding, options.stride = padding, perhaps(pair, 1, 3)
  return dims, options
end

function cases.conv2d()
  local size, dtype, outputs = pair(1, any.of { 3, 7 }), any.float(), any.side()
  local dims, options = images_for(size, perhaps(pair, 0, 4))
  local height, width = both(size)
  options.size, options.bias = random(3) == 1 and size or nil, perhaps(data, { outputs }, dtype)
  local weight = options.size and { height * width * dims[#dims], outputs }
    or { outputs, dims[#dims], height, width }
  weight = any.shifted(weight, dtype)
  weight = (options.size or weight:size() < 2000) and any.placed(weight) or weight
  return "conv2d", { data(dims, dtype), weight }, options
end

function cases.pool()
  local size = pair(1, any.of { 3, 12 })
  local dims, options = images_for(size, perhaps(pair, 0, math.min(both(size)) // 2))
  local x = random(3) == 1 and any.placed(any.numbers(dims, any.format()))
    or data(dims, any.float())
  return any.of { "max_pool2d", "avg_pool2d" }, { x, size }, options
end

return cases
