-- Whether time is linear in a tensor's size. Both results are too large for the pool of freed
-- backing, so both pay for fresh pages.
local measure = require "bench.measure"
local tanto = require "tanto"

local function round_trip(x)
  return function()
    local tiles <close> = tanto.ops.tilize(x)
    tanto.ops.untilize(tiles):release()
  end
end

local function on_device(height)
  local host <close> = tanto.rand({ height, 16384 }, { dtype = "bfloat16", seed = 1 })
  return host:to(tanto.default_device())
end

local large <close> = on_device(32768)
local smaller <close> = on_device(32768 // 3)
measure.ratio {
  name = "tilize and untilize 1 GiB",
  work = round_trip(large),
  baseline_name = "a third of that",
  baseline = round_trip(smaller),
  target = 3.5,
  repeats = 3,
}
