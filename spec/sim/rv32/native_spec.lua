-- Loops that run long enough to be translated behave as interpreted ones do.
local support = require "spec.support"
local tanto = require "tanto"

local function both_ways(action)
  local seen = {}
  for i, native in ipairs { true, false } do
    support.with_settings({ native = native }, { native = true }, function()
      seen[i] = action()
    end)
  end
  assert.same(seen[2], seen[1])
  return seen[1]
end

local function failure_of(code, launch)
  return both_ways(function()
    return support.fails(code, function()
      tanto.launch(launch)
    end).message
  end)
end

local function metal(body, args)
  return {
    "reader.cpp",
    format = "metal",
    source = "void kernel_main() {\n" .. body .. "}",
    args = args,
  }
end

local WORDS = { v = { size = 50000, format = "uint32" } }

describe("a hot loop", function()
  it("gives each core's result, and counts its instructions", function()
    local y = tanto.zeros({ 16, 8 }, { dtype = "uint32" }):to(tanto.default_device())
    local source = [[
      uint32 next(uint32 x) { return x * 1664525 + 1013904223; }
      void kernel(global<uint32> y, local<uint32> bins, uint32 first) {
        float sum = 0;
        for (uint32 i = 0; i < 8; i++) bins.set(i, 0);
        for (uint32 i = 0, x = first; i < 7000; i++) {
          x = next(x);
          bins.set(x % 7, bins.get(x % 7) + 1);
          sum += (float)(x >> 24) / 2;
        }
        bins.set(7, (uint32)sum);
        bins.write(0, y, 8 * first, 8);
        write_barrier();
      }]]
    local expected = {}
    for core = 1, 16 do
      local bins, x = { 0, 0, 0, 0, 0, 0, 0, 0 }, core - 1
      for _ = 1, 7000 do
        x = x * 1664525 + 1013904223 & 0xFFFFFFFF
        bins[x % 7 + 1], bins[8] = bins[x % 7 + 1] + 1, bins[8] + (x >> 24)
      end
      bins[8] = bins[8] // 2
      expected[core] = bins
    end
    local seen = both_ways(function()
      local report = tanto.launch {
        split = tanto.split_blocks("4x4", 16),
        locals = { bins = 8 },
        args = { y = y },
        reader = { source = source },
      }
      return { y:totable(), assert(report.instructions) }
    end)
    assert.same(expected, seen[1])
  end)

  it("names the line, the call and the index that pass a local's end", function()
    local source = [[
      void put(local<uint32> v, uint32 i) {
        v.set(i, i);
      }
      void kernel(local<uint32> v) { for (uint32 i = 0;; i++) put(v, i); }]]
    local message =
      failure_of("out_of_bounds", { locals = WORDS, reader = { "k.cpp", source = source } })
    assert.matches("1 element at offset 50000 would pass the end of 'v'", message, 1, true)
    assert.matches("at k.cpp:2, in set()", message, 1, true)
  end)

  it("names the line of a pointer that walks off either end of L1", function()
    for step, address in pairs { ["++"] = "0x16e000", ["--"] = "0x7dfc" } do
      local body = "auto *p = (volatile uint32_t *)0x80000;\nfor (;; p%s)\n(void)*p;"
      local message = failure_of("out_of_bounds", { reader = metal(body:format(step)) })
      assert.matches("address " .. address .. " .*reader.cpp:4", message)
    end
  end)

  it("overflows its stack as an error", function()
    local source = [[
      uint32 down(uint32 n) { return n == 0 ? 0 : down(n - 1) + 1; }
      void kernel() { for (uint32 depth = 100;; depth += 100) down(depth); }]]
    assert.matches(
      "the stack overflowed",
      failure_of("out_of_bounds", { reader = { source = source } })
    )
  end)

  it("meets the step limit", function()
    support.with_settings({ step_limit = 300000 }, { step_limit = 1000000000 }, function()
      local source = "void kernel() {\nfor (uint32 i = 0;; i++) {}\n}"
      assert.matches("k.cpp:2", failure_of("step_limit", { reader = { "k.cpp", source = source } }))
    end)
  end)

  it("waits past the step limit for a core that is at work, and no longer", function()
    local source = [[
      void kernel(local<uint32> flag, semaphore s, uint32 first, uint32 x, uint32 y) {
        if (first == 0) {
          for (uint32 tries = 0; flag.get(0) != 1234567; tries++) {}
          return;
        }
        for (uint32 round = 0; round < 300; round++) {
          for (uint32 i = 0; i < 20000; i++) flag.get(4);
          s.set(round);
        }
        flag.set(4, SIGNAL);
        flag.write(4, flag, 0, 4, x, y);
        write_barrier();
      }]]
    local x, y = tanto.default_device():worker_core_from_logical_core(0, 0)
    local function signal(value)
      return tanto.launch {
        split = tanto.split_blocks("2x1", 2),
        locals = { flag = { size = 8, format = "uint32" } },
        semaphores = { s = 0 },
        args = { x = x, y = y },
        reader = { "k.cpp", source = (source:gsub("SIGNAL", value)) },
      }
    end
    local before = tanto.settings()
    support.with_settings({ step_limit = 500000, threads = 1 }, before, function()
      support.fails("step_limit", function()
        signal(7)
      end, "core (0,0), at k.cpp:3")
      assert.is_true(signal(1234567).instructions > 20 * 500000)
    end)
  end)

  it("can be cancelled", function()
    support.with_settings({ step_limit = 1 << 60 }, { step_limit = 1000000000 }, function()
      local rig = support.rig "2x1"
      rig.kernel("reader", "void kernel() { for (;;) {} }")
      local request = rig.queue:enqueue_program(rig.program, false)
      local start = tanto.clock()
      repeat
      until tanto.clock() > start + 0.05
      rig.queue:cancel()
      support.fails("cancelled", function()
        request:wait()
      end)
    end)
  end)
end)
