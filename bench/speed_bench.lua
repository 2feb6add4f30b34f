-- The headline speeds: default checks, 64 cores, bfloat16, and tensors already on the device.
local baselines = require "baselines"
local measure = require "bench.measure"
local tanto = require "tanto"
local work = require "bench.work"

local ops, calling = tanto.ops, work.calling
local LARGE, MEDIUM = { 4096, 4096 }, { 1024, 1024 }

---Prints how much a second thread gains, beside how much it gains the baseline.
local function second_thread(name, run, baseline)
  local function on(threads)
    return function()
      tanto.configure { threads = threads }
      run()
    end
  end
  local one, two = measure.pair(on(1), on(2), 11)
  local base_one, base_two = measure.pair(function()
    baseline(1)
  end, function()
    baseline(2)
  end, 11)
  local gain, base_gain = one / two, base_one / base_two
  local verdict = measure.verdict(gain >= math.min(1.5, base_gain))
  print(
    ("%-36s %8.2fx faster, the baseline %.2fx  (target 1.5x or the baseline's: %s)"):format(
      name,
      gain,
      base_gain,
      verdict
    )
  )
end

measure.against_memcpy {
  name = "tilize_untilize 4096x4096",
  work = calling(ops.tilize_untilize, work.on_device(LARGE, "row_major")),
  target = 1.4,
}

local x = work.on_device(LARGE, "tile")
measure.against_memcpy {
  name = "add 4096x4096",
  work = calling(ops.add, x, work.on_device(LARGE, "tile", 2)),
  target = 2,
}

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

-- This has the math and the frame size of the op, so that only the reader and the writer differ.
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
local rows = work.on_device(LARGE, "row_major")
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

local sgemm = measure.sgemm(1024)
local matmul =
  calling(ops.matmul, work.on_device(MEDIUM, "tile"), work.on_device(MEDIUM, "tile", 2))
measure.ratio {
  name = "matmul 1024^3",
  work = matmul,
  baseline_name = measure.SGEMM_NAME,
  baseline = sgemm,
  target = 1.25,
}
second_thread("matmul on 2 threads against 1", matmul, sgemm)

local nothing = { source = "void kernel() {}" }
local empty = tanto.build { grid = "8x8", reader = nothing, math = nothing, writer = nothing }
-- The memcpy before each of these launches flushes the caches, and lets the threads fall asleep.
measure.against_memcpy {
  name = "empty launch on 64 cores",
  work = function()
    empty:run()
  end,
  target = 1 / 20,
}
measure.against_memcpy {
  name = "20 empty launches in a row",
  work = function()
    for _ = 1, 20 do
      empty:run()
    end
  end,
  target = 1,
}

local program = os.getenv "TANTO_BUILD" .. "/tanto-lua"
local script = 'local tanto = require "tanto"\n' .. work.FIRST_RESULT
measure.against_memcpy {
  name = "process start to a first result",
  work = function()
    baselines.spawn(program, "-e", script)
  end,
  target = 20,
}
measure.peak(script, 40)
