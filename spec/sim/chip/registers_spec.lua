-- The wall clock, and a circular buffer's interface and counters, as Metal kernels reach them.
-- Pointers wrap as in upstream's dataflow_api.h and llk_io_pack.h.
local metal = require "spec.support.metal"
local support = require "spec.support"
local words_of = require "spec.support.words_of"

describe("a circular buffer's interface", function()
  it("moves a pointer anywhere through a reference, and not through a copy", function()
    local source = [[BEGIN
      LocalCBInterface &cb = get_local_cb_interface(1), saved = cb, copy = cb;
      const uint32_t start = cb.fifo_limit - cb.fifo_size;
      copy.fifo_wr_ptr += 32;
      out[0] = get_write_ptr(1) - start;
      cb.fifo_wr_ptr += 48;
      cb_reserve_back(1, 1), cb_push_back(1, 1);
      out[1] = get_write_ptr(1) - start;
      cb_push_back(1, 3);
      out[2] = get_write_ptr(1) - start;
      cb.fifo_rd_ptr = start + 3 * cb.fifo_page_size;
      cb_wait_front(1, 1), cb_pop_front(1, 1);
      out[3] = cb.fifo_rd_ptr - start;
      out[4] = *get_cb_tiles_received_ptr(1), out[5] = *get_cb_tiles_acked_ptr(1);
      cb = saved;
      out[6] = get_write_ptr(1) - start, out[7] = cb.fifo_num_pages, out[8] = cb.tiles_received;
    END]]
    local words = words_of(9, source, nil, function(rig)
      rig.buffer(1, "bfloat16", 4)
    end)
    assert.same({ 0, 2048 + 48, 4 * 2048 + 48, 0, 4, 1, 0, 4, 0 }, words)
  end)

  -- As ttnn's convolutions do when they reuse activations.
  it("lets a kernel that has stored to a pointer reserve across the buffer's end", function()
    local source = [[BEGIN
      const uint32_t start = get_write_ptr(1);
      get_local_cb_interface(1).fifo_wr_ptr = start;
      cb_reserve_back(1, 4), cb_push_back(1, 3), cb_wait_front(1, 3), cb_pop_front(1, 3);
      cb_reserve_back(1, 4);
      out[0] = get_write_ptr(1) - start;
    END]]
    local words = words_of(1, source, nil, function(rig)
      rig.buffer(1, "bfloat16", 4)
    end)
    assert.same({ 3 * 2048 }, words)
  end)

  it("lets a math kernel store at the back only once its reserve is met", function()
    local run = metal.pipeline(
      [[void kernel_main() {
        init_sfpu(0, 16);
        for (uint32_t i = 1; i <= 6; i++) {
          cb_reserve_back(16, 1);
          uint32_t back = i % 2 ? get_local_cb_interface(16).fifo_wr_ptr << 4 : get_write_ptr(16);
          PACK(*reinterpret_cast<volatile uint32_t *>(back) = i);
          cb_push_back(16, 1);
        }
        // Its own pop makes this room.
        cb_reserve_back(1, 2), cb_push_back(1, 2), cb_wait_front(1, 2), cb_reserve_back(1, 2);
        PACK(ASSERT(get_local_cb_interface(1).fifo_wr_ptr << 4 == get_write_ptr(1)));
        cb_pop_front(1, 2), cb_push_back(1, 2);
      }]],
      { tiles = 2 }
    )
    local out = run("", "", 6)
    for i = 1, 6 do
      assert.equal(i, (string.unpack("<I4", out, 2048 * (i - 1) + 1)))
    end
  end)

  it("steers the unpacker and the packer, in words of 16 bytes", function()
    local run = metal.pipeline(
      [[#include "experimental/circular_buffer.h"
      void kernel_main() {
        auto &in = get_local_cb_interface(0), &out = get_local_cb_interface(16);
        const uint32_t start = out.fifo_wr_ptr;
        PACK(ASSERT(out.fifo_page_size == 128 && start << 4 == get_write_ptr(16)));
        PACK(ASSERT(experimental::CircularBuffer(16).get_write_ptr() == start));
        init_sfpu(0, 16), cb_wait_front(0, 2), cb_reserve_back(16, 2);
        in.fifo_rd_ptr += get_arg_val<uint32_t>(0);
        tile_regs_acquire(), copy_tile(0, 0, 0), tile_regs_commit(), tile_regs_wait();
        out.fifo_wr_ptr += 128;
        pack_tile(0, 16);
        PACK(ASSERT(out.fifo_wr_tile_ptr == 128));
        out.fifo_wr_tile_ptr = 0, out.fifo_wr_ptr = start;
        pack_tile(0, 16), tile_regs_release();
        out.fifo_wr_ptr += 130;
        cb_push_back(16, 2), cb_pop_front(0, 2);
        PACK(ASSERT(out.fifo_wr_ptr == start + 130 && out.tiles_received == 2));
        UNPACK(ASSERT(in.tiles_acked == 2));
      }]],
      { tiles = 2 }
    )
    local x = metal.tiles(2, function(i)
      return i % 251
    end)
    assert.equal(x:sub(49, 48 + 2048):rep(2), run(x, "", 2, { 3 }))
    for _, words in ipairs { 129, 1 << 27, -1 } do
      support.fails("out_of_bounds", function()
        run(x, "", 2, { words })
      end, "math.cpp:9")
    end
  end)

  it("has counters that order a kernel's reads as a wait does", function()
    local rig = metal.rig()
    rig.buffer(0, "uint32", 1)
    rig.metal(
      "reader",
      [[void kernel_main() {
        for (uint32_t i = 0; i < 3; i++) {
          while (*get_cb_tiles_acked_ptr(0) != i) {}
          *(volatile uint32_t *)get_write_ptr(0) = 70 + i;
          cb_push_back(0, 1);
        }
      }]]
    )
    rig.metal(
      "writer",
      [[void kernel_main() {
        for (uint32_t i = 0; i < 3; i++) {
          while (reg_read(uintptr_t(get_cb_tiles_received_ptr(0))) == i) {}
          ASSERT(*(volatile uint32_t *)get_read_ptr(0) == 70 + i);
          cb_pop_front(0, 1);
        }
      }]]
    )
    support.with_settings({ check = "strict" }, { check = "basic" }, function()
      assert.same({}, rig.run().warnings)
    end)
  end)

  it("refuses the stores that it cannot honour", function()
    local rig = metal.rig()
    rig.buffer(0, "uint32", 1)
    local kernel = rig.metal(
      "reader",
      [[void kernel_main() {
        const uint32_t which = get_arg_val<uint32_t>(0);
        if (which == 1) get_local_cb_interface(0).fifo_page_size = 64, invalidate_l1_cache();
        if (which == 2) *get_cb_tiles_received_ptr(0) = 1;
        if (which == 3) *(volatile uint32_t *)RISCV_DEBUG_REG_WALL_CLOCK_L = 1;
        if (which == 4) DPRINT << get_local_cb_interface(7).fifo_size;
        if (which == 5) DPRINT << get_local_cb_interface(which << 20).fifo_size;
      }]]
    )
    for which, case in ipairs {
      { "assertion", "changing the size or the pages" },
      { "assertion", "writing a counter" },
      { "out_of_bounds", "can only be read" },
      { "out_of_bounds", "does not exist on this core" },
      { "assertion", "no circular buffer with this index" },
    } do
      kernel:set_args(rig.grid, { which })
      support.fails(case[1], rig.run, case[2], "reader.cpp:" .. 2 + which)
    end
  end)
end)

describe("the wall clock", function()
  it("counts the kernel's instructions, whether or not a checker looks on", function()
    local function run()
      return words_of(
        3,
        [[BEGIN
          uint32_t first, second;
          asm volatile("lw %0, 0(%2); nop; nop; nop; lw %1, 0(%2)"
                       : "=&r"(first), "=&r"(second) : "r"(RISCV_DEBUG_REG_WALL_CLOCK_L));
          uint64_t start = get_timestamp();
          riscv_wait(5000);
          out[0] = second - first, out[1] = (c_tensix_core::read_wall_clock() - start) / 100;
          out[2] = start >> 32;
        END]]
      )
    end
    assert.same({ 4, 50, 0 }, run())
    support.with_settings({ check = "strict" }, { check = "basic" }, function()
      assert.same({ 4, 50, 0 }, run())
    end)
  end)
end)
