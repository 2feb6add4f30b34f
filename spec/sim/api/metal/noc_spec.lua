-- Transfers, command buffers, inline writes and the NoC's objects. Values follow upstream's
-- noc_nonblocking_api.h, and the ISA's description of NOC_AT_LEN_BE.
local metal = require "spec.support.metal"
local support = require "spec.support"
local tanto = require "tanto"
local words_of = require "spec.support.words_of"

-- Core (0,0) runs the body with 64 zeros at `out`, and the words 100, 101, ... at `from`.
-- `here` and `there` are NoC addresses of `out`, on this core and on the next.
local function run(count, body, given, prepare)
  local source = [[#include "api/dataflow/noc.h"
    BEGIN
      if (get_absolute_logical_x() != 0) return;
      const uint32_t to = uintptr_t(out), from = to + 1024;
      const uint64_t here = get_noc_addr(to), there = get_noc_addr(19, 18, to);
      for (int i = 0; i < 64; i++) out[i] = 0, out[256 + i] = 100 + i;
      ]] .. body .. [[
      noc_async_full_barrier();
    END]]
  given = given or {}
  given.cores = "0-1,0"
  return words_of(count, source, given, prepare)
end

-- `count` words, all 0 but those that `values` has, by their index from 0.
local function sparse(count, values)
  local words = {}
  for i = 1, count do
    words[i] = values[i - 1] or 0
  end
  return words
end

describe("the NoC", function()
  it("answers to both kinds of coordinates, through functions and objects", function()
    local words = words_of(
      6,
      [[#include "api/dataflow/noc.h"
      BEGIN
        Noc noc;
        CircularBuffer cb(0);
        Semaphore ready(0), done(1);
        uint32_t x = get_absolute_logical_x();
        if (x == 0) {
          out[32] = 1000;
          noc.async_write_multicast(use<CircularBuffer::AddrSelector::WRITE_PTR>(cb), cb, 16, 4,
              {.offset_bytes = 128}, {19, 18, 22, 18, 128});
          ready.set(VALID);
          ready.set_multicast(noc, 2, 1, 6, 1, 4);
          noc.async_write_barrier();
          done.wait(4);
          for (int i = 1; i < 5; i++) out[i] = out[4 * i + 8];
          out[0] = my_x[noc_index];
          noc_async_read_one_packet_set_state(get_noc_addr(MEM_ZEROS_BASE), 4);
          out[8] = 7;
          noc_async_read_one_packet_with_state(MEM_ZEROS_BASE, uintptr_t(out + 8));
          noc_async_read_barrier();
          out[5] = out[8];
        } else {
          ready.wait(VALID);
          out[0] = out[32] + my_x[0];
          noc.async_write(cb, UnicastEndpoint(), 4, {}, {18, 18, uintptr_t(out + 4 * x + 8)});
          noc.async_write_barrier();
          done.up(noc, 1, 1, 1);
          noc.async_atomic_barrier();
        }
      END]],
      { cores = "0-4,0" },
      function(rig)
        tanto.Semaphore(rig.program, rig.grid, 0)
        tanto.Semaphore(rig.program, rig.grid, 0)
      end
    )
    assert.same({ 1, 1002, 1003, 1004, 1006, 0 }, words)
  end)

  it("moves any stretch of a Global for Ronin's kernels", function()
    local rig, bytes = metal.rig(), tanto.rand({ 16384 }, { seed = 4 }):to_bytes()
    local from, to = rig.global("bfloat16", 16384, bytes), rig.global("bfloat16", 16384)
    rig.metal(
      "reader",
      [[
      #include "tanto/dataflow.h"
      void kernel_main() {
        auto arg = get_arg_val<uint32>;
        noc_async_read_global_dram(arg(4), arg(0), arg(1), 96, 30016);
        noc_async_read_barrier();
        noc_async_write_global_dram(arg(4), arg(2), arg(3), 1024, 30016);
        noc_async_write_barrier();
      }]],
      { args = { from, to, tanto.Local(rig.program, rig.grid, "bfloat16", 16384) } }
    )
    rig.run()
    assert.equal(bytes:sub(97, 96 + 30016), rig.queue:enqueue_read(to):sub(1025, 1024 + 30016))
  end)
end)

describe("a command buffer", function()
  it("keeps the core and the size of the last call, whichever call that was", function()
    local words = run(
      52,
      [[noc_async_write(from + 64, there, 64);
      noc_async_write_barrier();
      noc_async_read_one_packet_set_state(here, 9000); // too long, but never sent
      noc_async_read_one_packet_set_state(here, 8);
      noc_async_read_one_packet_with_state(from, to);
      noc_async_read(there, to + 16, 12);
      noc_async_read_one_packet_with_state(to + 16, to + 32);
      noc_async_read_set_state(here);
      noc_async_read_one_packet_with_state_with_trid(from, 32, to + 48, 1);
      noc_async_read_with_state(from, to + 64, 4);
      noc_async_read_one_packet_with_state(from + 16, to + 80);

      noc_async_write_one_packet_set_state(here, 8);
      noc_semaphore_set_remote(from, there + 128);
      noc_async_write_one_packet_with_trid_set_state(there, write_reg_cmd_buf);
      noc_async_write_one_packet_with_state(from, to + 96);
      noc_async_write_one_packet_with_trid_with_state(from + 48, to + 144, 8, 1, write_reg_cmd_buf);
      noc_async_write_one_packet_with_trid(from, here + 112, 12, 1);
      noc_async_write_one_packet_with_state(from + 16, to + 128);
      noc_async_write_barrier();
      noc_async_read(there + 144, to + 144, 8);

      noc_async_read(get_noc_addr(get_arg_val<uint32_t>(1)), get_arg_val<uint32_t>(2), 8192 + 8);
      noc_async_read_one_packet_with_state(from, to + 192);]],
      nil,
      function(rig)
        local function memory()
          return tanto.Local(rig.program, rig.grid, "uint32", 4096)
        end
        return { memory(), memory() }
      end
    )
    -- stylua: ignore
    assert.same({
      100, 101, 0, 0,   116, 117, 118, 0,   120, 121, 122, 0,   108, 109, 110, 0,
      100, 0, 0, 0,     104, 0, 0, 0,       100, 101, 0, 0,     100, 101, 102, 0,
      104, 105, 106, 0, 112, 113, 0, 0,     0, 0, 0, 0,         0, 0, 0, 0,
      100, 101, 0, 0,
    }, words)
  end)

  it("is refused while it lacks a part, or holds another kind of request", function()
    local rig = metal.rig()
    rig.buffer(0, "uint32", 1)
    local kernel = rig.metal(
      "reader",
      [[void kernel_main() {
        const uint32_t to = get_write_ptr(0);
        const uint64_t here = get_noc_addr(to);
        switch (get_arg_val<uint32_t>(0)) {
        case 1: return noc_async_read_with_state(to, to, 4);
        case 2: return noc_async_read_set_state(here), noc_async_read_one_packet_with_state(to, to);
        case 3: return noc_inline_dw_write_set_state(here), noc_inline_dw_write_with_state(1);
        case 4: return noc_semaphore_inc(here, 1), noc_inline_dw_write_with_state(1);
        case 5: return noc_inline_dw_write_set_state(here, 0, 15, 4);
        case 6: return noc_async_read_set_state(here, 2);
        case 7: return noc_async_read(get_system_memory_noc_addr(0, 32, 0), to, 32);
        case 8: return noc_async_read_one_packet_set_state(here, 9000), noc_async_read_one_packet_with_state(to, to);
        }
      }]]
    )
    for which, case in ipairs {
      { "uninitialized", "the address of a read" },
      { "uninitialized", "the size of a read" },
      { "uninitialized", "the value of an inline write" },
      { "uninitialized", "set up for an increment" },
      { "out_of_bounds", "no command buffer 4" },
      { "out_of_bounds", "no NoC 2" },
      { "out_of_bounds", "the host's memory" },
      { "assertion", "its state has 9000 bytes" },
    } do
      kernel:set_args(rig.grid, { which })
      support.fails(case[1], rig.run, case[2], "reader.cpp:" .. 4 + which)
    end
  end)
end)

describe("an inline write", function()
  it("writes the enabled bytes, each from its own lane of the value", function()
    local body = [[noc_inline_dw_write(here, 0x44332211, 0x5);
      noc_inline_dw_write(here + 6, 0x44332211, 0x3);
      noc_inline_dw_write(here + 17, 0x44332211);
      noc_inline_dw_write(here + 44, 0x44332211, 0xFF);
      noc_inline_dw_write(here + 60, 0x44332211, 0xFF);

      noc_inline_dw_write_set_state<false, true>(here + 64, 0x44332211, 0x8);
      noc_inline_dw_write_with_state(7);
      noc_inline_dw_write_with_state<true>(7, to + 68);
      noc_inline_dw_write_with_state<true, true, false, false, true>(7, to + 72);
      noc_inline_dw_write_with_state<false, true, false, true, true>(9, NOC_XY_ENCODING(19, 18));
      noc_async_write_barrier();
      noc_async_read(there + 72, to + 88, 4);]]
    local expected = sparse(24, {
      [0] = 0x00330011,
      [1] = 0x44330000,
      [4] = 0x44332200,
      [5] = 0x00000011,
      [8] = 0x44332211,
      [11] = 0x44332211,
      [15] = 0x44332211,
      [16] = 0x44000000,
      [17] = 0x44332211,
      [18] = 7,
      [22] = 9,
    })
    assert.same(expected, run(24, body))
    support.with_settings(
      { check = "strict", schedule = 3 },
      { check = "basic", schedule = false },
      function()
        assert.same(expected, run(24, body))
      end
    )
  end)
end)

describe("Noc", function()
  it("has upstream's members and endpoints", function()
    local row = tanto.tensor({ { 7, 8, 9, 10, 11, 12, 13, 14 } }, { dtype = "uint32" })
    local x = row:to(tanto.default_device())
    local words = run(
      48,
      [[Noc noc;
      UnicastEndpoint peer;
      CircularBuffer cb(0);
      CoreLocalMem<uint32_t> near(to), source((uint32_t *)from);
      auto lock = cb.scoped_lock();
      auto tensor = TensorAccessor(TensorAccessorArgs<0>(), get_arg_val<uint32_t>(1), 32);
      noc.async_read(PageView(tensor), near, 8, {.page_id = 0}, {});
      noc.async_read(*tensor.pages(0, 1).begin(), near, 4, {.offset_bytes = 16}, {16});

      noc.set_async_read_state(peer, 999, {18, 18});
      noc.async_read_with_state(peer, cb, 8, {.addr = from}, {32});
      noc.set_async_read_state<Noc::VcSelection::DEFAULT, 16>(peer, 4, {18, 18});
      noc.async_read_with_state<Noc::VcSelection::DEFAULT, 16>(peer, cb, 12, {.addr = from}, {48});
      noc.set_async_write_state(peer, 999, {18, 18});
      noc.async_write_with_state(source + 4, peer, 8, {}, {.addr = to + 64});
      noc.set_async_write_state<Noc::ResponseMode::POSTED, 16>(peer, 4, {18, 18});
      noc.async_write_with_state<Noc::ResponseMode::POSTED, 16>(source, peer, 12, {}, {.addr = to + 80});
      noc.inline_dw_write(peer, 0x0605, {18, 18, to + 96}, 0x2);
      noc.async_write(peer, peer, 4, {.addr = from + 32}, {18, 18, to + 112});

      noc.async_write_multicast(source, cb, 8, 1, {}, {19, 18, 19, 18, 128});
      // Upstream sends this on the kernel's own NoC, where these corners are in order.
      noc_async_write_multicast<16>(from + 16, get_noc_multicast_addr(18, 18, 19, 18, to + 176), 4, 1, false, 1);
      noc.async_write_barrier();
      noc.async_read(peer, near, 8, {19, 18, to + 128}, {128});
      noc.async_read(peer, near, 4, {19, 18, to + 176}, {176});

      auto at = source;
      out[36] = *++at, out[37] = *at++, out[38] = *at--, out[39] = *(at - 1);
      out[40] = at - source, out[41] = source - at, out[42] = source < at && at != source && at;
      out[43] = noc.is_local_addr(here) + 2 * noc.is_local_addr(there) + 4 * noc.is_local_bank(18, 18);]],
      { params = { x:accessor_args() }, args = { x } }
    )
    -- stylua: ignore
    assert.same({
      7, 8, 0, 0,      11, 0, 0, 0,         100, 101, 0, 0,       100, 0, 0, 0,
      104, 105, 0, 0,  100, 0, 0, 0,        0x600, 0, 0, 0,       108, 0, 0, 0,
      100, 101, 0, 0,  101, 101, 102, 100,  1, 0x3FFFFFFF, 1, 5,  104, 0, 0, 0,
    }, words)
  end)
end)

describe("NoC 1, under translated coordinates,", function()
  it("counts the untranslated ones from the opposite corner", function()
    support.with_settings({ coordinates = "translated" }, { coordinates = "physical" }, function()
      -- NoC 0's (1,1) on a grid of 10 by 12.
      local body = [[noc_async_read(get_noc_addr(8, 10, from), to, 4, 1);
        const uint64_t bank = get_noc_addr_from_bank_id<true>(0, get_arg_val<uint32_t>(0));
        noc_async_write(from + 32, bank, 32), noc_async_write_barrier();
        noc_async_read(get_noc_addr(9 - NOC_UNICAST_ADDR_X(bank), 11 - NOC_UNICAST_ADDR_Y(bank), bank + 4), to + 4, 4, 1);
        noc_async_read_barrier(1);]]
      assert.same({ 100, 109 }, run(2, body))
    end)
  end)
end)
