-- The timing model's errors against silicon, and what profiling costs.
local measure = require "bench.measure"
local replay = require "bench.silicon.replay"
local tanto = require "tanto"

local function show(name, errors)
  local median, tail = replay.percentile(errors, 0.5), replay.percentile(errors, 0.9)
  local line = "  %-18s %3d points  median %4.1f%%  90th percentile %4.1f%%  worst %4.1f%%"
  print(line:format(name, #errors, 100 * median, 100 * tail, 100 * replay.percentile(errors, 1)))
  return median <= 0.10 and tail <= 0.25
end

print "modelled cycles against Wormhole silicon (measured by Tenstorrent AI ULC, CC-BY-4.0)"
local overhead = "  measuring overhead, added outside the model: %d cycles, or %d with 64 cores"
print(overhead:format(replay.overhead.clock, replay.overhead.all_cores))
tanto.configure { profile = true }
local all = {}
for _, experiment in ipairs(replay.experiments()) do
  local errors = {}
  for i, point in ipairs(experiment.points) do
    errors[i] = replay.error(experiment.name, point)
    all[#all + 1] = errors[i]
  end
  show(experiment.name, errors)
end
print(
  ("  (target for all: median 10%%, 90th percentile 25%%: %s)"):format(
    show("all", all) and "met" or "MISSED"
  )
)
tanto.configure { profile = false }

local function overhead_of(name, shape, layout, op)
  local x <close> = tanto.rand(shape, { seed = 1 }):to(tanto.default_device(), { layout = layout })
  measure.ratio {
    name = "profiled " .. name,
    work = function()
      tanto.configure { profile = true }
      op(x):release()
      tanto.configure { profile = false }
    end,
    baseline_name = "a plain run",
    baseline = function()
      op(x):release()
    end,
    target = 5,
    repeats = 9,
  }
end

overhead_of("tilize_untilize 4096x4096", { 4096, 4096 }, "row_major", tanto.ops.tilize_untilize)
overhead_of("exp 4096x4096", { 4096, 4096 }, "tile", tanto.ops.exp)
overhead_of("add 4096x4096", { 4096, 4096 }, "tile", function(x)
  return tanto.ops.add(x, x)
end)
overhead_of("matmul 1024x1024", { 1024, 1024 }, "tile", function(x)
  return tanto.ops.matmul(x, x)
end)
-- The worst case: each transfer is of 128 bytes.
overhead_of("tilize_untilize 65536x64", { 65536, 64 }, "row_major", tanto.ops.tilize_untilize)
