-- Shapes: lists of dimensions.
local expect = require "tanto.util.expect"

local shape = { MAX_RANK = 32, MAX_SIZE = 0xFFFFFFFF, FULL_TILE = { 32, 32 } }

---@param dims integer[]
---@return string
local function text(dims)
  return #dims == 0 and "scalar" or table.concat(dims, "x")
end
shape.text = text

-- A Lua kernel may copy a shape with its metatable, so these must use no C function of ours.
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
    expect.fail(
      "a tensor can have at most %d elements, but %s has more",
      shape.MAX_SIZE,
      shape.text(dims)
    )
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

---A tile's height and width. Where it is optional, nil stands for 32x32.
---@alias tanto.Tile [integer, integer]

---@param given any
---@param what string
---@return tanto.Tile? # nil for 32x32
function shape.check_tile(given, what)
  if given == nil then
    return nil
  elseif type(given) ~= "table" or expect.class_of(given) or #expect.list(given, what) ~= 2 then
    expect.refuse(given, what, "{ height, width }")
  end
  local height = expect.integer(given[1], "the height of " .. what, 1)
  local width = expect.integer(given[2], "the width of " .. what, 1)
  if height > 32 or height & height - 1 ~= 0 or width ~= 16 and width ~= 32 then
    local rule = "it is 1, 2, 4, 8, 16 or 32 high, and 16 or 32 wide"
    expect.fail("%s cannot be %dx%d: %s", what, height, width, rule)
  end
  return height * width < 1024 and { height, width } or nil
end

---@param tile tanto.Tile?
---@return string
function shape.tile_text(tile)
  return text(tile or shape.FULL_TILE)
end

---A tensor as a stack of matrices.
---@class tanto.Geometry
---@field matrices integer
---@field height integer
---@field width integer
---@field tile_height integer
---@field tile_width integer
---@field tile_size integer
---@field down integer the tiles down one matrix
---@field across integer
---@field tiles integer of all matrices
---@field is_ragged boolean whether its tiles have padding

---@param dims integer[]
---@param tile tanto.Tile?
---@return tanto.Geometry
function shape.geometry(dims, tile)
  local high, wide = tile and tile[1] or 32, tile and tile[2] or 32
  local height, width = dims[#dims - 1] or 1, dims[#dims] or 1
  local matrices = shape.size(dims, 1, #dims - 2)
  local down, across = (height + high - 1) // high, (width + wide - 1) // wide
  return {
    matrices = matrices,
    height = height,
    width = width,
    tile_height = high,
    tile_width = wide,
    tile_size = high * wide,
    down = down,
    across = across,
    tiles = matrices * down * across,
    is_ragged = height % high ~= 0 or width % wide ~= 0,
  }
end

return shape
