local support = require "spec.support"
local tanto = require "tanto"

local fails = support.fails
local F32, I32 = { dtype = "float32" }, { dtype = "int32" }

local function ramp(height, width, dtype)
  return tanto.arange(height * width, { dtype = dtype or "uint32" }):reshape { height, width }
end

describe("making a tensor", function()
  it("takes nested lists, a number, or an empty list", function()
    local x = tanto.tensor({ { 1, 2, 3 }, { 4, 5, -6 } }, I32)
    assert.same({ 2, 3 }, x:shape())
    assert.equal(string.pack("<i4i4i4i4i4i4", 1, 2, 3, 4, 5, -6), x:to_bytes())
    assert.same({ { 1, 2, 3 }, { 4, 5, -6 } }, x:totable())
    assert.same({ {}, 2.5 }, { tanto.tensor(2.5):shape(), tanto.tensor(2.5):get() })
    assert.same({ 2, 0 }, tanto.tensor({ {}, {} }):shape())
  end)

  it("rounds to bfloat16 by nearest even", function()
    local x = tanto.tensor { 1 + 2 ^ -8, 1 + 3 * 2 ^ -8, -0.0, 1 + 2 ^ -8 + 2 ^ -40 }
    assert.equal(string.pack("<I2I2I2I2", 0x3F80, 0x3F82, 0x8000, 0x3F81), x:to_bytes())
  end)

  it("fills and counts", function()
    assert.same({ { 0, 0 } }, tanto.zeros({ 1, 2 }):totable())
    assert.same({ 1, 1 }, tanto.ones({ 2 }, I32):totable())
    assert.same({ math.huge }, tanto.full({ 1 }, math.huge):totable())
    assert.same({ 0, 1, 2 }, tanto.arange(3):totable())
    assert.same({ 5, 3, 1 }, tanto.arange(5, 0, -2, I32):totable())
    assert.same({ 0 }, tanto.arange(5, 0):shape())
  end)

  it("draws normal numbers that repeat for a seed", function()
    local x = tanto.randn({ 20001 }, { dtype = "float32", seed = 3 })
    local sum, squares, beyond = 0, 0, 0
    for _, v in ipairs(x:totable()) do
      sum, squares, beyond = sum + v, squares + v * v, beyond + (math.abs(v) > 1.96 and 1 or 0)
    end
    assert.near(0, sum / 20001, 0.03)
    assert.near(1, squares / 20001, 0.04)
    assert.near(0.05, beyond / 20001, 0.01)
    assert.is_true(x:equal(tanto.randn({ 20001 }, { dtype = "float32", seed = 3 })))
    assert.is_false(x:equal(tanto.randn({ 20001 }, { dtype = "float32", seed = 4 })))
  end)

  local cycle = {}
  cycle[1] = cycle
  for _, case in ipairs {
    { "needs lists of 2, but has one of 1", tanto.tensor, { { 1, 2 }, { 3 } } },
    { "(2) must be a number", tanto.tensor, { 1, "2" } },
    { "uint8 cannot hold the 256 at (2)", tanto.tensor, { 1, 256 }, { dtype = "uint8" } },
    { "int32 cannot hold 1.5", tanto.full, { 1 }, 1.5, I32 },
    { "rank", tanto.tensor, cycle },
    { "would never end", tanto.arange, 0, 1, 0 },
    { "has more", tanto.zeros, { 1 << 20, 1 << 20 } },
    { "'dtype'", tanto.zeros, { 2, dtype = "int32" } },
    { "floats", tanto.randn, { 2 }, I32 },
  } do
    it("refuses with: " .. case[1], function()
      fails("bad_argument", function()
        case[2](table.unpack(case, 3))
      end, case[1])
    end)
  end
end)

describe("a tensor", function()
  for _, layout in ipairs { "host", "row_major", "tile" } do
    it("gets, sets, reshapes and maps in " .. layout, function()
      local x = ramp(2, 3)
      x = layout == "host" and x or x:to(tanto.default_device(), { layout = layout })
      local before = x:reshape { -1, 2 }
      x:set(2, 1, 4000000000)
      assert.equal(4000000000, x:get(2, 1))
      assert.same({ { 0, 1 }, { 2, 3 }, { 4, 5 } }, before:totable())
      assert.same(
        { { 0, 0.5 }, { 1, 1.5 }, { 2, 2.5 } },
        before
          :map(function(v)
            return v / 2
          end, F32)
          :totable()
      )
      fails("bad_argument", function()
        x:get(3, 1)
      end, "the index for dimension 1", "1 to 2")
      fails("bad_argument", function()
        x:reshape { 4, -1 }
      end, "2x3 has 6", "4x1 has 4")
      x:release()
      fails("closed", function()
        x:get(1, 1)
      end)
    end)
  end

  it("says where and by how much it is not close", function()
    local x = tanto.tensor({ { 1, 2 }, { 0 / 0, 4 } }, F32)
    local y = tanto.tensor({ { 1.25, 2 }, { 0 / 0, 5 } }, F32)
    assert.is_true(x:allclose(x))
    assert.is_true(x:allclose(y, { rtol = 0.21 }))
    assert.same({
      false,
      "2 of 4 elements differ; the worst, at (2, 2), is 4 against 5: off by 1, where 0.1 is allowed"
        .. ". They are in tile 0 of 1",
    }, { x:allclose(y, { rtol = 0, atol = 0.1 }) })
    assert.is_false(tanto.tensor(1):allclose(tanto.tensor(math.huge), { rtol = 1 }))
    assert.is_false(tanto.tensor(0 / 0):allclose(tanto.tensor(0)))
    assert.same({ false, "the shapes differ: 2x2 and 4" }, { x:allclose(tanto.zeros { 4 }) })
  end)

  it("correlates", function()
    local x = tanto.tensor { 1, 2, 3 }
    assert.near(0.5, x:pcc(tanto.tensor { 1, 3, 2 }), 1e-12)
    assert.near(-1, x:pcc(tanto.tensor({ 6, 4, 2 }, I32)), 1e-12)
    assert.equal(0, x:pcc(tanto.ones { 3 }))
    local special = tanto.tensor { 1, 0 / 0, 1 / 0 }
    assert.equal(1, special:pcc(special))
  end)

  it("prints with its middle left out", function()
    assert.equal("Tensor(2 bfloat16, host)\n[ 1.5 -inf]", tostring(tanto.tensor { 1.5, -1 / 0 }))
    assert.equal(
      "Tensor(2x100 uint32, tile in dram)\n[[  0   1   2 ...  97  98  99]\n [100 101 102 ... 197 198 199]]",
      tostring(ramp(2, 100):to(tanto.default_device(), { layout = "tile" }))
    )
    assert.is_true(#tostring(tanto.zeros { 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 9 }) < 9000)
  end)
end)

describe("placing a tensor", function()
  it("stores tiles as four faces, padded with zeros", function()
    local raw = ramp(33, 20):to(tanto.default_device(), { layout = "tile" }):raw_bytes()
    assert.equal(2 * 4096, #raw)
    for r = 0, 63 do
      for c = 0, 31 do
        local at = r // 16 * 512 + c // 16 * 256 + r % 16 * 16 + c % 16
        assert.equal(r < 33 and c < 20 and r * 20 + c or 0, (string.unpack("<I4", raw, at * 4 + 1)))
      end
    end
  end)

  it("keeps every bit in every placement, with uneven shards", function()
    local device = tanto.default_device()
    for _, dtype in ipairs(support.plain_formats) do
      local x = tanto.rand({ 2, 45, 75 }, { dtype = dtype, seed = 1 })
      for _, layout in ipairs { "row_major", "tile" } do
        local h, w = table.unpack(layout == "tile" and { 96, 64 } or { 37, 29 })
        assert.is_true(x:to(device, { layout = layout, memory = "l1" }):equal(x))
        for strategy, size in pairs { height = { h, 96 }, width = { 128, w }, block = { h, w } } do
          for _, orientation in ipairs { "row_major", "col_major" } do
            local shard =
              { strategy = strategy, grid = "1-4,2-4", shape = size, orientation = orientation }
            local t <close> = x:to(device, { layout = layout, shard = shard })
            assert.is_true(t:equal(x))
            assert.is_true(x:to(device, t:placement()):raw_bytes() == t:raw_bytes())
            assert.same(size, tanto.empty_like(t):placement().shard.shape)
          end
        end
      end
    end
  end)

  it("takes empty tensors, and a row that no core's L1 could hold", function()
    for _, dims in ipairs { {}, { 0 }, { 3, 0, 5 }, { 1000001 } } do
      for _, layout in ipairs { "row_major", #dims ~= 1 and "tile" or nil } do
        local x = tanto.rand(dims, F32)
        local t <close> = x:to(tanto.default_device(), { layout = layout, memory = "l1" })
        assert.is_true(t:equal(x))
      end
    end
  end)

  it("names both the tensor and the shards that do not suit it", function()
    for _, case in ipairs {
      { "height", { 32, 32 }, "do not span its width" },
      { "width", { 32, 32 }, "do not span its height" },
      { "block", { 40, 32 }, "not whole tiles" },
      { "block", { 32, 32 }, "need 6 cores, and the grid has 4" },
    } do
      local shard = { strategy = case[1], grid = "2x2", shape = case[2] }
      fails("bad_argument", function()
        ramp(64, 70):to(tanto.default_device(), { layout = "tile", shard = shard })
      end, "64x70", table.concat(case[2], "x"), case[3])
    end
  end)

  it("rounds bfloat8_b to an exponent shared by 16 elements", function()
    local x = tanto.zeros({ 1, 17 }, F32)
    x:set(1, 1, 64)
    x:set(1, 2, -1.25)
    x:set(1, 17, -1.25)
    local t = x:to(tanto.default_device(), { dtype = "bfloat8_b" })
    assert.same({ 64, -1, -1.25 }, { t:get(1, 1), t:get(1, 2), t:get(1, 17) })
    assert.equal(1088, #t:raw_bytes())
    assert.same({ 133, 64, 0x81 }, { t:raw_bytes():byte(1), t:raw_bytes():byte(65, 66) })
    assert.is_true(t:equal(x:to_host { dtype = "bfloat8_b" }))
    fails("bad_argument", function()
      t:to(tanto.default_device(), { layout = "row_major" })
    end, "only in tiles")
  end)

  it("lies over a Global, and outlives that handle", function()
    local rig, x = support.rig(), ramp(50, 30)
    local global = rig.global("uint32", 1500, x:to_bytes())
    local t = tanto.from_global(global, { 50, 30 })
    assert.equal(global, t:global())
    t:set(50, 30, 7)
    assert.equal(7, (string.unpack("<I4", rig.queue:enqueue_read(global), 1499 * 4 + 1)))
    fails("bad_argument", function()
      tanto.from_global(global, { 50, 31 })
    end, "1550", "1500")
    global:release()
    assert.equal(31, t:get(2, 2))
  end)
end)

describe("no value changes unasked:", function()
  local B8 = { dtype = "bfloat8_b" }
  local LARGEST_FLOAT32, LARGEST_BFLOAT16 = (2 - 2 ^ -23) * 2 ^ 127, (2 - 2 ^ -7) * 2 ^ 127

  local function refuses(text, action, ...)
    local given = table.pack(...)
    fails("bad_argument", function()
      action(table.unpack(given, 1, given.n))
    end, text)
  end

  it("a finite number never becomes an infinity", function()
    local x = tanto.full({ 1 }, LARGEST_FLOAT32, F32)
    assert.same({ LARGEST_FLOAT32, LARGEST_BFLOAT16 }, { x:get(1), tanto.tensor(3.39e38):get() })
    refuses("cannot hold", tanto.tensor, { 1, 1e300 }, F32)
    refuses("cannot hold", tanto.full, { 1 }, -1e39)
    refuses("cannot hold", x.set, x, 1, 2.0 ^ 128)
    refuses("cannot hold", x.to_host, x, { dtype = "bfloat16" })
    refuses("cannot hold", x.map, x, function(value)
      return 2 * value
    end)
    refuses("cannot hold", tanto.ops.add, x, 1e300)
    refuses("cannot hold", tanto.ops.mul_scalar, x, 1e300)
    refuses("cannot hold", tanto.float_bits, 1e300)
    local reader = { source = "void kernel(float f) {}" }
    refuses("cannot hold", tanto.launch, { args = { f = 1e300 }, reader = reader })
  end)

  it("the default dtype changes no whole number, and merges no steps of a count", function()
    assert.equal(256, tanto.arange(257):get(257))
    refuses("cannot hold 257, and is only the default dtype", tanto.arange, 1000)
    refuses("cannot hold 257", tanto.arange, 250.0, 260.0)
    refuses("default dtype", tanto.arange, 0, 1, 0.001)
    refuses("cannot hold 301", tanto.tensor, { { 300, 301 } })
    refuses("cannot hold 999", tanto.full, { 2 }, 999)
    assert.equal(10, tanto.arange(0, 1, 0.1):size())
    assert.equal(1000, tanto.full({}, 999.0):get())
    assert.equal(256, tanto.arange(1000, { dtype = "bfloat16" }):get(258))
    assert.equal(257, tanto.arange(1000, F32):get(258))
  end)

  it("bfloat8_b refuses a set or a reshape that would round other elements", function()
    for _, place in ipairs { false, { layout = "tile" } } do
      local x = tanto.tensor({ { 1 + 2 ^ -6, 1 }, { 64, 64 } }, B8)
      x = place and x:to(tanto.default_device(), place) or x
      refuses("(1, 1) from 1.015625 to 1", x.set, x, 1, 2, 100)
      refuses("(1) from 1.015625 to 1", x.reshape, x, { 4 })
      x:set(2, 1, 0.6) -- a step of that row is 1
      assert.same({ { 1 + 2 ^ -6, 1 }, { 1, 64 } }, x:totable())
      assert.same({ x:totable() }, x:reshape({ 1, 2, 2 }):totable())
    end
  end)
end)

describe("busted", function()
  it("compares two tensors without an error of ours", function()
    assert.same(ramp(2, 2), ramp(2, 2))
    for _, other in ipairs { ramp(2, 3), tanto.ones({ 2, 2 }, { dtype = "uint32" }), -ramp(2, 2) } do
      local _, failure = pcall(assert.same, ramp(2, 2), other)
      assert.matches("Expected objects to be the same", tostring(failure))
    end
  end)
end)

describe("tile_index", function()
  it("is where a tiled tensor stores the element", function()
    local x = tanto.arange(1024, { dtype = "uint16" }):reshape { 32, 32 }
    local stored = x:to(tanto.default_device(), { layout = "tile" }):raw_bytes()
    for element = 0, 1023 do
      assert.equal(
        element,
        (("<I2"):unpack(stored, 1 + 2 * tanto.tile_index(element // 32, element % 32)))
      )
    end
    fails("bad_argument", function()
      tanto.tile_index(32, 0)
    end, "from 0 to 31")
  end)
end)

describe("a shape", function()
  it("prints as one, and is still a list, in a kernel too", function()
    local shape = tanto.ones({ 3, 70, 100 }):shape()
    assert.same(
      { "3x70x100", "is 3x70x100", { 3, 70, 100 } },
      { tostring(shape), "is " .. shape, shape }
    )
    assert(tanto.zeros(shape):shape() == shape and tanto.zeros({ 3 }):shape() ~= shape)
    tanto.launch {
      reader = function()
        assert(shape[2] == 70 and tostring(shape) == "3x70x100")
      end,
    }
  end)
end)

describe("map", function()
  it("passes the indices, but not to a function in C", function()
    local x = tanto.full({ 2, 3 }, 4, { dtype = "float32" })
    local function place(value, i, j)
      return 100 * value + 10 * i + j
    end
    assert.same({ { 411, 412, 413 }, { 421, 422, 423 } }, x:map(place):totable())
    assert(x:map(math.log):allclose(tanto.full({ 2, 3 }, 1.3862944, { dtype = "float32" })))
  end)
end)
