-- A round trip hides a wrong layout, so each direction is checked against the face formula.
local compute = require "spec.support.compute"
local support = require "spec.support"
local tanto = require "tanto"

local TILES = 11

local function tiles_by_formula(rows, size)
  local elements = {}
  for r = 0, 31 do
    for column = 0, TILES * 32 - 1 do
      local from = (r * TILES * 32 + column) * size
      local to = column // 32 * 1024 + compute.offset(r, column % 32)
      elements[to + 1] = rows:sub(from + 1, from + size)
    end
  end
  return table.concat(elements)
end

local function on_device(call, format, bytes)
  local body = ("%s(a, %d, out);"):format(call, TILES)
  return (compute.run { format = format, a = bytes, count = TILES, tanto = body })
end

describe("the tile layout", function()
  for _, format in ipairs(support.plain_formats) do
    it("of " .. format .. " is in face order", function()
      local x = tanto.rand({ 32, TILES * 32 }, { dtype = format, seed = 3 })
      local rows = x:to_bytes()
      local tiles = tiles_by_formula(rows, #rows // (TILES * 1024))
      assert(tiles == on_device("tilize_block", format, rows), "tilize_block")
      assert(rows == on_device("untilize_block", format, tiles), "untilize_block")
      assert(tiles == x:to(tanto.default_device(), { layout = "tile" }):raw_bytes(), "to")
    end)
  end
end)
