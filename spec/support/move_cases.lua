-- Random cases for the ops that only move elements, as op_cases.lua has them.
local any = require "spec.support.any"
local tanto = require "tanto"

local random = math.random
local cases = {}

-- Often with a few short dimensions, as images and their weights have.
local function any_shape(least_rank)
  local dims = any.shape(least_rank)
  for i = math.max(1, #dims - 1), #dims do
    dims[i] = random(4) == 1 and random(9) or dims[i]
  end
  return dims
end

local function noise(dims, dtype)
  return any.placed(any.noise(dims, dtype or any.format()))
end

local function either_way(index, size)
  return index >= 1 and index <= size and random(2) == 1 and index - size - 1 or index
end

local function slice()
  local dims = any_shape(1)
  local x, dim = noise(dims), random(#dims)
  local size = dims[dim]
  local first = random(math.max(size, 1))
  local last = random(first - 1, size)
  dims[dim] = last - first + 1
  return "slice",
    { x, either_way(dim, #dims), either_way(first, size), either_way(last, size) },
    dims
end

local function concat()
  local dims, dtype, list, length = any_shape(1), any.format(), {}, 0
  local dim = random(#dims)
  for i = 1, random(3) do
    dims[dim] = dim < #dims - 1 and random(0, 3) or random(2) == 1 and any.side() or random(5)
    local is_mixed = dtype:find "float" and random(6) == 1
    list[i] = dtype:find "float"
        and any.placed(any.shifted(dims, is_mixed and any.float() or dtype))
      or noise(dims, dtype)
    length = length + dims[dim]
  end
  dims[dim] = length
  return "concat", { list }, dims, { dim = either_way(dim, #dims) }
end

local function pad()
  local dims, widths = any_shape(0), {}
  local x = noise(dims)
  for i = 1, #dims do
    local most = i < #dims - 1 and 1 or any.of { 0, 3, 40 }
    widths[i] = { random(0, most), random(0, most) }
    dims[i] = widths[i][1] + dims[i] + widths[i][2]
  end
  return "pad",
    { x, widths },
    dims,
    { value = any.of { 0, 7, x:dtype():find "float" and -math.huge or 127 } }
end

local function permute()
  local dims, order, result = any_shape(0), {}, {}
  for i = 1, #dims do
    table.insert(order, random(i), i)
  end
  for i, dim in ipairs(order) do
    result[i], order[i] = dims[dim], either_way(dim, #dims)
  end
  return "permute", { noise(dims), order }, result
end

local function reshape()
  local x, dims = noise(any_shape(0)), {}
  local left = x:size()
  for i = 1, random(0, 3) do
    dims[i] = random(i == 1 and 4 or 70)
    while left % dims[i] ~= 0 do
      dims[i] = dims[i] - 1
    end
    left = left // dims[i]
  end
  dims[#dims + 1] = left
  local given = { table.unpack(dims) }
  given[#given] = random(2) == 1 and -1 or left
  return "reshape", { x, given }, dims
end

local function broadcast_to()
  local dims = any_shape(0)
  return "broadcast_to", { noise(any.stretchable(dims, 0)), { table.unpack(dims) } }, dims
end

local function embedding()
  local count, width = any.of { 1, 7, 100, 250 }, random(8) == 1 and 700 or any.side()
  local dims = any.of { {}, { 1 }, { 5 }, { 0 }, { 3, 4 }, { 300 }, { 2, 33 } }
  local ids = tanto
    .zeros(dims, { dtype = any.of { "uint32", "int32", "uint8", "bfloat16" } })
    :map(function()
      return random(0, count - 1)
    end)
  dims[#dims + 1] = width
  return "embedding", { any.placed(ids), noise { count, width } }, dims
end

for kind, makers in pairs {
  part = { slice, concat, pad },
  order = { permute, permute, reshape },
  repeating = { broadcast_to, embedding },
} do
  cases[kind] = function()
    local name, inputs, dims, own = any.of(makers)()
    local fits_l1 = tanto.zeros(dims):size() < 30000
      and (dims[#dims] or 1) * (dims[#dims - 1] or 1) > 0
    local options = any.options(fits_l1 and dims or nil, any.layout())
    options.memory = fits_l1 and options.memory or nil
    for key, value in pairs(own or {}) do
      options[key] = value
    end
    return name, inputs, options
  end
end

return cases
