local tanto = require "tanto"
local timing = require "spec.support.timing"

local PAUSE = 3000 -- rounds of a loop, each of 5 cycles or more

-- `description(flipped)` gives a launch, whose kernels change places if `flipped`, so that the other
-- one runs first. Returns its report, having checked that the host's order does not change that.
local function run(description)
  local function report_of(flipped, settings)
    local report = timing.launch(description(flipped), settings)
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

-- The launch has no cycles, for this reason, in whatever order the host runs its kernels.
local function assert_unmodelled(description, reason)
  for _, settings in ipairs { { threads = 1 }, { threads = 2 }, { schedule = 1 } } do
    for _, flipped in ipairs { false, true } do
      local report = timing.launch(description(flipped), settings)
      assert.matches(reason, report.unmodelled or report.cycles .. " cycles", 1, true)
    end
  end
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

-- The sender writes each value to the waiter's word 0 after a pause, in a transfer of `words` words.
-- An earlier launch sets that word to `start`.
local function signalled(values, waiter, words, start)
  local sender = "void kernel(local<uint32> flag, uint32 x, uint32 y) {\n"
  for _, value in ipairs(values) do
    sender = sender
      .. ("for (uint32 i = 0; i < %d; i++) flag.set(9, i);\n"):format(PAUSE)
      .. ("flag.set(4, %d); flag.write(4, flag, 0, %d, x, y);"):format(value, words or 1)
      .. "write_barrier();\n"
  end
  return function(flipped)
    local grid, locals = "0-1,0", { flag = { size = 16, format = "uint32" } }
    local clear =
      "void kernel(local<uint32> flag) { for (int i = 0; i < 16; i++) flag.set(i, %d); }"
    clear = clear:format(start or 0)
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
  -- Each case has a language, a loop, the values that are sent, and which of them ends the loop.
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
    { in_tanto, "bool done = false; while (!done) done = flag.get(0) == 2;", { 1, 2 }, 2 },
    { in_tanto, "while (flag.get(0) < 2) read_barrier();", { 1, 2, 3 }, 2 },
    { in_tanto, "while (flag.get(0) < 2) flag.set(3, flag.get(3) + 1);", { 1, 2, 3 }, 2 },
    { in_metal, "while (*word < 2) word[3] = word[3] + 1;", { 1, 2, 3 }, 2 },
    { in_metal, "while (*word < 2) noc_async_writes_flushed();", { 1, 2, 3 }, 2 },
    { in_metal, "while (*word < 2) for (volatile int i = 0; i < 9; i = i + 1) {}", { 1, 2, 3 }, 2 },
    { in_metal, "for (int n = 0; n < 1000000000; n++) if (*word > 1) break;", { 1, 2, 3 }, 2 },
    { in_metal, "while (*word == 5) {}", { 5, 6, 7 }, 2, start = 5 },
    { in_metal, "noc_semaphore_wait(word, 0);", { 2, 0 }, 2, start = 1 },
  } do
    it("waits for the first value that ends " .. case[2], function()
      local report = run(signalled(case[3], case[1](case[2]), case.words, case.start))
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

  it("is followed by straight code that takes its time", function()
    local step = 'q = 0xffffffffu / (q | 3) + q; asm volatile("" : "+r"(q));'
    local loop = "uint32_t q = uint32_t(word); while (*word == 0) {} "
      .. step:rep(50)
      .. "word[1] = q;"
    local busy = busy_and_waiting(run(signalled({ 1 }, in_metal(loop))), "waiter.cpp")
    assert.near(50 * (33 + 2), busy, 200) -- a division of 32 bits, and two instructions more
  end)

  it("is work if it soon gives up, and nothing changes the word", function()
    local loop = "for (int n = 0; n < 1000; n++) if (*word == 0) break;"
    local busy = busy_and_waiting(run(signalled({}, in_metal(loop), 1, 3)), "waiter.cpp")
    assert.near(14000, busy, 3000) -- a load of 8 cycles, a jump of 3, and a few instructions
  end)

  local UNKNOWN = "cannot tell what it waits for"
  for name, case in pairs {
    ["soon gives up"] = { in_metal "for (int n = 0; n < 100; n++) if (*word) break;", UNKNOWN },
    ["decides later work by its rounds"] = {
      in_metal "int n = 0; while (!*word) n++; for (volatile int i = 0; i < n % 9; i = i + 1) {}",
      UNKNOWN,
    },
    ["reads it over the NoC"] = {
      in_metal [[do { noc_async_read(get_noc_addr(get_arg_val<uint32_t>(0)), uint32_t(word + 8), 4);
        noc_async_read_barrier(); } while (!word[8]);]],
      UNKNOWN,
    },
    ["is in a Lua kernel"] = {
      {
        function(k)
          while k.flag:get(0) == 0 do
            k.read_barrier()
          end
        end,
      },
      UNKNOWN,
    },
    ["is ended by a long write"] = { in_metal "while (!*word) {}", "a long write", words = 8 },
  } do
    it("has no cycles if it " .. name, function()
      assert_unmodelled(signalled({ 1 }, case[1], case.words), case[2])
    end)
  end

  -- Two kernels on one core. The waiter signals with `go`, and the sender answers in `word`.
  local function exchanging(sender, waiter, count)
    local function kernel(name, body)
      local source = "void kernel_main() { auto at = get_arg_val<uint32_t>(0);"
        .. "auto word = (volatile uint32_t *)at; auto go = (volatile uint32_t *)get_semaphore(0); %s }"
      return { name, format = "metal", args = { "flag", count }, source = source:format(body) }
    end
    return function(flipped)
      return {
        locals = { flag = { size = 8192, format = "uint32" } },
        semaphores = { go = 0 },
        [flipped and "reader" or "writer"] = kernel("sender.cpp", sender),
        [flipped and "writer" or "reader"] = kernel("waiter.cpp", waiter),
      }
    end
  end

  it("waits again once the word is cleared, in whatever way", function()
    local pause = "for (volatile int j = 0; j < 1000; j = j + 1) {}"
    local function cycles(clear)
      local rounds = "for (int i = 1; i < 5; i++) { %s }"
      local waiter = clear
        .. '; asm volatile("" ::: "memory"); noc_semaphore_set(go, i); while (!*word) {}'
      local sender = "noc_semaphore_wait_min(go, i);" .. pause .. "*word = 1;"
      return run(exchanging(rounds:format(sender), rounds:format(waiter .. pause))).cycles
    end
    local stored = cycles "*word = 0"
    for _, clear in ipairs {
      "__builtin_memset((void *)at, 0, 400)",
      "static uint32_t zeroes[50]; __builtin_memcpy((void *)at, zeroes, 200)",
      "noc_async_read(get_noc_addr(MEM_ZEROS_BASE), at, 32); noc_async_read_barrier()",
    } do
      assert.near(1, cycles(clear) / stored, 0.05, clear)
    end
  end)

  it("may go through thousands of words, and says when there are too many", function()
    local function flags(count)
      local each = "for (int i = 0, count = get_arg_val<int>(1); i < count; i++) "
      return exchanging(
        "noc_semaphore_wait(go, 1);"
          .. each
          .. "noc_inline_dw_write(get_noc_addr(at + 4 * i), 1);"
          .. "noc_async_write_barrier();",
        each .. "word[i] = 0; noc_semaphore_set(go, 1);" .. each .. "while (!word[i]) {}",
        count
      )
    end
    assert.is_true(run(flags(4000)).cycles > 4000 * 22.5)
    assert_unmodelled(flags(4100), "only 4096 words")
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

describe("a modelled load of a word that a pipe hands over", function()
  it("is no poll, so the launch has cycles", function()
    run(function()
      return {
        format = "uint32",
        pipes = { p = { "input", frames = 2 } },
        reader = function(k)
          for i = 1, 9 do
            k.p:reserve_back()
            k.p:set(0, i)
            k.p:push_back()
          end
        end,
        writer = function(k)
          for i = 1, 9 do
            k.p:wait_front()
            assert(k.p:get(0) == i)
            k.p:pop_front()
          end
        end,
      }
    end)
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

  it("has no cycles if it may give up, even where its first look succeeds", function()
    local look = "for (int n = 0; n < 5; n++) if (cb_pages_available_at_front(0, 1)) break;"
    assert_unmodelled(function(flipped)
      return exchange("cb_reserve_back(0, 1);", look .. "cb_wait_front(0, 1);", flipped)
    end, "polls at to.cpp:1")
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
