-- Random cases for the ops. Each kind returns an op's name, its inputs and its options.
local any = require "spec.support.any"
local sfpu = require "tanto.ops.sfpu"
local tanto = require "tanto"

local random, FLOATS, INTEGERS, BLOCKS, BITS =
  math.random, any.FLOATS, any.INTEGERS, any.BLOCKS, any.BITS

-- Mostly the same, as a model's tensors are.
local function partner_of(dtype)
  return dtype:find "float" and random(4) == 1 and any.float() or dtype
end

local cases = {}

function cases.layout()
  local dims, dtype = any.shape(0), any.of(random(2) == 1 and FLOATS or INTEGERS)
  local name = any.of { "tilize", "untilize", "tilize_untilize" }
  local options = any.options(dims, name == "tilize" and "tile" or "row_major")
  if name == "tilize" then
    options.pad = any.of { 0, 7, 127 }
  elseif name == "untilize" then
    options.use_pack_untilize = random(4) > 1
  end
  local usual = name == "untilize" and "tile" or "row_major"
  return name, { any.placed(any.noise(dims, dtype), random(8) > 1 and usual or nil) }, options
end

function cases.transpose()
  local dims, name = any.shape(2), any.of { "transpose", "convert_to_chw", "convert_to_hwc" }
  local x = any.placed(any.noise(dims, any.format()))
  dims[#dims], dims[#dims - 1] = dims[#dims - 1], dims[#dims]
  return name, { x }, any.options(dims, name == "transpose" and any.layout() or "row_major")
end

function cases.unary()
  local dims, names = any.shape(0), {}
  for name in pairs(sfpu.on_one_slot) do
    names[#names + 1] = name ~= "erfinv" and name or nil -- slow to judge: the specs have it
  end
  table.sort(names)
  local name, dtype = any.of(names), any.float()
  if random(8) == 1 then
    name, dtype = any.of { "abs", "negative", "square", "sign", "relu", "gtz" }, any.of(INTEGERS)
  end
  local parameter = ({ scalar = any.of { 0.25, 3, 10 }, exponent = random(-3, 5) })[sfpu.on_one_slot[name].shape]
  local inputs = { any.placed(any.numbers(dims, dtype)), parameter }
  if random(8) == 1 and BITS[dtype] then
    name, inputs[2] = "chain", { "tanh", { "mul_scalar", random(9) / 4 }, "exp" }
  end
  return name, inputs, any.options(dims, any.layout())
end

function cases.typecast()
  local dims, from, to = any.shape(0), any.format(), any.format()
  local is_finite = to:find "_b$" and BITS[from]
  local x = is_finite and tanto.randn(dims, { dtype = from }) or any.noise(dims, from)
  return "typecast", { any.placed(x), to }, any.options(dims, any.layout(to))
end

function cases.binary()
  local dims, name =
    any.shape(0), any.of { "add", "sub", "rsub", "mul", "div", "maximum", "minimum" }
  local dtype = name == "div" and any.float() or any.format()
  local kind = random(4)
  local inputs = { any.placed(any.numbers(dims, dtype)) }
  inputs[2] = kind == 1 and (dtype:find "float" and random(-40, 40) / 8 or random(0, 127))
    or any.placed(any.numbers(kind == 2 and dims or any.stretchable(dims, 0), partner_of(dtype)))
  local options = any.options(dims, any.layout())
  if kind == 4 then
    inputs[1], options.shard = any.placed(any.numbers(any.stretchable(dims, 0), dtype)), nil
  end
  return name, random(2) == 1 and inputs or { inputs[2], inputs[1] }, options
end

function cases.reduce()
  local dims, name = any.shape(0), any.of { "sum", "max", "min", "mean", "argmax" }
  for i, size in ipairs(dims) do
    dims[i] = (name:find "max" or name == "min") and math.max(size, 1) or size
  end
  local dtype = any.format()
  local narrower = name == "sum" and ({ int32 = "int8", uint32 = "uint8" })[dtype] -- for sums that fit
  local x = any.placed(any.numbers(dims, narrower or dtype):to_host { dtype = dtype })
  local dim = random(0, #dims)
  local rank = #dims
  local keepdim, kept = random(3) == 1, {}
  for i, size in ipairs(dims) do
    kept[#kept + 1] = dim > 0 and i ~= dim and size or keepdim and 1 or nil
  end
  local options = any.options(kept, random(4) == 1 and "tile" or "row_major")
  options.keepdim = keepdim
  options.dim = dim > 0 and any.of { dim, dim - rank - 1 } or nil
  return name, { x }, options
end

function cases.softmax()
  local dims = any.shape(1)
  local options = any.options(dims, any.layout())
  options.dim = random(2) == 1 and random(#dims) or nil
  return "softmax", { any.placed(any.numbers(dims, any.float())) }, options
end

function cases.matmul()
  local dims, dtype = any.shape(2), any.float()
  local k = random(6) == 1 and random(700) or any.side()
  local left, right = any.stretchable(dims, 2), { table.unpack(dims) }
  if random(2) == 1 then
    left, right = right, left
  end
  left[#left], right[#right - 1] = k, k
  if random(4) == 1 then
    local kind = random(3)
    left, right, dims = kind ~= 1 and { k } or left, kind ~= 2 and { k } or right, nil
  end
  local a, b =
    any.numbers(left, dtype),
    any.numbers(right, random(6) == 1 and any.of(BLOCKS) or partner_of(dtype))
  local options = any.options(dims, any.layout())
  options.dtype = random(4) == 1 and any.of(FLOATS) or nil
  return "matmul", { any.placed(a), any.placed(b) }, options
end

-- An operand that broadcasts to a shape, or a number. Its values are few, so that many are equal.
local function coarse_operand(dims, dtype)
  if random(4) == 1 then
    return dtype:find "float" and any.of { 0, -0.5, 1, math.huge } or random(0, 127)
  end
  local x = any.numbers(random(2) == 1 and dims or any.stretchable(dims, 0), partner_of(dtype))
  return any.placed(x:map(function(value)
    return math.type(value) == "float" and (value - value == 0 and value // 1 or value)
      or value & ~0x3FFFFFFE | (value < 0 and 0x3FFFFFFE or 0)
  end))
end

function cases.choice()
  local dims, dtype = any.shape(0), any.format()
  local name = any.of { "eq", "ne", "lt", "le", "gt", "ge", "where", "where", "clamp" }
  local inputs = {}
  repeat
    inputs[1] = coarse_operand(dims, name == "where" and any.format() or dtype)
  until type(inputs[1]) ~= "number"
  for i = 2, #name > 2 and 3 or 2 do
    inputs[i] = coarse_operand(dims, dtype)
  end
  return name, inputs, any.options(nil, any.layout())
end

for kind, make in pairs(require "spec.support.move_cases") do
  cases[kind] = make
end
for kind, make in pairs(require "spec.support.layer_cases") do
  cases[kind] = make
end

return cases
