-- Where two tensors differ, in words and as a picture of their tiles.
local core = require "tanto.core"
local cores = require "tanto.util.cores"
local dtypes = require "tanto.tensor.dtypes"
local shape = require "tanto.tensor.shape"
local tensor = require "tanto.tensor"

local TILES_NAMED, CORES_NAMED, ROWS_DRAWN, COLUMNS_DRAWN = 8, 8, 24, 64

local storage = core.storage
local diff = {}

---Where two tensors differ. It prints as a picture of the wrong tiles.
---@class tanto.Diff
---@field count integer How many elements differ.
---@field worst number By how much the worst differs, or 0. It is infinite where one side is not finite.
---@field at integer[]? The worst one's indices, from 1.
---@field tiles integer[] The indices of the tiles that hold them, from 0, in stored order.
---@field cores table<integer, { x: integer, y: integer }> The core of each such tile, where that is known.
---@field summary string
---@field whose string
---@field geometry tanto.Geometry
local Diff = { __name = "tanto.Diff" }

---@param tiles integer[]
---@return string # such as "tiles 0, 3 and 12 more"
local function named(tiles)
  local list = table.concat(tiles, ", ", 1, math.min(#tiles, TILES_NAMED))
  local rest = #tiles > TILES_NAMED and (" and %d more"):format(#tiles - TILES_NAMED) or ""
  return (#tiles == 1 and "tile " or "tiles ") .. list .. rest
end

---@param t tanto.Tensor
---@param tile tanto.Tile? what the tiles are counted in
---@return tanto.WriterFinder? # the core that wrote a tile, or else the one whose shard has it
local function core_finder(t, tile)
  local parts, g = not t.find_writer and tensor.shards(t), tensor.geometry(t)
  if shape.tile_text(tile) ~= shape.tile_text(t.place and t.place.tile) then
    return nil
  elseif not parts then
    return t.find_writer
  end
  local size = t.place.shard.shape
  local is_tiled = t.place.layout == "tile"
  local across = ((is_tiled and g.tile_width * g.across or g.width) + size[2] - 1) // size[2]
  return function(index, offset)
    local row = is_tiled and index // g.across * g.tile_height or offset // g.width
    return parts[row // size[1] * across + offset % g.width // size[2] + 1]
  end
end

---@param a tanto.Tensor
---@param b tanto.Tensor of the same shape
---@param rtol number
---@param atol number
---@return tanto.Diff
function diff.of(a, b, rtol, atol)
  local left, left_type = tensor.content(a), dtypes.of[a.format].type
  local right, right_type = tensor.content(b), dtypes.of[b.format].type
  local own_tile = (a.place or b.place or {}).tile
  local g, firsts = shape.geometry(a.dims, own_tile), {}
  local count, worst = storage.differences(
    left,
    left_type,
    right,
    right_type,
    rtol,
    atol,
    firsts,
    g.height,
    g.width,
    own_tile
  )
  local self =
    setmetatable({ count = count, worst = 0, tiles = {}, cores = {}, geometry = g }, Diff)
  if count == 0 then
    self.summary = ("none of %d elements differ"):format(a:size())
    return self
  end
  local own_finder = core_finder(a, own_tile)
  local find_core = own_finder or core_finder(b, own_tile)
  self.whose = own_finder and "" or " of the other tensor"
  for tile, offset in pairs(firsts) do
    local at = find_core and find_core(tile, offset)
    self.tiles[#self.tiles + 1], self.cores[tile] = tile, at and { x = at.x, y = at.y }
  end
  table.sort(self.tiles)
  local x, y = storage.get(left, left_type, worst), storage.get(right, right_type, worst)
  local off = math.abs(x - y)
  self.worst, self.at = off == off and off or math.huge, shape.indices(a.dims, worst)
  local text = "%d of %d elements differ; the worst, at %s, is %.10g against %.10g: off by %.3g, "
    .. "where %.3g is allowed. They are in %s of %d"
  local position, allowed = shape.position(a.dims, worst), atol + rtol * math.abs(y)
  self.summary =
    text:format(count, a:size(), position, x, y, off, allowed, named(self.tiles), g.tiles)
  local function is_tilized(found, found_type, rows, format)
    local tiles = storage.to_tiles(rows, g, format.bytes)
    return storage.differences(found, found_type, tiles, format.type, rtol, atol) == 0
  end
  -- A few wrong elements have another cause, which is not worth two more passes.
  local is_in_other_order = count > a:size() // 4
    and not g.is_ragged
    and (
      is_tilized(left, left_type, right, dtypes.of[b.format])
      or is_tilized(right, right_type, left, dtypes.of[a.format])
    )
  if is_in_other_order then
    self.summary = self.summary
      .. ". The values are right, but one side has them in the order of "
      .. "tiles and the other of rows: look at the tensors' layouts"
  end
  return self
end

---A large tensor is drawn smaller, so that a mark stands for several tiles.
---@param self tanto.Diff
---@param lines string[]
local function draw(self, lines)
  local g, marks = self.geometry, {}
  local bands = g.matrices * g.down
  local down, across = (bands - 1) // ROWS_DRAWN + 1, (g.across - 1) // COLUMNS_DRAWN + 1
  for _, tile in ipairs(self.tiles) do
    marks[tile // g.across // down * COLUMNS_DRAWN + tile % g.across // across] = "#"
  end
  local scale = down * across == 1 and "a tile" or ("%dx%d tiles"):format(across, down)
  lines[#lines + 1] = ("Each mark is %s, # is wrong, and a row starts with its first tile's index:"):format(
    scale
  )
  for row = 0, (bands - 1) // down do
    local cells = {}
    for column = 0, (g.across - 1) // across do
      cells[column + 1] = marks[row * COLUMNS_DRAWN + column] or "."
    end
    local starts_matrix = row > 0 and down == 1 and g.down > 1 and row % g.down == 0
    local label = ("%" .. #tostring(g.tiles) + 2 .. "d  "):format(row * down * g.across)
    lines[#lines + 1] = (starts_matrix and "\n" or "")
      .. label
      .. table.concat(cells, #cells <= 32 and " " or "")
  end
end

---@param self tanto.Diff
---@param lines string[]
local function list_cores(self, lines)
  local order, by_place = {}, {}
  for _, tile in ipairs(self.tiles) do
    local at = self.cores[tile]
    local place = at and at.y << 8 | at.x
    if place and not by_place[place] then
      by_place[place] = { x = at.x, y = at.y }
      order[#order + 1] = by_place[place]
    end
    if place then
      table.insert(by_place[place], tile)
    end
  end
  for i = 1, math.min(#order, CORES_NAMED) do
    lines[#lines + 1] = ("core (%d,%d): %s%s"):format(
      order[i].x,
      order[i].y,
      named(order[i]),
      self.whose
    )
  end
  if #order > CORES_NAMED then
    local rest = cores.from_list(table.move(order, CORES_NAMED + 1, #order, 1, {}))
    lines[#lines + 1] = "the other cores: " .. tostring(rest)
  end
end

function Diff:__tostring()
  local lines = { self.summary }
  if self.count > 0 then
    draw(self, lines)
    list_cores(self, lines)
  end
  return table.concat(lines, "\n")
end

return diff
