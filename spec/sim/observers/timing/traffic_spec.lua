-- What the timing model makes of transfers: their time on the NoC's links and in DRAM's banks.
local findings = require "spec.support.findings"
local tanto = require "tanto"
local timing = require "spec.support.timing"

local BANKS, PAGE, PAGES = 12, 256, 64
-- From docs/profiling.md. All but the first are in cycles.
local BANK_BYTES_PER_CYCLE, SHORTEST_ACCESS, READ_OF_A_PAGE, FLIT = 22.2, 8.5, 19 + 19, 1.025

local assert_between = timing.assert_between

local function launch(body, grid)
  local x <close> = tanto.Global(tanto.default_device(), "uint8", PAGES * PAGE, 8)
  return timing.launch {
    grid = grid or "0,0",
    locals = { near = { size = PAGES * PAGE, format = "uint8" } },
    semaphores = { count = 0 },
    args = { x = x },
    reader = {
      "traffic.cpp",
      source = "void kernel(global<uint8> x, local<uint8> near, semaphore count, "
        .. "uint32 core_index) {\n"
        .. body
        .. "\nread_barrier(); write_barrier(); }",
    },
  }
end

local function loop(count, statement)
  return ("for (uint32 i = 0; i < %d; i++) %s"):format(count, statement)
end

-- The model keeps a loop of transfers as one action, and must still time each packet.
describe("a modelled loop of transfers", function()
  it("keeps each bank busy for the bytes that it holds", function()
    for _, walk in ipairs {
      { first = 0, advance = PAGE, bytes = PAGE, count = 40 },
      { first = PAGE, advance = 5 * PAGE, bytes = PAGE, count = 11 },
      { first = 3 * PAGE, advance = 13 * PAGE, bytes = PAGE, count = 5 },
      { first = 7 * PAGE, advance = 0, bytes = PAGE, count = 50 },
      { first = 50 * PAGE, advance = -PAGE, bytes = PAGE, count = 30 },
      { first = 0, advance = 3 * PAGE, bytes = 2 * PAGE, count = 20 },
      { first = 64, advance = 0, bytes = 192 + 29 * PAGE + 192, count = 3 },
    } do
      local expected = {}
      for i = 0, walk.count - 1 do
        for byte = walk.first + i * walk.advance, walk.first + i * walk.advance + walk.bytes - 1 do
          local bank = byte // PAGE % BANKS + 1
          expected[bank] = (expected[bank] or 0) + 1
        end
      end
      for _, call in ipairs { "read", "write" } do
        local transfer = ("near.%s(0, x, %d + i * %d, %d);"):format(
          call,
          walk.first,
          walk.advance,
          walk.bytes
        )
        local report = launch(loop(walk.count, transfer))
        for bank = 1, BANKS do
          local busy = report.banks[bank].utilisation * report.cycles
          assert.near((expected[bank] or 0) / BANK_BYTES_PER_CYCLE, busy, 1e-6)
        end
      end
    end
  end)

  it("moves on to the next bank only with the page", function()
    local report = launch(loop(24, "near.read(0, x, i * 64, 64);"))
    for bank = 1, BANKS do
      local accesses = report.banks[bank].utilisation * report.cycles / SHORTEST_ACCESS
      assert.near(bank <= 6 and 4 or 0, accesses, 1e-6)
    end
  end)

  it("takes as long as the same transfers written out", function()
    for _, call in ipairs { "read", "write" } do
      local transfer, lines = "near." .. call .. "(0, x, (core_index + %s) * 256, 256);", {}
      for i = 1, 48 do
        lines[i] = transfer:format(i - 1)
      end
      local looped = launch(loop(48, transfer:format "i"), "4x4")
      assert.equal(launch(table.concat(lines, "\n"), "4x4").cycles, looped.cycles)
    end
  end)

  it("counts every round, however many", function()
    local function cycles(rounds)
      return launch(loop(rounds, "near.read(0, x, 0, 32);")).cycles
    end
    assert.equal(70000 * READ_OF_A_PAGE, cycles(70100) - cycles(100))
  end)

  it("delivers every signal when hundreds are on their way at once", function()
    local x, y = tanto.default_device():worker_core_from_logical_core(0, 0)
    local signals = loop(50, ("count.inc(%d, %d, 1);"):format(x, y))
    local report = launch(signals .. "\nif (core_index == 0) count.wait(64 * 50);", "8x8")
    assert.is_nil(report.unmodelled)
    -- Each is two flits into that core.
    local into = timing.find(report.links, { kind = "eject", x = x, y = y })
    assert.near(64 * 50 * 2 * FLIT, into.utilisation * report.cycles, 1e-6)
    assert.is_true(into.utilisation <= 1)
  end)
end)

describe("modelled contention", function()
  local SOURCE = "void kernel(local<uint8> near, local<uint8> far, uint32 core_index) { %s\n"
    .. "read_barrier(); write_barrier(); }"

  -- `kernels` maps grids to bodies. Returns the cycle at which each core's kernel ends, by its "x,y".
  local function ends_of(kernels)
    local list = {}
    for grid, body in pairs(kernels) do
      list[#list + 1] = { "traffic.cpp", grid = grid, noc = 0, source = SOURCE:format(body) }
    end
    local locals = { near = 8192, far = 8192 }
    local report = timing.launch { grid = "8x8", format = "uint8", locals = locals, writer = list }
    local ends = {}
    for _, kernel in ipairs(report.kernels) do
      ends[kernel.x .. "," .. kernel.y] = kernel.busy + kernel.waiting
    end
    return ends
  end

  local PACKET = 257 * FLIT -- a header, and 8 KiB in flits of 32 bytes

  local function writes(count, x, y)
    return loop(count, ("near.write(0, far, 0, 8192, %d, %d);"):format(x, y))
  end

  it("halves a stream's share at each merge", function()
    -- The nearest has every other turn. Once it has finished, the other two share alike.
    local ends = ends_of { ["0-2,0"] = writes(100, 4, 1) }
    assert.near(200, ends["2,0"] / PACKET, 3)
    assert.near(300, ends["1,0"] / PACKET, 3)
    assert.near(300, ends["0,0"] / PACKET, 3)
  end)

  it("holds up a stream that shares a link with a blocked one", function()
    -- The stream from (1,0) shares a link only with that from (0,0), and has every other turn on it.
    local streams = { ["0,0"] = writes(100, 4, 3), ["1,0"] = writes(100, 3, 1) }
    assert.near(200, ends_of(streams)["1,0"] / PACKET, 4)
    -- One merge further on leaves the stream from (0,0) the half that it has already.
    streams["3,1"] = writes(400, 4, 3)
    assert.near(200, ends_of(streams)["1,0"] / PACKET, 4)
    -- A second leaves it a quarter, and its packets block the shared link while they wait.
    streams["2,2"] = writes(400, 4, 3)
    assert.near(400, ends_of(streams)["1,0"] / PACKET, 20)
  end)

  it("lets multicasts take turns only where their trees meet", function()
    local function along(y)
      return loop(50, ("near.write_mcast(0, far, 0, 32, 3, %d, 4, %d, 2);"):format(y, y))
    end
    local alone = ends_of({ ["1,0"] = along(1) })["1,0"]
    assert.near(alone, ends_of({ ["1,0"] = along(1), ["1,1"] = along(2) })["1,0"], 10)
    assert.is_true(ends_of({ ["0-1,0"] = along(1) })["1,0"] > 1.8 * alone)
  end)

  local function in_metal(body, grid, noc, argument)
    local x <close> = tanto.Global(tanto.default_device(), "uint8", BANKS * 8192, 13)
    local source = [[
      uint64_t core(uint32_t x, uint32_t y, uint32_t at) { return get_noc_addr(x + 1 + x / 4, y + 1 + y / 5, at); }
      void multicast(uint32_t x, uint32_t y, uint32_t last_x, uint32_t last_y, uint32_t bytes, bool linked) {
        uint32_t near = get_arg_val<uint32_t>(0), far = get_arg_val<uint32_t>(1);
        uint32_t own_x = get_absolute_logical_x(), own_y = get_absolute_logical_y();
        uint32_t count = (last_x - x + 1) * (last_y - y + 1);
        count -= own_x >= x && own_x <= last_x && own_y >= y && own_y <= last_y;
        x += 1 + x / 4; last_x += 1 + last_x / 4; y += 1 + y / 5; last_y += 1 + last_y / 5;
        uint64_t to = noc_index == 0 ? get_noc_multicast_addr(x, y, last_x, last_y, far)
                                     : get_noc_multicast_addr(last_x, last_y, x, y, far);
        if (count > 0) noc_async_write_multicast(near, to, bytes, count, linked);
      }
      void kernel_main() { %s noc_async_read_barrier(); noc_async_write_barrier(); }]]
    local args = { "near", "far", x:address(), argument }
    return timing.launch {
      grid = "8x8",
      format = "uint8",
      locals = { near = 8192, far = 8192 },
      writer = {
        "m.cpp",
        format = "metal",
        grid = grid,
        noc = noc,
        args = args,
        source = source:format(body),
      },
    }
  end

  -- Each core sends 32 multicasts, of which so many are linked to the next.
  local function chains(grid, linked)
    local body = "for (int i = 0; i < 32; i++) multicast(0, 0, 7, 7, 32, i < get_arg_val<int>(3));"
    return in_metal(body, grid, 0, linked)
  end

  it("sends chains of linked multicasts one after another", function()
    for _, linked in ipairs { 31, 0 } do
      local report = chains("0-7,0", linked)
      assert.is_true(report.cycles > 7 * chains("0,0", linked).cycles)
      assert.matches("the NoC's congestion", report.bottleneck, 1, true)
    end
  end)

  it("prices a chain that is allowed to stay open as if it had been ended", function()
    local report = findings.under({ allow = "multicast" }, function()
      return chains("0-7,0", 32)
    end)
    assert.is_nil(report.unmodelled)
    assert.near(1, report.cycles / chains("0-7,0", 31).cycles, 0.02)
  end)

  it("never deadlocks, and never overfills a link or a bank", function()
    local random = [[
      uint32_t near = get_arg_val<uint32_t>(0), far = get_arg_val<uint32_t>(1);
      uint32_t state = get_absolute_logical_x() * 131 + get_absolute_logical_y() * 977 + 1;
      for (uint32_t i = 0; i < 150; i++) {
        state = state * 1664525 + 1013904223;
        uint32_t x = state >> 29, y = state >> 26 & 7, bytes = 32 << (state >> 16) % 9, kind = (state >> 8) % 6;
        uint64_t bank = get_noc_addr_from_bank_id<true>(x, get_arg_val<uint32_t>(2));
        if (kind < 2) noc_async_read(kind ? bank : core(x, y, far), near, bytes);
        else if (kind < 4) noc_async_write(near, kind == 3 ? bank : core(x, y, far), bytes);
        else for (int linked = kind - 4; linked >= 0; linked--) multicast(x / 2, y / 2, x, y, bytes, linked);
      }]]
    for noc = 0, 1 do
      local report = in_metal(random, "8x8", noc)
      assert.is_nil(report.unmodelled)
      assert.matches("the NoC", report.bottleneck)
      for _, parts in ipairs { report.links, report.banks } do
        for _, part in ipairs(parts) do
          assert.is_true(part.utilisation <= 1)
        end
      end
    end
  end)
end)

describe("modelled DRAM traffic", function()
  -- Each core reads `pages` pages of 2 KiB from DRAM, starting at a bank of its own.
  local function read_dram(grid, pages, noc)
    local x <close> = tanto.Global(tanto.default_device(), "uint8", 12 * 2048, 11)
    return timing.launch {
      grid = grid,
      locals = { near = { size = 2048, format = "uint8" } },
      args = { x = x, pages = pages },
      reader = {
        "read.cpp",
        noc = noc,
        source = [[
        void kernel(global<uint8> x, local<uint8> near, uint32 pages, uint32 core_index) {
          for (uint32 i = 0; i < pages; i++) near.read(0, x, (core_index + i) % 12 * 2048, 2048);
          read_barrier();
        }]],
      },
    }
  end

  it("lets the speed-up flatten at DRAM's bandwidth", function()
    local x <close> = tanto.zeros({ 4096, 1024 }):to(tanto.default_device())
    local function run(cores)
      return timing.profiled(function()
        local y <close> = tanto.ops.tilize_untilize(x, { cores = cores })
        return y:report()
      end)
    end
    local one, four, half, all = run(1), run(4), run(32), run(64)
    assert_between(3.7, 4, one.cycles / four.cycles)
    assert_between(0.85, 1.2, half.cycles / all.cycles)
    -- Twelve banks peak at 24 bytes a cycle.
    assert_between(0.6 * 288, 288, 2 * 4096 * 1024 * 2 / all.cycles)
    assert.matches("DRAM", all.bottleneck)
    assert.matches("unpacker", one.bottleneck)
  end)

  it("makes contended DRAM reads slower on NoC 1, but not lone ones", function()
    assert_between(2, 3.5, read_dram("8x8", 64, 1).cycles / read_dram("8x8", 64, 0).cycles)
    assert_between(0.95, 1.05, read_dram("0,0", 64, 1).cycles / read_dram("0,0", 64, 0).cycles)
  end)

  it("loads the links of a packet's route and its bank, and no others", function()
    -- Bank 0 is at physical (0,11), and core (1,1) at (2,2).
    local routes = {
      [0] = "eject 2,2; inject 0,11; x 0,11; x 1,11; y 2,0; y 2,1; y 2,11",
      "eject 2,2; inject 0,11; x 0,2; x 3,2; x 4,2; x 5,2; x 6,2; x 7,2; x 8,2; x 9,2; "
        .. "y 0,10; y 0,11; y 0,3; y 0,4; y 0,5; y 0,6; y 0,7; y 0,8; y 0,9",
    }
    for noc = 0, 1 do
      local report, names = read_dram("1,1", 1, noc), {}
      for i, link in ipairs(report.links) do
        names[i] = ("%s %d,%d"):format(link.kind, link.x, link.y)
        assert.equal(noc, link.noc)
        assert_between(2048 / 32, 2048 / 28, link.utilisation * report.cycles)
      end
      table.sort(names)
      assert.equal(routes[noc], table.concat(names, "; "))
      assert_between(2048 / 24, 2048 / 21, report.banks[1].utilisation * report.cycles)
      assert.equal(0, report.banks[2].utilisation)
    end
  end)
end)
