-- Random shapes, tensors, placements and options, for the ops' cases.
local tanto = require "tanto"

local random = math.random
local FLOATS, INTEGERS =
  { "float32", "bfloat16", "float16" }, { "uint8", "uint16", "uint32", "int32", "int8" }
local BLOCKS = { "bfloat8_b", "bfloat4_b" }
local BITS = { float32 = "uint32", bfloat16 = "uint16", float16 = "uint16" }
local SPECIAL = { 0.0, -0.0, 1, -1, 1 / 0, -1 / 0, 0 / 0 }

local any = { FLOATS = FLOATS, INTEGERS = INTEGERS, BLOCKS = BLOCKS, BITS = BITS }

function any.of(list)
  return list[random(#list)]
end

local function is_block(dtype)
  return dtype ~= nil and dtype:find "_b$" ~= nil
end

function any.float()
  return random(6) == 1 and any.of(BLOCKS) or any.of(FLOATS)
end

function any.format()
  return random(3) == 1 and any.of(INTEGERS) or any.float()
end

function any.side()
  local kind = random(40)
  return kind == 1 and 0 or kind < 6 and 1 or kind < 16 and 32 * random(4) or random(130)
end

function any.shape(least_rank)
  local dims, rank = {}, random(random(8) == 1 and least_rank or 2, 4)
  for i = 1, rank do
    dims[i] = i > rank - 2 and any.side() or random(3)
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
  local strategy = any.of { "height", "width", "block" }
  local shape = {
    cut(height, ({ height = 12, width = 1, block = 4 })[strategy]),
    cut(dims[#dims] or 1, ({ height = 1, width = 12, block = 4 })[strategy]),
  }
  return shape[1] * shape[2] <= 48 << 10
      and {
        strategy = strategy,
        shape = shape,
        grid = strategy == "block" and any.of { "4x4", "2-7,1-5" }
          or any.of { "4x3", "3-7,1; 0-7,4" },
        orientation = any.of { "row_major", "col_major" },
      }
    or nil
end

local function any_placement(dims, layout)
  local kind = random(4)
  return {
    layout = layout,
    memory = kind == 1 and "l1" or nil,
    shard = dims and kind > 2 and any_shard(dims, layout) or nil,
  }
end

function any.layout(dtype)
  return (is_block(dtype) or random(3) > 1) and "tile" or "row_major"
end

-- An op's options for a result of shape `dims`. Without `dims`, the result is never sharded.
function any.options(dims, layout)
  local options = any_placement(dims, layout)
  options.layout = (options.shard or random(3) > 1) and layout or nil
  options.cores = random(3) == 1 and any.of { 1, 3, 11, "2-4,1-2", "7,7; 0-1,2-4" } or nil
  return options
end

-- Puts x in a random place. Tiles get padding that would spoil any result that it reached.
function any.placed(x, layout)
  local device, dims, dtype = tanto.default_device(), x:shape(), x:dtype()
  local place = any_placement(dims, is_block(dtype) and "tile" or layout or any.layout(dtype))
  if random(8) == 1 then
    return x
  elseif place.layout == "tile" and random(8) == 1 then
    return x:to(device, { tile = { 1 << random(0, 5), 16 * random(2) } })
  elseif place.layout == "tile" and not is_block(dtype) then
    place.pad = BITS[dtype] and any.of { 0 / 0, 1 / 0, 6e4 } or 127
    return tanto.ops.tilize(x, place)
  elseif place.layout == "row_major" and random(6) == 1 then
    local global = tanto.Global(device, dtype, x:size(), random(2, 10))
    tanto.Queue(device, 0):enqueue_write(global, x)
    return tanto.from_global(global, dims)
  end
  return x:to(device, place)
end

function any.noise(dims, dtype)
  local bits = tanto.rand(dims, { dtype = BITS[dtype] or dtype })
  return is_block(dtype) and bits or tanto.from_bytes(bits:to_bytes(), dims, dtype)
end

function any.numbers(dims, dtype)
  if is_block(dtype) then
    return tanto.randn(dims, { dtype = dtype })
  elseif not BITS[dtype] then
    return any.noise(dims, dtype)
  end
  local x = tanto.randn(dims, { dtype = dtype })
  for _ = 1, x:size() > 0 and random(3) == 1 and 6 or 0 do
    local at = {}
    for i, size in ipairs(dims) do
      at[i] = random(size)
    end
    at[#at + 1] = any.of(SPECIAL)
    x:set(table.unpack(at))
  end
  return x
end

-- A shape that broadcasts to `dims`, and has the same last `spared` sizes.
function any.stretchable(dims, spared)
  local own = table.move(dims, random(3) == 1 and random(#dims + 1 - spared) or 1, #dims, 1, {})
  for i = 1, #own - spared do
    own[i] = random(3) == 1 and 1 or own[i]
  end
  return own
end

-- Finite numbers around a mean that is mostly not zero.
function any.shifted(dims, dtype, mean)
  mean = mean or any.of { 0, 0.5, -2, 3 }
  local x <close> = tanto.ops.add_scalar(tanto.randn(dims, { dtype = "float32" }), mean)
  return x:to_host { dtype = dtype }
end

return any
