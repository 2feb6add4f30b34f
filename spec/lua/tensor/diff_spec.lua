local support = require "spec.support"
local tanto = require "tanto"

local device = tanto.default_device()

local function spoilt(x, ...)
  local copy = x:to_host()
  for i, at in ipairs { ... } do
    at[#at + 1] = 1 + i
    copy:set(table.unpack(at))
  end
  return copy
end

describe("diff", function()
  it("counts the wrong elements, finds the worst, and draws their tiles", function()
    local x = tanto.ones { 2, 40, 70 }
    local diff = spoilt(x, { 1, 1, 33 }, { 2, 40, 70 }, { 2, 33, 65 }):diff(x)
    assert.same({ 3, 3, { 2, 33, 65 }, { 1, 11 } }, { diff.count, diff.worst, diff.at, diff.tiles })
    assert.matches(
      "tiles 1, 11 of 12\n.*\n   0  %. # %.\n   3  %. %. %.\n\n   6  %. %. %.\n   9  %. %. #$",
      tostring(diff)
    )
    assert.equal(1, spoilt(x, { 1, 1, 1 }, { 1, 1, 2 }):diff(x, { atol = 1.5 }).count)
    assert.same({ 0, 0, {} }, { x:diff(x).count, x:diff(x).worst, x:diff(x).tiles })
    assert.equal(math.huge, tanto.full({ 1 }, 0 / 0):diff(tanto.ones { 1 }).worst)
  end)

  it("draws a large tensor small", function()
    local x = tanto.ones({ 4096, 4096 }, { dtype = "uint8" })
    local text = tostring(tanto.zeros({ 4096, 4096 }, { dtype = "uint8" }):diff(x))
    assert.matches("Each mark is 2x6 tiles", text)
    assert(#text < 3000)
  end)

  it("names the core that wrote a tile, while it knows", function()
    local x = tanto.ones({ 64, 96 }):to(device, { layout = "tile" })
    local y, wrong = tanto.empty_like(x), spoilt(x, { 33, 33 })
    tanto.launch { split = tanto.split_blocks("3x1", 6), pipes = { p = { from = x, to = y } } }
    assert.same({ [4] = { x = 2, y = 0 } }, y:diff(wrong).cores)
    assert.matches("\ncore %(2,0%): tile 4 of the other tensor$", tostring(wrong:diff(y)))
    tanto.launch { split = tanto.split_blocks_2d("4x2", 3, 2), pipes = { p = { from = x, to = y } } }
    assert.same({ [4] = { x = 0, y = 1 } }, y:diff(wrong).cores)
    tanto.launch { args = { y = y }, writer = function() end }
    assert.same({}, y:diff(wrong).cores)
  end)

  it("names the core whose shard has a tile", function()
    for _, layout in ipairs { "tile", "row_major" } do
      local shard = { strategy = "block", grid = "3x2" }
      local x = tanto.ones({ 64, 96 }):to(device, { layout = layout, shard = shard })
      assert.same({ [5] = { x = 2, y = 1 } }, x:diff(spoilt(x, { 64, 65 })).cores)
    end
  end)

  it("says when rows were taken for tiles, or tiles for rows", function()
    local host = tanto.rand { 64, 64 }
    for from, to in pairs { tile = "row_major", row_major = "tile" } do
      local x, y = host:to(device, { layout = from }), host:to(device, { layout = to })
      tanto.launch { pipes = { p = { from = x, to = y } } }
      assert.matches("The values are right", select(2, y:allclose(x)))
      assert(y:device() == device and host:device() == nil)
    end
    assert.no_matches("are right", select(2, host:allclose(tanto.rand { 64, 64 })))
  end)

  it("refuses another shape", function()
    support.fails("bad_argument", function()
      tanto.ones({ 2 }):diff(tanto.ones { 3 })
    end, "the shapes differ: 2 and 3")
  end)
end)

describe("equal", function()
  it("gives the reason and the first place", function()
    local x = tanto.ones { 100, 70 }
    assert.same({ true }, { x:equal(x) })
    assert.same({ false, "the shapes differ: 100x70 and 3" }, { x:equal(tanto.ones { 3 }) })
    assert.same(
      { false, "the dtypes differ: bfloat16 and float32" },
      { x:equal(x:to_host { dtype = "float32" }) }
    )
    assert.same(
      { false, "the elements differ, first at (90, 2): 1 against 3" },
      { x:equal(spoilt(x, { 95, 1 }, { 90, 2 })) }
    )
    assert.matches(
      "in their bits alone",
      select(2, tanto.zeros({ 1 }):equal(tanto.full({ 1 }, -0.0)))
    )
  end)
end)
