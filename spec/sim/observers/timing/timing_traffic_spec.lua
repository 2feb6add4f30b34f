-- The model keeps a loop of transfers as one action, and must still time each packet.
local tanto = require "tanto"
local timing = require "spec.support.timing"

local BANKS, PAGE, PAGES = 12, 256, 64
-- From docs/profiling.md.
local BANK_BYTES_PER_CYCLE, READ_OF_A_PAGE = 22.2, 19 + 19

local function launch(body, grid)
  local x <close> = tanto.Global(tanto.default_device(), "uint8", PAGES * PAGE, 8)
  return timing.profiled(function()
    return tanto.launch {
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
  end)
end

local function loop(count, statement)
  return ("for (uint32 i = 0; i < %d; i++) %s"):format(count, statement)
end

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
      local least_accesses = report.banks[bank].utilisation * report.cycles / 8.5
      assert.near(bank <= 6 and 4 or 0, least_accesses, 1e-6)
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
    assert.near(64 * 50 * 2 * 1.025, into.utilisation * report.cycles, 1e-6)
    assert.is_true(into.utilisation <= 1)
  end)
end)
