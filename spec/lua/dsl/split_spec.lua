local support = require "spec.support"
local tanto = require "tanto"

local fails = support.fails

-- "00-70, 01" is the rectangle from (0,0) to (7,0), and the core (0,1).
local function rectangles(text)
  local ranges = {}
  for x0, y0, x1, y1 in text:gmatch "(%d)(%d)%-?(%d?)(%d?)" do
    ranges[#ranges + 1] = { tonumber(x0), tonumber(y0), tonumber(x1), tonumber(y1) }
  end
  return tanto.cores(ranges)
end

local function same_cores(text, found)
  assert(rectangles(text) == found, ("expected %s, but got %s"):format(text, found))
end

local function covers_in_order(split, units)
  local next_unit = 0
  for i, share in ipairs(split.shares) do
    assert.same({ i - 1, next_unit }, { share.index, share.first })
    assert(share.count > 0 and split.all:contains(share.x, share.y))
    next_unit = next_unit + share.count
  end
  assert.same({ units, #split.shares, #split.shares }, { next_unit, split.cores, #split.all })
end

-- A grid and a count, and then the sizes and the two sets of cores that tt-metal gives for them:
-- first by split_blocks_for_tilize, and then by split_work_to_cores.
-- stylua: ignore
local CASES = {
  { "8x8", 0, { 0, 0, 0 }, "", "", { 0, 0, 0 }, "", "" },
  { "8x8", 1, { 1, 1, 0 }, "00", "", { 1, 1, 0 }, "00", "" },
  { "8x8", 10, { 10, 1, 0 }, "00-70, 01-11", "", { 10, 1, 0 }, "00-07, 10-11", "" },
  { "8x8", 64, { 64, 1, 0 }, "00-77", "", { 64, 1, 0 }, "00-77", "" },
  { "8x8", 65, { 33, 2, 1 }, "00-73", "04", { 64, 2, 1 }, "00", "01-07, 10-77" },
  { "8x8", 100, { 50, 2, 0 }, "00-75, 06-16", "", { 64, 2, 1 }, "00-37, 40-43", "44-47, 50-77" },
  { "8x8", 127, { 64, 2, 1 }, "00-76, 07-67", "77", { 64, 2, 1 }, "00-67, 70-76", "77" },
  { "8x8", 129, { 43, 3, 0 }, "00-74, 05-25", "", { 64, 3, 2 }, "00", "01-07, 10-77" },
  { "8x8", 1000, { 63, 16, 8 }, "00-76, 07-57", "67", { 64, 16, 15 }, "00-47", "50-77" },
  { "3x1", 8, { 3, 3, 2 }, "00-10", "20", { 3, 3, 2 }, "00-10", "20" },
}

describe("split_blocks", function()
  it("agrees with tt-metal", function()
    for _, case in ipairs(CASES) do
      local split = tanto.split_blocks(case[1], case[2])
      assert.same(case[3], { split.cores, split.per_core, split.per_cliff })
      same_cores(case[4], split.full)
      same_cores(case[5], split.cliff)
      assert(split.all == split.full + split.cliff)
      covers_in_order(split, case[2])
    end
  end)

  it("prints as a picture", function()
    assert.equal("1 block on 1 of 1 core, 1 each\n 1", tostring(tanto.split_blocks("1x1", 1)))
    local picture = "7 blocks on 4 of 6 cores, 2 each, but 1 on the cliff core (*)\n"
    assert.equal(picture .. " 2  2  2\n 1* .  .", tostring(tanto.split_blocks("3x2", 7)))
  end)
end)

describe("split_work", function()
  it("agrees with tt-metal", function()
    for _, case in ipairs(CASES) do
      local split = tanto.split_work(case[1], case[2])
      assert.same(case[6], { split.cores, split.per_core_1, split.per_core_2 })
      same_cores(case[7], split.group_1)
      same_cores(case[8], split.group_2)
      covers_in_order(split, case[2])
    end
  end)

  it("can go row by row", function()
    same_cores("00-70, 01-11", tanto.split_work("8x8", 74, { row_wise = true }).group_1)
    same_cores("00-07, 10-11", tanto.split_work("8x8", 74).group_1)
  end)
end)

describe("split_blocks_2d", function()
  it("agrees with tt-metal", function()
    for _, case in ipairs {
      { "8x8", 0, 0, { 1, 0, 0, 0, 0, 0 } },
      { "8x8", 1, 1, { 1, 1, 1, 0, 0, 0 } },
      { "8x8", 5, 2, { 1, 10, 10, 0, 0, 0 } },
      { "8x8", 9, 7, { 1, 63, 63, 0, 0, 0 } },
      { "8x8", 8, 8, { 2, 16, 16, 0, 0, 0 } },
      { "8x8", 13, 5, { 2, 21, 12, 2, 6, 1 } },
      { "8x8", 10, 10, { 2, 25, 25, 0, 0, 0 } },
      { "8x8", 127, 1, { 3, 43, 0, 0, 42, 1 } },
      { "8x8", 40, 25, { 5, 40, 40, 0, 0, 0 } },
      { "3x1", 4, 2, { 2, 2, 2, 0, 0, 0 } },
    } do
      local s = tanto.split_blocks_2d(case[1], case[2], case[3])
      assert.same(case[4], { s.side, s.cores, #s.full, #s.cliff_row, #s.cliff_col, #s.corner })
    end
  end)

  it("gives each tile to one core, on any grid", function()
    math.randomseed(4)
    for _ = 1, 150 do
      local grid = ("%dx%d"):format(math.random(8), math.random(3))
      local width, height, seen, count = math.random(0, 30), math.random(0, 30), {}, 0
      for _, s in ipairs(tanto.split_blocks_2d(grid, width, height).shares) do
        assert(s.first == s.first_row * width + s.first_column)
        assert(s.first_row + s.row_count <= height and s.first_column + s.column_count <= width)
        for i = 0, s.count - 1 do
          local tile = s.first + i // s.column_count * width + i % s.column_count
          assert(not seen[tile])
          seen[tile], count = true, count + 1
        end
      end
      assert.equal(width * height, count)
    end
  end)
end)

describe("a split", function()
  it("needs cores and a whole number", function()
    fails("bad_argument", function()
      tanto.split_work("", 1)
    end, "empty grid")
    fails("bad_argument", function()
      tanto.split_blocks("8x8", 1.5)
    end, "whole number")
    fails("bad_argument", function()
      tanto.split_blocks_2d("8x8", 1 << 31, 1 << 31)
    end, "number of tiles")
  end)
end)

describe("a split over several ranges", function()
  local function order(split)
    local places = {}
    for i, share in ipairs(split.shares) do
      places[i] = share.x .. share.y
    end
    return table.concat(places, " ")
  end

  it("fills one before the next", function()
    local grid = "4-5,0-1; 0-1,0-1"
    assert.equal("40 41 50 51 00", order(tanto.split_work(grid, 5)))
    assert.equal("40 50 41 51 00", order(tanto.split_work(grid, 5, { row_wise = true })))
    assert.equal("40 50 41 51 00", order(tanto.split_blocks_2d(grid, 5, 1)))
    local blocks = tanto.split_blocks(grid, 9)
    assert.same(
      { "40 50 41 51 00", "4-5,0-1", "0,0" },
      { order(blocks), blocks.full.text, blocks.cliff.text }
    )
  end)
end)

describe("shards", function()
  local function sharded(layout, strategy, grid, orientation)
    local shard = { strategy = strategy, grid = grid, orientation = orientation }
    return tanto.rand({ 2, 70, 130 }):to(tanto.default_device(), { layout = layout, shard = shard })
  end

  it("without a shape are the smallest that cover the tensor", function()
    -- In tiles it is 192x160, and in rows 140x130.
    for _, case in ipairs {
      { { 64, 160 }, "tile", "height", "4x1" },
      { { 192, 96 }, "tile", "width", "2x1" },
      { { 96, 64 }, "tile", "block", "3x2" },
      { { 64, 96 }, "tile", "block", "3x2", "col_major" },
      { { 35, 130 }, "row_major", "height", "4x1" },
      { { 70, 44 }, "row_major", "block", "3x2" },
    } do
      assert.same(case[1], sharded(table.unpack(case, 2)):placement().shard.shape)
    end
  end)

  it("give a split with the fields of a 2D one", function()
    local split = tanto.split_shards(sharded("tile", "block", "3x2", "col_major"))
    assert.same({
      x = 2,
      y = 1,
      index = 5,
      first = 23,
      count = 4,
      first_row = 4,
      row_count = 2,
      first_column = 3,
      column_count = 2,
    }, split.shares[6])
    assert.equal("0-2,1", split.cliff_row.text)
    for field in pairs(tanto.split_blocks_2d("2x2", 5, 3)) do
      assert.is_not_nil(split[field], field)
    end
  end)

  it("give none if there are none, or if they cut through tiles", function()
    fails("bad_argument", function()
      tanto.split_shards(tanto.ones { 32, 32 })
    end, "needs a sharded tensor, but this one is on the host")
    fails("bad_argument", function()
      tanto.split_shards(sharded("row_major", "height", "4x1"))
    end, "shards of 35x130", "not whole tiles")
  end)
end)
