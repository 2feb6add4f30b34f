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
  { 4096, 4096 },
}

-- Random bits, so that the float formats meet NaNs, infinities and -0.
local function noise(shape, dtype)
  local bits = { float32 = "uint32", bfloat16 = "uint16" }
  local bytes = tanto.rand(shape, { dtype = bits[dtype] or dtype, seed = #dtype }):to_bytes()
  return tanto.from_bytes(bytes, shape, dtype)
end

local function check_everywhere(shape, dtype, all_cores)
  local x = noise(shape, dtype)
  local on_device <close> = x:to(tanto.default_device())
  local cases = { { 1, 1 }, { 3, 1 }, { all_cores, 1 }, { 1, 2 }, { 3, 2 }, { all_cores, 2 } }
  for _, case in ipairs(cases) do
    support.with_settings({ threads = case[2] }, { threads = 2 }, function()
      -- Recycled memory still holds the last result, which would hide a block that nobody wrote.
      tanto.Global(tanto.default_device(), "uint8", on_device:global():bytes(), 10):release()
      local y <close> = tilize_untilize(on_device, { cores = case[1] })
      assert(y:equal(x), ("%s differs on %d cores and %d threads"):format(y, case[1], case[2]))
    end)
  end
end

describe("tilize_untilize", function()
  for arch, all_cores in pairs { wormhole = 64, blackhole = 130 } do
    for _, dtype in ipairs(support.plain_formats) do
      it(("keeps every bit of %s on %s"):format(dtype, arch), function()
        support.with_settings({ arch = arch }, { arch = "wormhole" }, function()
          assert.equal(arch, tanto.default_device():arch())
          for _, shape in ipairs(shapes) do
            check_everywhere(shape, dtype, all_cores)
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

  it("splits 8 blocks on 3 cores as 3, 3 and 2", function()
    local split = tanto.split_blocks("3x1", 8)
    assert.same({ 3, 3, 2 }, { split.cores, split.per_core, split.per_cliff })
    assert.same({ "0-1,0", "2,0" }, { tostring(split.full), tostring(split.cliff) })
  end)

  it("takes a row that is too wide for L1 in chunks", function()
    local x = noise({ 64, 32 * 301 }, "float32")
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
