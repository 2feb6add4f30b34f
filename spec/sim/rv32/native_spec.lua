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

  -- Two cores pass a token back and forth 100 times, but send it only in the first `rounds`. Each
  -- waits for its turn in a loop that also writes, and so looks like work. Returns as pcall does.
  local function pass_token(rounds, settings)
    local source = [[
      void kernel(local<uint32> flag, uint32 first, uint32 next_x, uint32 next_y, uint32 rounds) {
        for (uint32 round = 1, tries = 0; round <= 100; round++) {
          for (uint32 pause = 1; flag.get(0) != round - (first == 0); pause = ++tries % 64)
            for (uint32 i = 0; i < pause; i++) flag.set(8, i);
          flag.set(4, round);
          if (round <= rounds) flag.write(4, flag, 0, 4, next_x, next_y);
          write_barrier();
        }
      }]]
    local device, split = tanto.default_device(), tanto.split_blocks("2x1", 2)
    for i, share in ipairs(split.shares) do
      share.next_x, share.next_y = device:worker_core_from_logical_core(i % 2, 0)
    end
    local launch = {
      split = split,
      locals = { flag = { size = 16, format = "uint32" } },
      args = { rounds = rounds },
      reader = { "k.cpp", source = source },
    }
    return support.with_settings(settings, tanto.settings(), function()
      -- L1 still holds the flags of the last test.
      tanto.launch {
        grid = "2x1",
        locals = launch.locals,
        reader = { source = "void kernel(local<uint32> flag) { flag.set(0, 0); }" },
      }
      return pcall(tanto.launch, launch)
    end)
  end

  it("gives way at once while cores signal each other", function()
    local ok, report = pass_token(100, { threads = 1 })
    assert(ok, report)
    local cores, rounds, turn = 2, 100, 65536 -- a turn is the scheduler's, in instructions
    assert.is_true(report.instructions < cores * rounds * 2 * turn)
  end)

  it("meets the step limit if its signal never comes, on any number of threads", function()
    for threads = 1, 2 do
      local _, failure = pass_token(1, { threads = threads, step_limit = 1000000 })
      assert.equal("step_limit", failure.code)
    end
  end)

  it("may pass the step limit for a while, if another thread could end its wait", function()
    local source =
      "void kernel(local<uint32> flag) { for (uint32 i = 0; i < 999; i++) if (flag.get(0) == i + 1) flag.set(1, 0); }"
    local launch = {
      grid = "2x1",
      locals = { flag = { size = 4, format = "uint32" } },
      reader = { source = source },
    }
    -- Each core needs a third more than the limit, and so ends in its first turn beyond it.
    local limit = tanto.launch(launch).instructions // 2 * 3 // 4
    for threads, outcome in ipairs { "step_limit", true } do
      support.with_settings({ threads = threads, step_limit = limit }, tanto.settings(), function()
        local ok, failure = pcall(tanto.launch, launch)
        assert.equal(outcome, ok or failure.code)
      end)
    end
  end)

  it("can be cancelled", function()
    support.with_settings({ step_limit = 1 << 60 }, { step_limit = 1000000000 }, function()
      local rig = support.rig "2x1"
      rig.kernel("reader", "void kernel() { for (;;) {} }")
      local request = rig.queue:enqueue_program(rig.program, false)
      -- This gives the loop time to be translated. The outcome is the same if it has not been.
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
