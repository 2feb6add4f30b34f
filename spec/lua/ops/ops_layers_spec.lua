-- The layers of a network, in the cases that random ones do not reach.
local oracle = require "spec.support.oracle"
local tanto = require "tanto"

local ones = tanto.ones

describe("a layer", function()
  it("norms a constant row to its bias, however large that is", function()
    local y = tanto
      .full({ 2, 100 }, 12345.678, { dtype = "float32" })
      :layer_norm { bias = ones { 100 } }
    assert(y:equal(ones({ 2, 100 }, { dtype = "float32" })))
  end)

  it("keeps its bound over long sums, and in little L1", function()
    local function near(mean, ...)
      return (tanto.randn({ ... }, { dtype = "float32", seed = mean }) + mean):to_host()
    end
    oracle.checking(function(check)
      check("attention", { near(0, 2, 8), near(1, 30000, 8), near(5, 30000, 8) })
      check("layer_norm", { near(1000, 32, 40000) })
      local outliers = near(0, 16, 65536)
      outliers:set(1, 1, 1e7)
      check("layer_norm", { outliers })
      check("avg_pool2d", { near(3, 100, 120, 2), { 100, 120 } })
      local shard = { strategy = "height", grid = "0,0", shape = { 1, 1100 << 10 } }
      local _ <close> = tanto
        .zeros({ 1, 1100 << 10 }, { dtype = "uint8" })
        :to(tanto.default_device(), { shard = shard })
      local x = near(1, 200, 300)
      check("attention", { x, x, x }, { causal = true, mask = near(0, 200) })
      check("permute", { x, { 2, 1 } })
      check("conv2d", { near(1, 20, 20, 100), near(2, 200, 100, 3, 3) })
    end)
  end)

  it(
    "attends without writing its scores to DRAM, or reading the keys that it cannot see",
    function()
      local x = tanto.randn({ 1024, 32 }):tilize()
      local whole, causal =
        x:attention(x, x):report(), x:attention(x, x, { causal = true }):report()
      assert.equal(x:global():bytes(), whole.dram_written_bytes)
      assert(causal.dram_read_bytes < 0.6 * whole.dram_read_bytes)
    end
  )
end)
