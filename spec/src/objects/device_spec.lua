-- What a device says about its chip, and what closing it does.
local metal = require "spec.support.metal"
local support = require "spec.support"
local tanto = require "tanto"

local fails = support.fails
local device

before_each(function()
  tanto.default_device():close()
  device = tanto.default_device()
end)

describe("Device", function()
  it("has Wormhole's geometry", function()
    assert.equal(device, tanto.Device(tanto.Platform.get_default(), 0))
    assert.equal(tanto.Platform.get_default(), device:platform())
    assert.equal(0, device:id())
    assert.same({ 12, 1 }, { device:dram_grid_size() })
    assert.same({ 8, 8 }, { device:worker_grid_size() })
    assert.same({ 1, 1 }, { device:worker_core_from_logical_core(0, 0) })
    assert.same({ 6, 7 }, { device:worker_core_from_logical_core(4, 5) })
    assert.same({ 9, 9 }, { device:worker_core_from_logical_core(7, 7) })
    fails("bad_argument", function()
      device:worker_core_from_logical_core(8, 0)
    end, "outside the 8x8 grid")
    fails("bad_argument", function()
      tanto.Device(device:platform(), 8)
    end, "no device 8")
  end)

  it("has Blackhole's geometry if the setting arch says so", function()
    support.with_settings({ arch = "blackhole" }, { arch = "wormhole" }, function()
      local blackhole = tanto.default_device()
      assert.same({ 8, 1 }, { blackhole:dram_grid_size() })
      assert.same({ 13, 10 }, { blackhole:worker_grid_size() })
      assert.same({ 10, 11 }, { blackhole:worker_core_from_logical_core(7, 9) })
    end)
  end)

  it("closes for every handle, and opens again", function()
    local rig = support.rig()
    local global = rig.global("uint32", 16)
    tanto.default_device():close()
    fails("closed", rig.run)
    fails("closed", function()
      global:size()
    end)
    fails("closed", function()
      tanto.Program(rig.device)
    end)
    assert.not_equal(rig.device, tanto.default_device())
    local x = tanto.rand { 64, 64 }
    assert.is_true(tanto.ops.tilize_untilize(x):equal(x))
  end)

  it("gives the sizes of its parts", function()
    assert.same({
      dram = { bank_count = 12, bank_bytes = 1 << 30, base = 4096, alignment = 32 },
      l1 = { bank_count = 64, bank_bytes = 1464 << 10, base = 0x19C40, alignment = 16 },
      noc_width = 10,
      noc_height = 12,
      pipe_count = 32,
      semaphore_count = 16,
    }, device:chip())
    assert.equal((1464 << 10) - 0x19C40, device:free_l1_bytes())
    local other <close> = tanto.Device(device:platform(), 1, { arch = "blackhole" })
    assert.same(
      { 8, 64, 130 },
      { other:chip().dram.bank_count, other:chip().dram.alignment, other:chip().l1.bank_count }
    )
    other:close()
    assert.same({ 0, 11 }, { device:bank_core("dram", 0) })
    fails("bad_argument", function()
      device:bank_core("l1", 64)
    end, "no L1 bank 64")
  end)

  it("has its L1 floor at the lowest buffer", function()
    assert.equal(1464 << 10, device:l1_floor())
    local row <close> = tanto.Local(device, "uint8", 4096)
    assert.equal(row:address(), device:l1_floor())
  end)
end)

describe("coordinates", function()
  after_each(function()
    tanto.configure { coordinates = "physical" }
  end)

  it("are of the setting's kind, for the host and for each launch of a kernel", function()
    local rig = metal.rig "4,5"
    rig.buffer(0, "uint32", 1)
    local source = [[void kernel_main() {
      auto out = (volatile uint32_t *)get_write_ptr(0);
      uint64_t bank = get_noc_addr_from_bank_id<false>(0, 0), own = get_noc_addr(0);
      out[0] = my_x[0], out[1] = my_y[1], out[2] = own >> 36 & 63, out[3] = own >> 42;
      out[4] = bank >> 36 & 63, out[5] = bank >> 42; }]]
    rig.metal("reader", source)
    -- Bank 0 is on core (1,4). Wormhole's translated workers start at (18,18).
    for _, case in ipairs {
      { "physical", 6, 7, 2, 5 },
      { "translated", 22, 23, 19, 22 },
      { "physical", 6, 7, 2, 5 },
    } do
      local kind, x, y, bank_x, bank_y = table.unpack(case)
      tanto.configure { coordinates = kind }
      assert.equal(kind, tanto.settings().coordinates)
      assert.same({ x, y }, { device:worker_core_from_logical_core(4, 5) })
      rig.run()
      local found = rig.queue:enqueue_read_at(
        { memory = "l1", x = 4, y = 5, address = device:chip().l1.base },
        24
      )
      assert.same({ x, y, x, y, bank_x, bank_y, 25 }, { ("<I4I4I4I4I4I4"):unpack(found) })
      tanto.launch {
        grid = "4,5",
        args = { x = x, y = y },
        reader = function(k)
          assert(k.core.physical_x == k.x and select(2, k.physical(4, 5)) == k.y)
        end,
      }
    end
  end)

  it("that are translated serve the ops that multicast", function()
    tanto.configure { coordinates = "translated" }
    assert.is_true(
      tanto.ops
        .matmul(tanto.ones { 256, 64 }, tanto.ones { 64, 256 })
        :equal(tanto.full({ 256, 256 }, 64))
    )
  end)

  it("come from TANTO_COORDINATES too", function()
    local script = "print(require('tanto').default_device():worker_core_from_logical_core(0, 0))"
    assert.equal(
      "18\t18\n",
      (support.run { "env", "TANTO_COORDINATES=translated", support.program, "-e", script })
    )
    fails("bad_argument", function()
      tanto.configure { coordinates = "virtual" }
    end, "physical or translated")
  end)
end)
