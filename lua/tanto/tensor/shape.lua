-- Shapes: lists of dimensions.
local expect = require "tanto.util.expect"

local shape = { MAX_RANK = 32, MAX_SIZE = 0xFFFFFFFF }

---@param dims integer[]
---@return string
local function text(dims)
  return #dims == 0 and "scalar" or table.concat(dims, "x")
end
shape.text = text

-- A Lua kernel may copy a shape with these, so they use nothing else of ours.
local Shape = { __tostring = text }

function Shape.__eq(a, b)
  return getmetatable(a) == getmetatable(b) and text(a) == text(b)
end

function Shape.__concat(a, b)
  return tostring(a) .. tostring(b)
end

---@param dims integer[]
---@return integer[] # a copy for a user
function shape.new(dims)
  return setmetatable({ table.unpack(dims) }, Shape)
end

---@param dims integer[]
---@param first integer?
---@param last integer?
---@return integer # the product of those dimensions, or of all
function shape.size(dims, first, last)
  local size = 1
  for i = first or 1, last or #dims do
    size = size * dims[i]
  end
  return size
end

---@param given any
---@return integer[]
function shape.check(given)
  if type(given) ~= "table" or (getmetatable(given) or Shape) ~= Shape then
    expect.refuse(given, "a shape", "a plain list of dimensions")
  end
  local dims, size = {}, 1.0
  for i = 1, expect.integer(#given, "a tensor's rank", 0, shape.MAX_RANK) do
    dims[i] = expect.integer(given[i], "a dimension", 0)
    size = size * math.max(dims[i], 1)
  end
  expect.list(given, "a shape")
  if size > shape.MAX_SIZE then
    expect.fail("a tensor can have %d elements, but %s has more", shape.MAX_SIZE, shape.text(dims))
  end
  return dims
end

---@param dims integer[]
---@param offset integer in row-major order, from 0
---@return integer[] # its indices, from 1
function shape.indices(dims, offset)
  local indices = {}
  for i = #dims, 1, -1 do
    indices[i], offset = offset % dims[i] + 1, offset // dims[i]
  end
  return indices
end

---@param dims integer[]
---@param offset integer
---@return string
function shape.position(dims, offset)
  return "(" .. table.concat(shape.indices(dims, offset), ", ") .. ")"
end

---A tensor as a stack of matrices.
---@class tanto.Geometry
---@field matrices integer
---@field height integer
---@field width integer
---@field down integer the tiles down one matrix
---@field across integer
---@field tiles integer of all matrices
---@field is_ragged boolean whether its tiles have padding

---@param dims integer[]
---@return tanto.Geometry
function shape.geometry(dims)
  local g = { matrices = shape.size(dims, 1, #dims - 2) }
  g.height, g.width = dims[#dims - 1] or 1, dims[#dims] or 1
  g.down, g.across = (g.height + 31) // 32, (g.width + 31) // 32
  g.tiles = g.matrices * g.down * g.across
  g.is_ragged = (g.height | g.width) % 32 ~= 0
  return g
end

return shape
