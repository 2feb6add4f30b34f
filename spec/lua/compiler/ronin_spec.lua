-- Ronin's compiler has features beyond the Tanto specification. They must work in a Tanto kernel, in
-- its translation, in a Lua kernel, and in the Metal kernels that Ronin generates.
local metal = require "spec.support.metal"
local support = require "spec.support"
local tanto = require "tanto"
local translated = require "spec.support.translated"

local device = tanto.default_device()
local PAGE, PAGES = 24, 30 -- more pages than banks, of a size that is no power of two

-- Element i holds i.
local function counting(page_size, memory)
  local size, words = page_size * PAGES, {}
  for i = 1, size do
    words[i] = ("<I4"):pack(i - 1)
  end
  local global =
    tanto.Global(device, "uint32", size, { page_bytes = 4 * page_size, memory = memory })
  tanto.Queue(device, 0):enqueue_write(global, table.concat(words), true)
  return global
end

-- The kernel copies 8 elements from offset 8 of page 13 to offset 16 of page 26.
local function check_move(kernel, page_size, memory)
  local x = counting(page_size, memory)
  if kernel.format == "metal" then
    kernel.args = { x:address(), kernel.args, "room" }
  end
  tanto.launch {
    args = { x = x },
    locals = { room = { size = 8, format = "uint32" } },
    reader = kernel,
  }
  local bytes = tanto.Queue(device, 0):enqueue_read(x)
  for i = 0, page_size * PAGES - 1 do
    local offset = i - (26 * page_size + 16)
    local wanted = offset >= 0 and offset < 8 and 13 * page_size + 8 + offset or i
    assert.equal(wanted, (("<I4"):unpack(bytes, 4 * i + 1)))
  end
end

local function by_pages(type, from)
  return {
    source = ([[
      constexpr uint32 DEALT = cyclic;
      void fetch(local<uint32> room, %s x) { room.read(0, x, %s, 8); }
      void kernel(%s x, local<uint32> room) {
        fetch(room, x); read_barrier();
        room.write(0, x, 26, 16, 8); write_barrier();
      }]]):format(type, from or "13, 8", type),
  }
end

describe("a global with a distribution", function()
  for type, place in pairs {
    ["global<uint32, DEALT>"] = { PAGE },
    ["global<uint32, block, true>"] = { PAGE },
    ["global<uint32, linear, 2 - 1>"] = { 32 },
    ["global<uint32, linear, false>"] = { 32, "l1" },
  } do
    it("moves by pages as " .. type, function()
      check_move(by_pages(type), place[1], place[2])
      translated.with(function()
        check_move(by_pages(type), place[1], place[2])
      end)
    end)
  end

  it("moves by pages in a Lua kernel", function()
    check_move({
      function(k)
        k.room:read(0, k.x, 13, 8, 8)
        k.read_barrier()
        k.room:write(0, k.x, 26, 16, 8)
        k.write_barrier()
      end,
    }, PAGE)
  end)

  it("moves by pages in Ronin's Metal kernels", function()
    local text = [[
      #include "tanto/dataflow.h"
      void kernel_main() {
        uint32 x = get_arg_val<uint32>(0), page = get_arg_val<uint32>(1), room = get_arg_val<uint32>(2);
        noc_async_read_%s_dram(room, x, page, 13, 8 << 2, 8 << 2), noc_async_read_barrier();
        noc_async_write_%s_dram(room, x, page, 26, 16 << 2, 8 << 2), noc_async_write_barrier();
      }]]
    check_move({ source = text:format("cyclic", "block"), format = "metal", args = 4 * PAGE }, PAGE)
    check_move({ source = text:format("linear", "linear"), format = "metal", args = 7 }, 32)
  end)

  it("keeps a transfer within one of its pages", function()
    support.fails("out_of_bounds", function()
      check_move(by_pages("global<uint32, cyclic>", "13, 17"), PAGE)
    end, "8 elements at offset 17 would pass the end of page 13 of 'x', which has 24")
    support.fails("out_of_bounds", function()
      check_move(by_pages("global<uint32, cyclic>", "30, 0"), PAGE)
    end, "there is no page 30 in 'x', which has 30")
  end)

  it("must be in L1 if its type says so", function()
    support.fails("bad_argument", function()
      check_move(by_pages "global<uint32, linear, false>", 32)
    end, "which is in L1, but got one in DRAM")
  end)
end)

it("Ronin's Metal kernels get Tanto's SFPU methods", function()
  local run = metal.pipeline [[
    #include "tanto/compute.h"
    void kernel_main() {
      tanto_compute_init(), tanto_unpack_unary_init(0), tanto_copy_init(), tanto_pack_init(16);
      cb_wait_front(0, 1), cb_reserve_back(16, 7), tile_regs_acquire(), tile_regs_wait();
      for (uint32 i = 0; i < 7; i++) copy_tile(0, 0, i);
      tanto_gelu_init(), gelu_tile(0);
      tanto_erf_init(), erf_tile(1, FAST_AND_APPROX);
      tanto_asin_init(), asin_tile(2);
      tanto_power_init(), power_tile(3, 3);
      tanto_logical_not_init(), logical_not_tile(4);
      tanto_recip_init(), recip_tile(4);
      tanto_cast_init(), tanto_cast_bf16_u16(5), tanto_cast_u16_bf16(5);
      tanto_rsub_dst_init(), rsub_binary_tile(6, 3);
      for (uint32 i = 0; i < 7; i++) pack_tile(i, 16);
      tile_regs_commit(), tile_regs_release(), cb_push_back(16, 7);
    }]]
  local x = metal.tiles(1, function()
    return 0.96875
  end)
  local out = run(x, x, 7)
  -- From Python's math module, and 0.96875 ^ 3 = 0.90915.
  for slot, wanted in ipairs { 0.8074, 0.8293, 1.3201, 0.9091, math.huge, 0, -0.0596 } do
    local got = metal.element(out, (slot - 1) * 1024)
    assert(
      got == wanted or math.abs(got - wanted) < 0.004,
      ("slot %d has %g"):format(slot - 1, got)
    )
  end
end)
