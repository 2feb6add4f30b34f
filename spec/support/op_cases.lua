-- Random cases for the ops. Each kind returns an op's name, its inputs and its options.
local sfpu = require "tanto.ops.sfpu"
local tanto = require "tanto"

local random = math.random
local FLOATS, INTEGERS =
  { "float32", "bfloat16", "float16" }, { "uint8", "uint16", "uint32", "int32", "int8" }
local BLOCKS = { "bfloat8_b", "bfloat4_b" }
local BITS = { float32 = "uint32", bfloat16 = "uint16", float16 = "uint16" }
local SPECIAL = { 0.0, -0.0, 1, -1, 1 / 0, -1 / 0, 0 / 0 }

local function pick(list)
  return list[random(#list)]
end

local function is_block(dtype)
  return dtype ~= nil and dtype:find "_b$" ~= nil
end

local function any_float()
  return random(6) == 1 and pick(BLOCKS) or pick(FLOATS)
end

local function any_format()
  return random(3) == 1 and pick(INTEGERS) or any_float()
end

local function side()
  local kind = random(40)
  return kind == 1 and 0 or kind < 6 and 1 or kind < 16 and 32 * random(4) or random(130)
end

local function any_shape(least_rank)
  local dims, rank = {}, random(random(8) == 1 and least_rank or 2, 4)
  for i = 1, rank do
    dims[i] = i > rank - 2 and side() or random(3)
  end
  if rank > 0 and random(8) == 1 then
    dims[rank] = random(200, rank > 2 and 400 or 1400)
  end
  return dims
end

local function parts(count, size)
  return (count + size - 1) // size
end

local function any_shard(dims, layout)
  local unit, height = layout == "tile" and 32 or 1, 1
  for i = 1, #dims - 1 do
    height = height * (i == #dims - 1 and parts(dims[i], unit) * unit or dims[i])
  end
  unit = random(2) == 1 and 32 or unit
  local function cut(size, most)
    return math.max(1, parts(parts(size, random(most)), unit)) * unit
  end
  local strategy = pick { "height", "width", "block" }
  local shape = {
    cut(height, ({ height = 12, width = 1, block = 4 })[strategy]),
    cut(dims[#dims] or 1, ({ height = 1, width = 12, block = 4 })[strategy]),
  }
  return shape[1] * shape[2] <= 48 << 10
      and {
        strategy = strategy,
        shape = shape,
        grid = strategy == "block" and pick { "4x4", "2-7,1-5" } or pick { "4x3", "3-7,1; 0-7,4" },
        orientation = pick { "row_major", "col_major" },
      }
    or nil
end

local function any_placement(dims, layout)
  local kind = random(4)
  return {
    layout = layout,
    memory = kind == 1 and "l1" or nil,
    shard = kind > 2 and any_shard(dims, layout) or nil,
  }
end

local function any_layout(dtype)
  return (is_block(dtype) or random(3) > 1) and "tile" or "row_major"
end

local function any_options(dims, layout)
  local options = any_placement(dims, layout)
  options.cores = random(3) == 1 and pick { 1, 3, 11, "2-4,1-2", "7,7; 0-1,2-4" } or nil
  return options
end

-- Tiles get padding that would spoil any result that it reached.
local function placed(x, layout)
  local device, dims, dtype = tanto.default_device(), x:shape(), x:dtype()
  local place = any_placement(dims, is_block(dtype) and "tile" or layout or any_layout(dtype))
  if random(8) == 1 then
    return x
  elseif place.layout == "tile" and random(8) == 1 then
    return x:to(device, { tile = { 1 << random(0, 5), 16 * random(2) } })
  elseif place.layout == "tile" and not is_block(dtype) then
    place.pad = BITS[dtype] and pick { 0 / 0, 1 / 0, 6e4 } or 127
    return tanto.ops.tilize(x, place)
  elseif place.layout == "row_major" and random(6) == 1 then
    local global = tanto.Global(device, dtype, x:size(), random(2, 10))
    tanto.Queue(device, 0):enqueue_write(global, x)
    return tanto.from_global(global, dims)
  end
  return x:to(device, place)
end

local function noise(dims, dtype)
  local bits = tanto.rand(dims, { dtype = BITS[dtype] or dtype })
  return is_block(dtype) and bits or tanto.from_bytes(bits:to_bytes(), dims, dtype)
end

local function numbers(dims, dtype)
  if is_block(dtype) then
    return tanto.randn(dims, { dtype = dtype })
  elseif not BITS[dtype] then
    return noise(dims, dtype)
  end
  local x = tanto.randn(dims, { dtype = dtype })
  for _ = 1, x:size() > 0 and random(3) == 1 and 6 or 0 do
    local at = {}
    for i, size in ipairs(dims) do
      at[i] = random(size)
    end
    at[#at + 1] = pick(SPECIAL)
    x:set(table.unpack(at))
  end
  return x
end

local function stretchable(dims, spared)
  local own = table.move(dims, random(3) == 1 and random(#dims + 1 - spared) or 1, #dims, 1, {})
  for i = 1, #own - spared do
    own[i] = random(3) == 1 and 1 or own[i]
  end
  return own
end

local cases = {}

function cases.layout()
  local dims, dtype = any_shape(0), pick(random(2) == 1 and FLOATS or INTEGERS)
  local name = pick { "tilize", "untilize", "tilize_untilize" }
  local options = any_options(dims, name == "tilize" and "tile" or "row_major")
  if name == "tilize" then
    options.pad = pick { 0, 7, 127 }
  elseif name == "untilize" then
    options.use_pack_untilize = random(4) > 1
  end
  local usual = name == "untilize" and "tile" or "row_major"
  return name, { placed(noise(dims, dtype), random(8) > 1 and usual or nil) }, options
end

function cases.transpose()
  local dims, name = any_shape(2), pick { "transpose", "convert_to_chw", "convert_to_hwc" }
  local x = placed(noise(dims, any_format()))
  dims[#dims], dims[#dims - 1] = dims[#dims - 1], dims[#dims]
  return name, { x }, any_options(dims, name == "transpose" and any_layout() or "row_major")
end

function cases.unary()
  local dims, names = any_shape(0), {}
  for name in pairs(sfpu.on_one_slot) do
    names[#names + 1] = name ~= "erfinv" and name or nil -- slow to judge: the specs have it
  end
  table.sort(names)
  local name, dtype = pick(names), any_float()
  if random(8) == 1 then
    name, dtype = pick { "abs", "negative", "square", "sign", "relu", "gtz" }, pick(INTEGERS)
  end
  local parameter = ({ scalar = pick { 0.25, 3, 10 }, exponent = random(-3, 5) })[sfpu.on_one_slot[name].shape]
  local inputs = { placed(numbers(dims, dtype)), parameter }
  if random(8) == 1 and BITS[dtype] then
    name, inputs[2] = "chain", { "tanh", { "mul_scalar", random(9) / 4 }, "exp" }
  end
  return name, inputs, any_options(dims, any_layout())
end

function cases.typecast()
  local dims, from, to = any_shape(0), any_format(), any_format()
  local is_finite = is_block(to) and BITS[from]
  local x = is_finite and tanto.randn(dims, { dtype = from }) or noise(dims, from)
  return "typecast", { placed(x), to }, any_options(dims, any_layout(to))
end

function cases.binary()
  local dims, name = any_shape(0), pick { "add", "sub", "rsub", "mul", "div", "maximum", "minimum" }
  local dtype = name == "div" and any_float() or any_format()
  local kind = random(4)
  local inputs = { placed(numbers(dims, dtype)) }
  inputs[2] = kind == 1 and (dtype:find "float" and random(-40, 40) / 8 or random(0, 127))
    or placed(numbers(kind == 2 and dims or stretchable(dims, 0), dtype))
  local options = any_options(dims, any_layout())
  if kind == 4 then
    inputs[1], options.shard = placed(numbers(stretchable(dims, 0), dtype)), nil
  end
  return name, random(2) == 1 and inputs or { inputs[2], inputs[1] }, options
end

function cases.reduce()
  local dims, name = any_shape(0), pick { "sum", "max", "mean", "argmax" }
  for i, size in ipairs(dims) do
    dims[i] = name:find "max" and math.max(size, 1) or size
  end
  local dtype = any_format()
  local narrower = name == "sum" and ({ int32 = "int8", uint32 = "uint8" })[dtype] -- for sums that fit
  local x = placed(numbers(dims, narrower or dtype):to_host { dtype = dtype })
  local dim = random(0, #dims)
  local rank = #dims
  if dim > 0 then
    table.remove(dims, dim)
  end
  local options = any_options(dim > 0 and dims or {}, random(4) == 1 and "tile" or "row_major")
  options.dim = dim > 0 and pick { dim, dim - rank - 1 } or nil
  return name, { x }, options
end

function cases.softmax()
  local dims = any_shape(1)
  local options = any_options(dims, any_layout())
  options.dim = random(2) == 1 and random(#dims) or nil
  return "softmax", { placed(numbers(dims, any_float())) }, options
end

function cases.matmul()
  local dims, dtype = any_shape(2), any_float()
  local k = random(6) == 1 and random(700) or side()
  local left, right = stretchable(dims, 2), { table.unpack(dims) }
  if random(2) == 1 then
    left, right = right, left
  end
  left[#left], right[#right - 1] = k, k
  local a, b = numbers(left, dtype), numbers(right, random(6) == 1 and pick(BLOCKS) or dtype)
  local options = any_options(dims, any_layout())
  options.dtype = random(4) == 1 and pick(FLOATS) or nil
  return "matmul", { placed(a), placed(b) }, options
end

return cases
