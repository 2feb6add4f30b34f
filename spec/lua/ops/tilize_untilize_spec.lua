local any = require "spec.support.any"
local support = require "spec.support"
local tanto = require "tanto"

local tilize_untilize = tanto.ops.tilize_untilize
local shapes = {
  { 32, 32 },
  { 32, 128 },
  { 128, 128 },
  { 512, 512 },
  { 32, 1024 },
  { 1024, 32 },
  { 2, 2, 64, 64 },
  { 96, 4096 },
  { 4192, 64 },
  { 4096, 4096 },
}

-- Each case has a number of cores and one of host threads. The tensor has random bits, so that the
-- float formats meet NaNs, infinities and -0.
local function check(shape, dtype, cases)
  local x <close> = any.noise(shape, dtype)
  local on_device <close> = x:to(tanto.default_device())
  for _, case in ipairs(cases) do
    support.with_settings({ threads = case[2] }, { threads = 2 }, function()
      -- Recycled memory still holds the last result, which would hide a block that nobody wrote.
      tanto.Global(tanto.default_device(), "uint8", on_device:global():bytes(), 10):release()
      local y <close> = tilize_untilize(on_device, { cores = case[1] })
      local is_equal, why = y:equal(x)
      assert(
        is_equal,
        ("%s on %d cores and %d threads: %s"):format(x:shape(), case[1], case[2], why)
      )
    end)
  end
end

describe("tilize_untilize", function()
  for arch, all_cores in pairs { wormhole = 64, blackhole = 130 } do
    local cases = { { 1, 1 }, { 3, 1 }, { all_cores, 1 }, { 1, 2 }, { 3, 2 }, { all_cores, 2 } }
    for i, dtype in ipairs(support.plain_formats) do
      it(("keeps every bit of %s on %s"):format(dtype, arch), function()
        support.with_settings({ arch = arch }, { arch = "wormhole" }, function()
          math.randomseed(i)
          assert.equal(arch, tanto.default_device():arch())
          for _, shape in ipairs(shapes) do
            check(shape, dtype, cases)
          end
        end)
      end)
    end
  end

  it("uses one core for fewer than 4 blocks, unless told otherwise", function()
    assert.equal(1, tilize_untilize(tanto.rand { 96, 32 }):report().cores)
    assert.equal(3, tilize_untilize(tanto.rand { 96, 32 }, { cores = 3 }):report().cores)
    assert.equal(4, tilize_untilize(tanto.rand { 128, 32 }):report().cores)
    assert.equal(3, tilize_untilize(tanto.rand { 2, 2, 64, 64 }, { cores = 3 }):report().cores)
  end)

  it("takes a row that is too wide for L1 in chunks", function()
    local x = any.noise({ 64, 32 * 301 }, "float32")
    assert.is_true(tilize_untilize(x):equal(x))
  end)

  it("gives a cached program each call's own tensors", function()
    local first, second =
      tanto.rand({ 256, 64 }, { seed = 1 }), tanto.rand({ 256, 64 }, { seed = 2 })
    local y1, y2 = tilize_untilize(first), tilize_untilize(second)
    assert.is_true(y1:equal(first) and y2:equal(second))
    assert.is_false(y1:equal(y2))
  end)

  it("lets go of its tensors after each launch", function()
    local device = tanto.default_device()
    collectgarbage()
    local free = device:free_l1_bytes()
    local x = tanto.rand({ 256, 64 }):to(device, { memory = "l1" })
    tilize_untilize(x):release()
    assert.is_true(device:free_l1_bytes() < free)
    x:release()
    assert.equal(free, device:free_l1_bytes())
  end)
end)
