-- Whether time is linear in a tensor's size. Both results are too large for the device to keep
-- their memory for reuse, so both pay for fresh pages.
local measure = require "bench.measure"
local tanto = require "tanto"
local work = require "bench.work"

local function round_trip(x)
  return function()
    local tiles <close> = tanto.ops.tilize(x)
    tanto.ops.untilize(tiles):release()
  end
end

local large <close> = work.on_device({ 32768, 16384 }, "row_major")
local smaller <close> = work.on_device({ 32768 // 3, 16384 }, "row_major")
measure.ratio {
  name = "tilize and untilize 1 GiB",
  work = round_trip(large),
  baseline_name = "a third of that",
  baseline = round_trip(smaller),
  target = 3.5,
  repeats = 3,
}
