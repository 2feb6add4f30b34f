-- Long runs, random calls, and hosts that are short of something.
local support = require "spec.support"
local tanto = require "tanto"

local function assert_ok(output, status)
  assert(status == 0 and output:find "ok\n$", output)
end

describe("random calls, with a collection after each,", function()
  local SOURCE = [[
    void kernel(global<uint32> x, pipe<uint32> p, bool stall) {
      if (stall) p.wait_front();
      p.reserve_back(); p.read(0, x, 0, 64); read_barrier(); p.push_back();
    }]]
  local EXPECTED = { closed = true, bad_argument = true, deadlock = true, cancelled = true }

  -- Each takes `any`, which gives some object of a class that was made earlier, in any state.
  local calls = {
    function()
      return tanto.default_device()
    end,
    function(any)
      return tanto.Queue(any "Device", math.random(0, 1))
    end,
    function(any)
      return tanto.Global(any "Device", "uint32", 64, 6)
    end,
    function(any)
      return tanto.Local(any "Device", "uint32", 1024)
    end,
    function(any)
      local program = tanto.Program(any "Device")
      local grid = tanto.Grid(program, 0, 0, math.random(0, 7), 0)
      local pipe = tanto.Pipe(program, grid, "input", "uint32", 1, 1)
      local kernel =
        tanto.Kernel(program, grid, "reader", "tanto", "k.cpp", nil, nil, { source = SOURCE })
      kernel:set_args(grid, { any "Global", pipe, math.random(8) == 1 })
      return math.random(2) == 1 and kernel or pipe
    end,
    function(any)
      return any("Kernel"):program()
    end,
    function(any)
      return any("Pipe"):grid():program()
    end,
    function(any)
      any("Pipe"):set_local(any "Local")
    end,
    function(any)
      any("Queue"):enqueue_program(any "Program")
    end,
    function(any)
      return any("Queue"):enqueue_program(any "Program", false)
    end,
    function(any)
      return any("Queue"):enqueue_write(any "Global", ("x"):rep(256), false)
    end,
    function(any)
      return any("Queue"):enqueue_read(any "Global", nil, false)
    end,
    function(any)
      any("Request"):wait()
    end,
    function(any)
      any("Queue"):finish()
    end,
    function(any)
      return tanto.rand({ 40, 40 }):to(any "Device", { memory = "l1" })
    end,
    function(any)
      local x = any "Tensor"
      assert(tanto.ops.tilize_untilize(x):equal(x), "a wrong result")
    end,
    function(any)
      local classes = { "Queue", "Global", "Local", "Kernel", "Pipe", "Program", "Tensor" }
      any(classes[math.random(#classes)]):release()
    end,
    function(any)
      if math.random(30) == 1 then
        any("Device"):close()
      end
    end,
  }

  for _, mode in ipairs { "incremental", "generational" } do
    it("give only their own errors in " .. mode .. " mode", function()
      local before, kept, succeeded = collectgarbage(mode), {}, 0
      local requests = {}
      local function any(class)
        return kept[class .. math.random(3)]
      end
      local function call_one()
        local made = calls[math.random(#calls)](function(class)
          return any(class) or error { code = "bad_argument" }
        end)
        if made then
          local class = getmetatable(made).__name:match "%.(.*)"
          kept[class .. math.random(3)] = made
          requests[#requests + 1] = class == "Request" and made or nil
        end
      end
      math.randomseed(#mode)
      for step = 1, 1500 do
        local ok, failure = pcall(call_one)
        assert(ok or EXPECTED[failure.code], tostring(failure))
        succeeded = succeeded + (ok and 1 or 0)
        collectgarbage(step % 25 == 0 and "collect" or "step")
      end
      -- A failure that nobody collects would fail the program.
      for _, request in ipairs(requests) do
        local ok, failure = pcall(request.wait, request)
        assert(ok or EXPECTED[failure.code], tostring(failure))
      end
      collectgarbage(before)
      assert.is_true(succeeded > 500, succeeded)
    end)
  end
end)

-- A sanitizer keeps freed memory, and reserves terabytes of address space.
if not support.sanitized then
  describe("a long-lived host", function()
    -- `work` defines step(i). The first `warm` steps may fill the caches; the rest may add `kib`.
    local function assert_flat(warm, steps, kib, work)
      local measure = [[
        local function resident_after(first, last)
          for i = first, last do step(i) end
          collectgarbage()
          return tonumber(io.open("/proc/self/status"):read("a"):match "VmRSS:%s*(%d+)")
        end
        local warm, steps, kib = tonumber(arg[1]), tonumber(arg[2]), tonumber(arg[3])
        local early, late = resident_after(1, warm), resident_after(warm + 1, steps)
        print(late - early < kib and "ok" or ("grew from %d to %d KiB"):format(early, late))
      ]]
      assert_ok(support.script(work .. measure, tostring(warm), tostring(steps), tostring(kib)))
    end

    it("keeps its memory flat over 100,000 launches, one in a hundred failing", function()
      local work = [[
        local tanto = require "tanto"
        local rig = require("spec.support").rig "0-1,0"
        local pipe = rig.pipe("input", "uint8")
        local kernel = rig.kernel("reader", "void kernel(global<uint8> x, pipe<uint8> p, bool stall) { if (stall) p.wait_front(); }")
        local function step(i)
          local x <close> = tanto.Global(rig.device, "uint8", i % 5000, 10)
          kernel:set_args(rig.grid, { x, pipe, i % 100 == 0 })
          assert(pcall(rig.run) == (i % 100 ~= 0))
        end
      ]]
      assert_flat(10000, 100000, 1024, work)
    end)

    it("bounds its caches of kernels and programs", function()
      local work = [[
        local tanto = require "tanto"
        local comment = "//" .. ("x"):rep(16384)
        local function step(i)
          tanto.launch { grid = "0,0", reader = { source = "void kernel() {}" .. comment .. i } }
          if i % 20 == 0 then collectgarbage() end
        end
      ]]
      assert_flat(500, 1500, 4096, work)
    end)

    it("bounds the freed DRAM that it keeps for reuse", function()
      local work = [[
        local tanto = require "tanto"
        local queue = tanto.Queue(tanto.default_device(), 0)
        local function step(i)
          local bytes = (16 + i) << 21
          local x <close> = tanto.Global(queue:device(), "uint8", bytes, 12)
          queue:enqueue_write(x, ("xxxxxxxx"):rep(bytes // 8))
          collectgarbage()
        end
      ]]
      assert_flat(7, 14, 64 << 10, work)
    end)

    it("works within 4 GiB of address space, and refuses what does not fit", function()
      local script = [[
        local tanto = require "tanto"
        local x = tanto.rand { 4096, 4096 }
        assert(tanto.ops.tilize_untilize(x):equal(x))
        local _, failure = pcall(tanto.Global, tanto.default_device(), "uint32", 3 << 29, 10)
        assert(failure.code == "out_of_memory", failure)
        assert(tanto.ops.tilize_untilize(x):equal(x))
        print "ok"
      ]]
      assert_ok(
        support.run { "sh", "-c", 'ulimit -v 4194304 && exec "$0" -e "$1"', support.program, script }
      )
    end)
  end)
end
