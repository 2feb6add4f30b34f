-- Ways to share work among cores. Equal requests give the same split, which never changes.
local cores = require "tanto.util.cores"
local expect = require "tanto.util.expect"
local memo = require "tanto.util.memo"
local placement = require "tanto.tensor.placement"
local tensor = require "tanto.tensor"

local split = {}

---One core's part of a split.
---@class tanto.Share
---@field x integer The core's logical x.
---@field y integer The core's logical y.
---@field index integer The core's position among those with work, from 0.
---@field first integer The core's first unit of work, from 0.
---@field count integer The number of units that the core has.
---@field first_row integer? In a 2D split, the first row of tiles that the core has.
---@field row_count integer? In a 2D split, the number of rows of tiles.
---@field first_column integer? In a 2D split, the first column of tiles.
---@field column_count integer? In a 2D split, the number of columns of tiles.

-- Internal fields: `grid` is the cores that were offered, and `title` is the picture's first line.
-- With `counts_tiles`, a unit is one tile, whatever a pipe's frame is.

---A division of work among cores. It prints as a picture of the grid.
---@class tanto.Split
---@field grid tanto.Cores
---@field all tanto.Cores The set of the cores that get work.
---@field shares tanto.Share[] One share for each core that gets work.
---@field cores integer The number of cores that get work.
---@field per_core integer The largest number of units that a core has.
---@field counts_tiles boolean?
---@field title string
---@field [string] any
local Split = { __name = "tanto.Split" }

---A picture of the grid with each core's count. Those with less than the most are starred.
function Split:__tostring()
  local texts, cell = {}, 1
  for _, share in ipairs(self.shares) do
    local amount = share.row_count and share.column_count .. "x" .. share.row_count
      or tostring(share.count)
    texts[share.y << 8 | share.x] = amount .. (share.count < self.per_core and "*" or " ")
    cell = math.max(cell, #amount)
  end
  local lines = { self.title }
  for _, core in ipairs(self.grid.list) do
    for y = #lines - 1, core.y do
      lines[y + 2] = ""
    end
    local line, text = lines[core.y + 2], texts[core.y << 8 | core.x] or ". "
    lines[core.y + 2] = line .. (" "):rep((core.x + 1) * (cell + 2) - #line - #text) .. text
  end
  return (table.concat(lines, "\n"):gsub(" +%f[\n\0]", ""))
end

local known = memo.new(64)

local function ceil_div(a, b)
  return (a + b - 1) // b
end

local function counted(count, noun)
  return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

local function heading(work, used, grid)
  return ("%s on %d of %s"):format(work, used, counted(#grid, "core"))
end

---@param divide fun(grid: tanto.Cores, units: integer, detail: any): table
---@param name string
---@param grid any
---@param units integer
---@param detail any
---@return tanto.Split
local function make(divide, name, grid, units, detail)
  grid = cores.of(grid)
  local key = ("%s %d %s %s"):format(name, units, detail, grid.text)
  local found = known:get(key)
  if found then
    return found
  elseif #grid == 0 and units > 0 then
    expect.fail("%d blocks cannot be split over an empty grid", units)
  end
  local made = divide(grid, units, detail)
  made.grid, made.all, made.cores = grid, cores.from_list(made.shares), #made.shares
  return known:put(key, setmetatable(made, Split))
end

---@param shares tanto.Share[]
---@param list { x: integer, y: integer }[] the cores, in the order that they get work
---@return tanto.Share
local function add_share(shares, list, first, count)
  local core = list[#shares + 1]
  shares[#shares + 1] = { x = core.x, y = core.y, index = #shares, first = first, count = count }
  return shares[#shares]
end

---As upstream's splits do, this fills one range before the next.
---@param grid tanto.Cores
---@param by_columns boolean?
---@return { x: integer, y: integer }[]
local function in_order(grid, by_columns)
  local list = {}
  for _, range in ipairs(grid.ranges) do
    local width, height = range[3] - range[1] + 1, range[4] - range[2] + 1
    for i = 0, width * height - 1 do
      list[#list + 1] = by_columns and { x = range[1] + i // height, y = range[2] + i % height }
        or { x = range[1] + i % width, y = range[2] + i // width }
    end
  end
  return list
end

---@return tanto.Cores
local function cores_between(shares, first, last)
  return cores.from_list(table.move(shares, first, last, 1, {}))
end

local function divide_blocks(grid, blocks)
  local list = in_order(grid)
  local shares, per_core = {}, blocks > 0 and ceil_div(blocks, #grid) or 0
  for first = 0, blocks - 1, math.max(per_core, 1) do
    add_share(shares, list, first, math.min(per_core, blocks - first))
  end
  local full = blocks // math.max(per_core, 1)
  local per_cliff = blocks - full * per_core
  return {
    title = ("%s, %d each"):format(heading(counted(blocks, "block"), #shares, grid), per_core)
      .. (per_cliff > 0 and (", but %d on the cliff core (*)"):format(per_cliff) or ""),
    shares = shares,
    per_core = per_core,
    per_cliff = per_cliff,
    full = cores_between(shares, 1, full),
    cliff = cores_between(shares, full + 1, #shares),
  }
end

---Splits units of work into equal runs, and gives what is left to a last core, the cliff core.
---It takes the cores row by row. The split also has `per_cliff`, and the sets `full` and `cliff`.
---@param grid any the cores that may get work, such as "8x8"
---@param blocks integer the number of units
---@return tanto.Split
function split.blocks(grid, blocks, ...)
  expect.no_options("split_blocks", ...)
  return make(divide_blocks, "blocks", grid, expect.integer(blocks, "the number of blocks", 0))
end

local function divide_work(grid, units, row_wise)
  local list = in_order(grid, not row_wise)
  local shares, used, first = {}, math.min(units, #grid), 0
  local most = used > 0 and ceil_div(units, used) or 0
  local larger = units - (most - 1) * used
  for i = 1, used do
    first = first + add_share(shares, list, first, i <= larger and most or most - 1).count
  end
  return {
    title = ("%s, %d each"):format(heading(counted(units, "unit"), used, grid), most)
      .. (larger < used and (", but %d on %d of them (*)"):format(most - 1, used - larger) or ""),
    shares = shares,
    per_core = most,
    per_core_1 = most,
    per_core_2 = larger < used and most - 1 or 0,
    group_1 = cores_between(shares, 1, larger),
    group_2 = cores_between(shares, larger + 1, used),
  }
end

---Splits units of work over as many cores as possible, in two groups whose shares differ by one.
---The split also has the sets `group_1` and `group_2`, and their counts `per_core_1` and
---`per_core_2`.
---@param grid any the cores that may get work, such as "8x8"
---@param units integer the number of units
---@param options { row_wise: boolean? }? with `row_wise`, it takes the cores by rows, not columns
---@return tanto.Split
function split.work(grid, units, options)
  options = expect.options(options, "the options", { "row_wise" })
  local row_wise = options.row_wise ~= nil and expect.boolean(options.row_wise, "row_wise")
  return make(divide_work, "work", grid, expect.integer(units, "the number of units", 0), row_wise)
end

---The least side that makes fewer squares than there are cores. One core gets one square.
local function square_side(width, height, count)
  local low, high = 1, math.max(width, height, 1)
  while low < high do
    local side = (low + high) // 2
    if ceil_div(width, side) * ceil_div(height, side) < count then
      high = side
    else
      low = side + 1
    end
  end
  return low
end

---Cuts a matrix of tiles into rectangles of `across` by `down`, for the cores of the list in turn.
local function divide_matrix(grid, list, width, height, across, down)
  local shares, groups = {}, { {}, {}, {}, {} }
  for top = 0, height - 1, down do
    for left = 0, width - 1, across do
      local rows, columns = math.min(down, height - top), math.min(across, width - left)
      local share = add_share(shares, list, top * width + left, rows * columns)
      share.first_row, share.row_count = top, rows
      share.first_column, share.column_count = left, columns
      table.insert(groups[1 + (columns < across and 1 or 0) + (rows < down and 2 or 0)], share)
    end
  end
  return {
    title = heading(("%dx%d tiles"):format(width, height), #shares, grid),
    shares = shares,
    per_core = shares[1] and shares[1].count or 0,
    side = math.max(across, down),
    cliff_width = width % across,
    cliff_height = height % down,
    full = cores.from_list(groups[1]),
    cliff_row = cores.from_list(groups[2]),
    cliff_col = cores.from_list(groups[3]),
    corner = cores.from_list(groups[4]),
  }
end

local function divide_squares(grid, tiles, width)
  local height = tiles > 0 and tiles // width or 0
  local side = tiles > 0 and square_side(width, height, #grid) or 1
  local made = divide_matrix(grid, in_order(grid), width, height, side, side)
  made.title = ("%s, in squares of %dx%d"):format(made.title, side, side)
  return made
end

---Cuts a matrix of tiles into squares, one for each core, with smaller ones along two edges.
---The split also has `side`, `cliff_width`, `cliff_height`, and the sets `full`, `cliff_row` (the
---right edge), `cliff_col` (the bottom edge) and `corner`.
---@param grid any the cores that may get work, such as "8x8"
---@param width integer in tiles
---@param height integer in tiles
---@return tanto.Split
function split.blocks_2d(grid, width, height, ...)
  expect.no_options("split_blocks_2d", ...)
  width, height = expect.integer(width, "the width", 0), expect.integer(height, "the height", 0)
  expect.integer(1.0 * width * height, "the number of tiles", 0)
  return make(divide_squares, "squares", grid, width * height, width)
end

---Gives each core the tiles of its own shard of a tensor. The fields are those of a 2D split.
---@param x tanto.Tensor sharded in L1, in whole tiles
---@return tanto.Split
function split.shards(x, ...)
  expect.no_options("split_shards", ...)
  local where = tensor.check(x, "the tensor").place and placement.text(x.place) or "on the host"
  local parts = tensor.shards(x)
    or expect.fail(
      "split_shards needs a sharded tensor%s, but this one is %s",
      x.place and x.place.shard and " in L1" or "",
      where
    )
  local g, size = tensor.geometry(x), x.place.shard.shape
  local height, width = placement.extent(x.dims, x.place)
  local bands = g.matrices * g.down
  local is_whole = size[1] >= height
    or size[1] % g.tile_height == 0 and (g.matrices == 1 or height == g.tile_height * bands)
  if not is_whole or size[2] < width and size[2] % g.tile_width ~= 0 then
    expect.fail("the shards of %s, %s, are not whole tiles", tensor.text(x), where)
  end
  return make(function(grid)
    local down = size[1] >= height and math.max(bands, 1) or size[1] // g.tile_height
    local across = ceil_div(size[2], g.tile_width)
    local made = divide_matrix(grid, parts, g.across, bands, across, down)
    made.title = ("%s, in shards of %dx%d"):format(made.title, across, down)
    made.counts_tiles = true
    return made
  end, "shards", x.place.shard.grid, g.tiles, ("%dx%d %s"):format(height, width, where))
end

local number_type = math.type

---This runs for each core of each launch, so it does not copy a share that is already complete.
---@param given any
---@param index integer
---@return tanto.Share
local function read_share(given, index)
  local x, y = (type(given) == "table" and given or expect.table(given, "a share")).x, given.y
  if given.count ~= nil and not number_type(given.count) then
    expect.refuse(given.count, "a share's count", "a number")
  elseif number_type(x) ~= "integer" or number_type(y) ~= "integer" or (x | y) >> 6 ~= 0 then
    x, y = expect.integer(x, "a share's x", 0, 63), expect.integer(y, "a share's y", 0, 63)
  elseif given.index == index then
    return given
  end
  local share = {}
  for name, value in pairs(given) do
    share[name] = value
  end
  share.x, share.y, share.index = x, y, index
  return share
end

---A split of the user's own.
---@param list any tables with `x`, `y` and any numbers
---@return tanto.Split
function split.of(list)
  if getmetatable(list) == Split then
    return list
  elseif type(list) ~= "table" or expect.class_of(list) or next(list) and not list[1] then
    expect.refuse(list, "the split", "made by tanto.split_blocks or the like, or a list of shares")
  end
  local shares, per_core = {}, 0
  for i = 1, expect.integer(#list, "the number of shares", 0, 1 << 12) do
    local share = read_share(list[i], i - 1)
    local count = share.count or 0
    shares[i], per_core = share, count > per_core and count or per_core
  end
  local all = cores.from_list(shares)
  local made =
    { grid = all, all = all, shares = shares, cores = #shares, per_core = per_core, title = "" }
  return setmetatable(made, Split)
end

return split
