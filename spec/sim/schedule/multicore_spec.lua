-- Kernels that exchange data between cores, on several host threads and under seeded schedules.
local findings = require "spec.support.findings"
local support = require "spec.support"
local tanto = require "tanto"

local PARAMETERS = "global<uint32> y, local<uint32> a, local<uint32> b, pipe<uint32> p, "
  .. "semaphore s, semaphore t, uint32 core_x, uint32 core_y, uint32 core_index"

-- Builds a program in which each core leaves 8 words in `a`, and returns a function that runs it.
local function build(grid, body)
  local y = tanto.empty_like(tanto.zeros({ #tanto.cores(grid), 8 }, { dtype = "uint32" }))
  local source = ([[void kernel(%s) {
    uint32 n = core_index;
    for (uint32 i = 0; i < 8; i++) { a.set(i, 0); b.set(i, 100 * n + i); }
    %s
    a.write(0, y, 8 * n, 8);
    write_barrier();
  }]]):format(PARAMETERS, body)
  local program = tanto.build {
    grid = grid,
    pipes = { p = "input" },
    locals = { a = 1024, b = 1024 },
    semaphores = { s = 0, t = 0 },
    args = { y = y },
    writer = { "writer.cpp", source = source },
  }
  return function()
    program:run { y = y }
    return y
  end
end

local function results(grid, body)
  return findings.under({ check = "strict" }, function()
    return build(grid, body)():totable()
  end)
end

describe("a kernel", function()
  it("copies at any alignment, and moves pieces of one size", function()
    local rows = results(
      "0,0",
      [[a.copy(1, b, 6, 2);
        a.move_init(2); a.move(4, b, 0); a.move(6, b, 2); read_barrier();]]
    )
    assert.same({ { 0, 6, 7, 0, 0, 1, 2, 3 } }, rows)
  end)

  it("sets a pipe's write frame, and gets its read frame", function()
    local rows = results(
      "0,0",
      [[for (uint32 i = 0; i < 2; i++) { p.reserve_back(); p.set(9, 7 + i); p.push_back(); }
        for (uint32 i = 0; i < 2; i++) { p.wait_front(); a.set(i, p.get(9)); p.pop_front(); }]]
    )
    assert.same({ { 7, 8, 0, 0, 0, 0, 0, 0 } }, rows)
  end)

  it("reads from and writes to another core", function()
    local rows = results(
      "0-1,0",
      [[uint32 other = 2 - n;
        t.set(1); s.set_remote(t, other, 1); s.wait_min(1);
        a.read(0, b, 4, 2, other, 1); read_barrier();
        b.write(0, a, 4, 2, other, 1); s.inc(other, 1, 2); s.wait(3);]]
    )
    assert.same({ { 104, 105, 0, 0, 100, 101, 0, 0 }, { 4, 5, 0, 0, 0, 1, 0, 0 } }, rows)
  end)

  it("multicasts with or without itself, across a column that has no workers", function()
    local rows = results(
      "3-4,0",
      [[s.inc(4, 1, 1);
        if (n == 0) {
          s.wait(2);
          b.write_mcast(0, a, 0, 2, 4, 1, 6, 1, 1);
          b.write_mcast_with_self(4, a, 4, 2, 6, 1, 4, 1, 2);
          t.set_mcast(s, 4, 1, 6, 1, 1); write_barrier();
        } else {
          t.wait(2);
        }]]
    )
    assert.same({ { 0, 0, 0, 0, 4, 5, 0, 0 }, { 0, 1, 0, 0, 4, 5, 0, 0 } }, rows)
  end)
end)

describe("64 cores that take turns to multicast", function()
  local ROUNDS = 6
  local BODY = ([[
    for (uint32 round = 0; round < %d; round++) {
      uint32 leader = round * 9;
      p.reserve_back();
      if (n == leader) {
        for (uint32 i = 0; i < 8; i++) p.set(i, a.get(i) + b.get(i));
        s.wait(63); s.set(0);
        p.write_mcast(0, p, 0, 8, 1, 1, 9, 9, 63);
        t.set(round + 1); t.set_mcast(t, 1, 1, 9, 9, 63);
        write_barrier();
      } else {
        s.inc(18 + round, 18 + round, 1); // translated coordinates
        t.wait(round + 1);
      }
      p.push_back(); p.wait_front();
      for (uint32 i = 0; i < 8; i++) a.set(i, a.get(i) * 3 + p.get(i) + n);
      p.pop_front();
    }]]):format(ROUNDS)

  local function expected()
    local rows = {}
    for n = 0, 63 do
      rows[n + 1] = { 0, 0, 0, 0, 0, 0, 0, 0 }
    end
    for round = 0, ROUNDS - 1 do
      for i = 1, 8 do
        local sent = rows[round * 9 + 1][i] + 100 * round * 9 + i - 1
        for n = 0, 63 do
          rows[n + 1][i] = rows[n + 1][i] * 3 + sent + n
        end
      end
    end
    return tanto.tensor(rows, { dtype = "uint32" }):to_bytes()
  end

  it("give the same result in 1,000 runs on 2 threads", function()
    local run, bytes = build("8x8", BODY), expected()
    support.with_settings({ threads = 2 }, tanto.settings(), function()
      for _ = 1, 1000 do
        assert(run():to_bytes() == bytes)
      end
    end)
  end)

  it("give it under any schedule, with no finding", function()
    local run, bytes = build("8x8", BODY), expected()
    for seed = 1, 10 do
      findings.under({ check = "strict", schedule = seed }, function()
        assert(run():to_bytes() == bytes)
      end)
    end
  end)
end)
