-- The timing model's errors against silicon, and what profiling costs.
local matmul = require "bench.silicon.matmul"
local measure = require "bench.measure"
local replay = require "bench.silicon.replay"
local tanto = require "tanto"
local work = require "bench.work"

local function show(name, errors)
  local median, tail = replay.percentile(errors, 0.5), replay.percentile(errors, 0.9)
  local line = "  %-18s %3d points  median %4.1f%%  90th percentile %4.1f%%  worst %4.1f%%"
  print(line:format(name, #errors, 100 * median, 100 * tail, 100 * replay.percentile(errors, 1)))
  return median, tail
end

print "modelled cycles against Wormhole silicon (measured by Tenstorrent AI ULC, CC-BY-4.0)"
local overhead = "  measuring overhead, added outside the model: %d cycles, or %d with 64 cores"
print(overhead:format(replay.overhead.clock, replay.overhead.all_cores))
tanto.configure { profile = true }
local all, worst_median = {}, 0
for _, experiment in ipairs(replay.experiments()) do
  local errors = {}
  for i, point in ipairs(experiment.points) do
    errors[i] = replay.error(experiment.name, point)
    all[#all + 1] = errors[i]
  end
  worst_median = math.max(worst_median, (show(experiment.name, errors)))
end
local verdict = measure.verdict(select(2, show("all", all)) <= 0.20 and worst_median <= 0.15)
print(("  (target: each median 15%%, and the 90th percentile of all 20%%: %s)"):format(verdict))
print "cycles for a product of two tiles, against TT-Metalium's published matmuls"
for _, case in ipairs(matmul.published) do
  local line = "  %-9s %-5s  modelled %4.1f  published %4.1f"
  print(line:format(case.format, case.fidelity, matmul.cycles(case)))
end
tanto.configure { profile = false }
tanto.configure { native = false } -- as it is under an observer

-- The timing model runs on one thread, so its share grows with the launch's threads.
local function compare(name, run)
  for _, threads in ipairs { 1, tanto.settings().threads } do
    tanto.configure { threads = threads }
    measure.ratio {
      name = "profiled " .. name,
      work = function()
        tanto.configure { profile = true }
        run()
        tanto.configure { profile = false }
      end,
      baseline_name = threads == 1 and "a plain run, 1 thread" or "a plain run",
      baseline = run,
      target = 5,
    }
  end
end

local function overhead_of(name, shape, layout, op)
  local x <close> = work.on_device(shape, layout)
  compare(name, work.calling(op, x))
end

overhead_of("tilize_untilize 4096x4096", { 4096, 4096 }, "row_major", tanto.ops.tilize_untilize)
overhead_of("exp 4096x4096", { 4096, 4096 }, "tile", tanto.ops.exp)
overhead_of("add 4096x4096", { 4096, 4096 }, "tile", function(x)
  return tanto.ops.add(x, x)
end)
overhead_of("matmul 1024x1024", { 1024, 1024 }, "tile", function(x)
  return tanto.ops.matmul(x, x)
end)
-- The model's cost depends on the number of packets, and here each has only 128 or 64 bytes.
overhead_of("tilize_untilize 65536x64", { 65536, 64 }, "row_major", tanto.ops.tilize_untilize)
overhead_of("tilize_untilize 131072x32", { 131072, 32 }, "row_major", tanto.ops.tilize_untilize)

-- These kernels only read: 64 cores fetch 16 MiB of 64-byte pages, and wait after each read.
local READER = [[
void kernel(global<uint8> x, local<uint8> near, uint32 bytes, uint32 core_index) {
  for (uint32 at = core_index << 18, end = at + (1 << 18); at < end; at += bytes) {
    near.read(0, x, at, bytes);
    read_barrier();
  }
}]]
for _, bytes in ipairs { 64, 2048 } do
  local x <close> = tanto.Global(tanto.default_device(), "uint8", 16 << 20, 6)
  compare(("bare reads of %d bytes"):format(bytes), function()
    tanto.launch {
      grid = "8x8",
      locals = { near = { size = bytes, format = "uint8" } },
      args = { x = x, bytes = bytes },
      reader = { "reader.cpp", source = READER },
    }
  end)
end
