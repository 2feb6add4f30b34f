-- A kernel whose code or RAM would not fit a card's processor gets a warning.
local metal = require "spec.support.metal"
local support = require "spec.support"
local tanto = require "tanto"

describe("a kernel's sizes", function()
  it("count its deepest stack and its statics, but not its messages", function()
    local report = metal.run_body(([[
      static volatile uint32_t table[300];
      auto deep = [](uint32_t n) __attribute__((noinline)) { volatile char bytes[3000]; bytes[n] = 1; };
      deep(table[0]);
      if (table[1]) DPRINT << "%s";]]):format(("x"):rep(5000)))
    local sizes = report.sizes.reader
    assert.near(3032, sizes.stack_bytes, 32)
    assert.near(1200, sizes.data_bytes, 4)
    assert.same({ 16384, 4096 }, { sizes.code_capacity, sizes.ram_capacity })
    assert.is_nil(report.sizes.math)
    assert.same({}, report.warnings)
  end)

  it("are held to the room of its kind and its chip", function()
    local function fits(kind, words)
      local source = ("void kernel(uint32 n) { uint32 row[%d]; row[n] = 1; assert(row[n]); }"):format(
        words
      )
      local report = tanto.launch { [kind] = { source = source }, args = { n = 0 } }
      assert.near(4 * words + 16, report.sizes[kind].stack_bytes, 16)
      return #report.warnings == 0
    end
    assert.same({ true, false }, { fits("writer", 1250), fits("writer", 1300) })
    assert.same({ true, false }, { fits("math", 600), fits("math", 650) })
    support.with_settings({ arch = "blackhole" }, { arch = "wormhole" }, function()
      assert.same({ true, false }, { fits("reader", 2500), fits("reader", 2600) })
    end)
  end)
end)
