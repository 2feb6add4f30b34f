-- The headline speeds: default checks, 64 cores, bfloat16, and tensors already on the device.
local baselines = require "baselines"
local measure = require "bench.measure"
local tanto = require "tanto"

local device, ops = tanto.default_device(), tanto.ops

local function on_device(side, layout, seed)
  return tanto
    .rand({ side, side }, { dtype = "bfloat16", seed = seed })
    :to(device, { layout = layout })
end

local function against_memcpy(name, target, work)
  measure.ratio {
    name = name,
    work = work,
    baseline_name = "memcpy of 32 MiB",
    baseline = measure.memcpy,
    target = target,
  }
end

local function calling(op, ...)
  local inputs = { ... }
  return function()
    op(table.unpack(inputs)):release()
  end
end

---Prints how much a second thread gains, beside how much it gains the baseline.
local function second_thread(name, work, baseline)
  local function on(threads)
    return function()
      tanto.configure { threads = threads }
      work()
    end
  end
  local one, two = measure.pair(on(1), on(2), 11)
  local base_one, base_two = measure.pair(function()
    baseline(1)
  end, function()
    baseline(2)
  end, 11)
  local gain, base_gain = one / two, base_one / base_two
  local verdict = gain >= math.min(1.5, base_gain) and "met" or "MISSED"
  print(
    ("%-36s %8.2fx faster, the baseline %.2fx  (target 1.5x or the baseline's: %s)"):format(
      name,
      gain,
      base_gain,
      verdict
    )
  )
end

against_memcpy(
  "tilize_untilize 4096x4096",
  1.4,
  calling(ops.tilize_untilize, on_device(4096, "row_major", 1))
)

local x = on_device(4096, "tile", 1)
against_memcpy("add 4096x4096", 2, calling(ops.add, x, on_device(4096, "tile", 2)))

local from, to = baselines.buffer(4 << 24), baselines.buffer(4 << 24)
local function sleef(threads)
  baselines.exp(to, from, threads or 1)
end
measure.ratio {
  name = "exp 4096x4096",
  work = calling(ops.exp, x),
  baseline_name = "SLEEF on one thread",
  baseline = sleef,
  target = 0.7,
}
second_thread("exp on 2 threads against 1", calling(ops.exp, x), sleef)

local EXP = {
  Tanto = {
    source = [[
      void kernel(pipe<bfloat16> a, pipe<bfloat16> b, uint32 count) {
        for (uint32 i = 0; i < count; i++) {
          a.wait_front();
          b.reserve_back();
          { math<bfloat16> m; m.copy(a, 0, 0); m.exp(0); m.pack(0, b); }
          b.push_back();
          a.pop_front();
        }
      }]],
  },
  Lua = function(k)
    for _ = 1, k.count do
      local input <close> = k.a:front()
      local output <close> = k.b:back()
      local m <close> = k.math()
      for i = 0, k.tiles - 1 do
        m:copy(input, i, i)
        m:exp(i)
        m:pack(i, output)
      end
    end
  end,
}
for _, case in ipairs { { "Tanto", 1 }, { "Lua", 1 }, { "Lua", 8 } } do
  local format, tiles = table.unpack(case)
  measure.ratio {
    name = ("exp from, to: %s, frames of %d"):format(format, tiles),
    work = function()
      local y <close> = tanto.empty_like(x)
      local pipes = { a = { from = x }, b = { to = y } }
      tanto.launch { pipes = pipes, frame_size = tiles, args = { tiles = tiles }, math = EXP[format] }
    end,
    baseline_name = "ops.exp",
    baseline = calling(ops.exp, x),
    target = 1.2,
  }
end

-- The op's own math and frames, so that only the reader and the writer differ.
local THROUGH_TILES = [[
  void kernel(pipe<bfloat16> a, pipe<bfloat16> tiles, pipe<bfloat16> b, uint32 count) {
    for (uint32 i = 0; i < count; i++) {
      a.wait_front(); tiles.reserve_back();
      tilize_block(a, 32, tiles);
      tiles.push_back(); a.pop_front();
      tiles.wait_front(); b.reserve_back();
      untilize_block(tiles, 32, b);
      b.push_back(); tiles.pop_front();
    }
  }]]
local rows = on_device(4096, "row_major", 1)
measure.ratio {
  name = "tilize_untilize from, to: Tanto",
  work = function()
    local y <close> = tanto.empty_like(rows)
    tanto.launch {
      split = tanto.split_blocks_2d("8x8", 4, 128),
      frame_size = 32,
      pipes = { a = { from = rows }, tiles = { "intermed", frames = 1 }, b = { to = y } },
      math = { source = THROUGH_TILES },
    }
  end,
  baseline_name = "ops.tilize_untilize",
  baseline = calling(ops.tilize_untilize, rows),
  target = 1,
}

local a, b, c = baselines.buffer(4 << 20), baselines.buffer(4 << 20), baselines.buffer(4 << 20)
local function sgemm(threads)
  baselines.sgemm(c, a, b, 1024, threads or 2)
end
local matmul = calling(ops.matmul, on_device(1024, "tile", 1), on_device(1024, "tile", 2))
measure.ratio {
  name = "matmul 1024^3",
  work = matmul,
  baseline_name = "OpenBLAS " .. baselines.blas_kernel(),
  baseline = sgemm,
  target = 1.25,
}
second_thread("matmul on 2 threads against 1", matmul, sgemm)

local nothing = { source = "void kernel() {}" }
local empty = tanto.build { grid = "8x8", reader = nothing, math = nothing, writer = nothing }
against_memcpy("empty launch on 64 cores", 1 / 20, function()
  empty:run()
end)
-- That one finds the caches flushed by the memcpy, and the threads asleep.
against_memcpy("20 empty launches in a row", 1, function()
  for _ = 1, 20 do
    empty:run()
  end
end)

local FIRST_RESULT = [[
  local tanto = require "tanto"
  local x = tanto.rand { 32, 32 }
  assert(tanto.ops.tilize_untilize(x):equal(x))
]]
local program = os.getenv "TANTO_BUILD" .. "/tanto-lua"
against_memcpy("process start to a first result", 20, function()
  baselines.spawn(program, "-e", FIRST_RESULT)
end)
baselines.spawn(program, "-e", FIRST_RESULT .. [[
  local peak = io.open("/proc/self/status"):read("a"):match "VmHWM:%s*(%d+) kB" * 1024e-6
  print(("%-36s %9.1f MB  (target 40 MB: %s)"):format("its peak resident memory", peak, peak < 40 and "met" or "MISSED"))
]])
