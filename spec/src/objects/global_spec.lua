local support = require "spec.support"
local tanto = require "tanto"

local fails = support.fails

describe("Global", function()
  it("rounds its bytes up to whole pages", function()
    local device = tanto.default_device()
    local global = tanto.Global(device, "bfloat16", 1500, 10)
    assert.same({ "bfloat16", 1500, 1024, 10, 4096, 2048 }, {
      global:data_format(),
      global:size(),
      global:page_size(),
      global:log2_page_size(),
      global:bytes(),
      global:page_bytes(),
    })
    assert.equal(device, global:device())
    assert.equal(2176, tanto.Global(device, "bfloat8_b", 2048, 10):bytes())
    fails("bad_argument", function()
      tanto.Global(device, "bfloat8_b", 1000, 10)
    end, "whole tiles")
    fails("bad_argument", function()
      tanto.Global(device, "uint8", 1, 40)
    end, "at most")
  end)

  it("takes an equal share of each bank, and coalesces what is freed", function()
    tanto.default_device():close()
    local device = tanto.default_device()
    local function global(pages_per_bank)
      return tanto.Global(device, "uint8", 12 * 1024 * pages_per_bank, 10)
    end
    local a, b, c, d = global(1), global(2), global(1), global(1)
    local start = a:address()
    assert.same(
      { 1024, 3072, 4096 },
      { b:address() - start, c:address() - start, d:address() - start }
    )
    a:release()
    c:release()
    b:release()
    assert.equal(start, global(4):address())
  end)

  it("reports a full DRAM, and collects garbage before it gives up", function()
    local device, held = tanto.default_device(), {}
    local function third_of_dram()
      return tanto.Global(device, "uint32", 1000 << 20, 10)
    end
    collectgarbage "stop"
    finally(function()
      collectgarbage "restart"
    end)
    for _ = 1, 8 do
      third_of_dram()
    end
    for i = 1, 3 do
      held[i] = third_of_dram()
    end
    fails("dram_overflow", third_of_dram, "each DRAM bank")
    table.remove(held):release()
    assert.equal(1000 << 20, third_of_dram():size())
  end)

  it("makes the collector run sooner, the larger it is", function()
    local alive = setmetatable({}, { __mode = "k" })
    local most = 0
    for _ = 1, 100 do
      alive[tanto.Global(tanto.default_device(), "uint8", 64 << 20, 10, { uninitialized = true })] =
        true
      local count = 0
      for _ in pairs(alive) do
        count = count + 1
      end
      most = math.max(most, count)
    end
    assert.is_true(most <= 8, most)
  end)

  for name, options in pairs {
    ["pages smaller than their stride"] = { page_bytes = 48 },
    ["L1 banks"] = { page_bytes = 64, memory = "l1" },
    shards = { page_bytes = 64, shard = { strategy = "height", grid = "2-5,3", shape = { 5, 1 } } },
  } do
    it("keeps its content over " .. name, function()
      local rig = support.rig()
      local global = tanto.Global(rig.device, "uint32", 288, nil, options)
      local content = tanto.arange(288, { dtype = "uint32" }):to_bytes()
      rig.queue:enqueue_write(global, content)
      assert.equal(content, rig.queue:enqueue_read(global))
    end)
  end
end)
