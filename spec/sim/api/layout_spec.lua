-- A round trip hides a wrong layout, so each direction is checked against the face formula.
local support = require "spec.support"
local tanto = require "tanto"

local TILES = 11

local function tiles_by_formula(rows, size)
  local elements = {}
  for r = 0, 31 do
    for column = 0, TILES * 32 - 1 do
      local c, from = column % 32, (r * TILES * 32 + column) * size
      local to = column // 32 * 1024 + 512 * (r // 16) + 256 * (c // 16) + 16 * (r % 16) + c % 16
      elements[to + 1] = rows:sub(from + 1, from + size)
    end
  end
  return table.concat(elements)
end

local function on_device(call, format, bytes)
  local rig, count = support.rig(), TILES * 1024
  local src, dst = rig.pipe("input", format, TILES, TILES), rig.pipe("output", format, TILES, TILES)
  local out, defines =
    rig.global(format, count), { T = format, N = count, TILES = TILES, CALL = call }
  rig.kernel(
    "reader",
    [[
    void kernel(global<T> x, pipe<T> p) { p.reserve_back(); p.read(0, x, 0, N); read_barrier(); p.push_back(); }
  ]],
    { rig.global(format, count, bytes), src },
    nil,
    defines
  )
  rig.kernel(
    "math",
    [[
    void kernel(pipe<T> a, pipe<T> b) { a.wait_front(); b.reserve_back(); CALL(a, TILES, b); b.push_back(); a.pop_front(); }
  ]],
    { src, dst },
    nil,
    defines
  )
  rig.kernel(
    "writer",
    [[
    void kernel(global<T> y, pipe<T> p) { p.wait_front(); p.write(0, y, 0, N); write_barrier(); p.pop_front(); }
  ]],
    { out, dst },
    nil,
    defines
  )
  rig.run()
  return rig.queue:enqueue_read(out)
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
