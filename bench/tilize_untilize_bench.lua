local measure = require "bench.measure"
local tanto = require "tanto"

local x <close> = tanto
  .rand({ 4096, 4096 }, { dtype = "bfloat16", seed = 1 })
  :to(tanto.default_device())
measure.ratio {
  name = "tilize_untilize 4096x4096",
  work = function()
    tanto.ops.tilize_untilize(x):release()
  end,
  baseline_name = "memcpy of 32 MiB",
  baseline = measure.memcpy,
  target = 2.5,
}
