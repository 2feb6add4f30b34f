local tanto = require "tanto"
local timing = require "spec.support.timing"

local PAUSE = 3000 -- rounds of a loop, each of 5 cycles or more

-- Every way in which the host may run it gives the same figures. Flipped, the kernels change places,
-- so that the other runs first.
local function run(description)
  local function report_of(flipped, settings)
    local report = timing.profiled(function()
      return tanto.launch(description(flipped))
    end, settings, { threads = 2, schedule = "off" })
    assert(report.cycles, report.unmodelled)
    return report
  end
  local first, flipped = report_of(false, { threads = 1 }), report_of(true, { threads = 1 })
  local threaded, shuffled = report_of(false, { threads = 2 }), report_of(true, { schedule = 1 })
  assert.same({ first.cycles, first.lines }, { threaded.cycles, threaded.lines })
  assert.same({ flipped.cycles, flipped.lines }, { shuffled.cycles, shuffled.lines })
  assert.near(first.cycles, flipped.cycles, 200)
  return first
end

local function busy_and_waiting(report, file)
  local busy, waiting = 0, 0
  for _, line in ipairs(report.lines) do
    if line.file == file then
      busy, waiting = busy + line.busy, waiting + line.waiting
    end
  end
  return busy, waiting
end

-- The sender writes each value to the waiter's word 0, after a pause. An earlier launch clears it.
local function signalled(values, waiter, words)
  local sender = "void kernel(local<uint32> flag, uint32 x, uint32 y) {\n"
  for _, value in ipairs(values) do
    sender = sender
      .. ("for (uint32 i = 0; i < %d; i++) flag.set(9, i);\n"):format(PAUSE)
      .. ("flag.set(4, %d); flag.write(4, flag, 0, %d, x, y);"):format(value, words or 1)
      .. "write_barrier();\n"
  end
  return function(flipped)
    local grid, locals = "0-1,0", { flag = { size = 16, format = "uint32" } }
    local clear = "void kernel(local<uint32> flag) { for (int i = 0; i < 16; i++) flag.set(i, 0); }"
    tanto.launch { grid = grid, locals = locals, reader = { "clear.cpp", source = clear } }
    local x, y = tanto.default_device():worker_core_from_logical_core(flipped and 0 or 1, 0)
    waiter.grid = flipped and "0,0" or "1,0"
    return {
      grid = grid,
      locals = locals,
      args = { x = x, y = y },
      reader = {
        { "sender.cpp", grid = flipped and "1,0" or "0,0", source = sender .. "}" },
        waiter,
      },
    }
  end
end

local function in_tanto(loop)
  return { "waiter.cpp", source = "void kernel(local<uint32> flag) { " .. loop .. " }" }
end

local function in_metal(loop)
  local source =
    "void kernel_main() { auto word = (volatile uint32_t *)get_arg_val<uint32_t>(0); %s }"
  return { "waiter.cpp", format = "metal", args = { "flag" }, source = source:format(loop) }
end

describe("a modelled loop that polls a word", function()
  -- The values that are sent, and which of them ends the loop.
  for _, case in ipairs {
    { in_tanto, "while (flag.get(0) == 0) {}", { 7, 8 }, 1 },
    { in_tanto, "while (flag.get(0) != 3) {}", { 1, 2, 3 }, 3 },
    { in_tanto, "while (flag.get(0) < 2) {}", { 1, 2, 3 }, 2 },
    { in_tanto, "uint32 n = 0; while (!(flag.get(0) > 1)) n++; flag.set(1, n);", { 1, 2, 3 }, 2 },
    { in_tanto, "for (uint32 i = 1; i < 3; i++) while (flag.get(0) < i) {}", { 1, 2, 3 }, 2 },
    { in_metal, "while (*word == 0) invalidate_l1_cache();", { 7, 8 }, 1, words = 4 },
    { in_metal, "while (!(*word & 0x4000)) {}", { 0x8000, 0x4001, 0xC000 }, 2 },
    { in_metal, "while (int32_t(*word - 5) < 0) {}", { 4, 9, 10 }, 2 },
    { in_metal, "while (((volatile uint8_t *)word)[1] != 2) {}", { 2, 0x201, 0x202 }, 2 },
    { in_metal, "uint32_t n = 0; while (*word < 2) n++; word[1] = n;", { 1, 2, 3 }, 2 },
  } do
    it("waits for the first value that ends " .. case[2], function()
      local report = run(signalled(case[3], case[1](case[2]), case.words))
      local busy, waiting = busy_and_waiting(report, "waiter.cpp")
      assert.near(case[4] / #case[3], waiting / report.cycles, 0.02)
      assert.is_true(busy < 100)
    end)
  end

  it("is followed by work that takes its time", function()
    local work = "uint32 n = 1; for (uint32 i = 0; i < 999; i++) n = n * n + i; flag.set(1, n);"
    local function busy(loop)
      return (busy_and_waiting(run(signalled({ 1 }, in_tanto(loop .. work))), "waiter.cpp"))
    end
    assert.near(busy "", busy "while (flag.get(0) == 0) {}", 50)
  end)

  it("sees a store by another processor of its core", function()
    local pause = ("for (uint32 i = 0; i < %d; i++) flag.set(9, i);"):format(PAUSE)
    local report = run(function(flipped)
      return {
        locals = { flag = { size = 16, format = "uint32" } },
        semaphores = { ready = 0 },
        [flipped and "reader" or "writer"] = {
          "sender.cpp",
          source = "void kernel(local<uint32> flag, semaphore ready) { ready.wait(1); "
            .. (pause .. "flag.set(0, 0); }"),
        },
        [flipped and "writer" or "reader"] = {
          "waiter.cpp",
          source = "void kernel(local<uint32> flag, semaphore ready) { flag.set(0, 5); "
            .. "ready.set(1); while (flag.get(0) != 0) {} }",
        },
      }
    end)
    assert.near(report.cycles, select(2, busy_and_waiting(report, "waiter.cpp")), 100)
  end)
end)

describe("a modelled loop that polls a pipe", function()
  local function exchange(reserve, wait, flipped)
    local loop = "void kernel_main() { for (int i = 0; i < 20; i++) { %s } }"
    local pause = "for (volatile int j = 0; j < (i / 5 % 2 == SLOW ? 200 : 0); j = j + 1) {}"
    local function kernel(name, slow, body)
      local source = loop:format(pause .. body)
      return { name, format = "metal", args = {}, defines = { SLOW = slow }, source = source }
    end
    return {
      format = "float32",
      pipes = { p = "input" },
      [flipped and "reader" or "writer"] = kernel("from.cpp", 0, reserve .. " cb_push_back(0, 1);"),
      [flipped and "writer" or "reader"] = kernel("to.cpp", 1, wait .. " cb_pop_front(0, 1);"),
    }
  end

  it("takes as long as the calls that wait", function()
    local function cycles(reserve, wait)
      return run(function(flipped)
        return exchange(reserve, wait, flipped)
      end).cycles
    end
    local waiting = cycles("cb_reserve_back(0, 1);", "cb_wait_front(0, 1);")
    local polling = cycles(
      "while (!cb_pages_reservable_at_back(0, 1)) {} cb_reserve_back(0, 1);",
      "while (!cb_pages_available_at_front(0, 1)) {}"
    )
    assert.near(1, polling / waiting, 0.02)
  end)

  it("may be in a Lua kernel", function()
    local report = run(function()
      local description = exchange("cb_reserve_back(0, 1);", "", true)
      description.writer = function(k)
        for _ = 1, 20 do
          repeat
          until k.llk.cb_pages_available_at_front(k.p, 1)
          k.p:pop_front()
        end
      end
      return description
    end)
    local wait = timing.find(report.lines, { call = "cb_pages_available_at_front" })
    assert.is_true(wait.waiting > 0.9 * report.cycles)
  end)
end)
