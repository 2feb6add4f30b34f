-- Metal readers and writers: arguments, addresses, transfers and the C++ that they may use.
local metal = require "spec.support.metal"
local support = require "spec.support"
local tanto = require "tanto"
local words_of = require "spec.support.words_of"

describe("a Metal kernel's arguments", function()
  it("expand as Ronin's do, and a tensor is its address", function()
    local expected
    local words = words_of(
      13,
      [[BEGIN
        for (int i = 0; i < 10; i++) out[i] = get_arg_val<uint32_t>(i + 1);
        out[10] = get_common_arg_val<uint32_t>(1);
        out[11] = get_compile_time_arg_val(2) + kernel_compile_time_args[3];
        constexpr uint32_t width = get_named_compile_time_arg_val("width");
        *reinterpret_cast<uint32_t *>(get_arg_addr(1)) = width;
        out[12] = get_arg_val<uint32_t>(1);
      END]],
      { params = { 1, { 2, 30 }, 400, width = 77, height = 5 } },
      function(rig)
        local tensor = tanto.rand({ 4, 48 }):to(rig.device)
        local global, pipe = rig.global("bfloat16", 4096), rig.pipe("output", "uint32", 6, 3)
        local memory = tanto.Local(rig.program, rig.grid, "uint32", 8)
        tanto.Semaphore(rig.program, rig.grid, 0)
        local semaphore = tanto.Semaphore(rig.program, rig.grid, 0)
        local address = tensor:global():address()
        expected =
          { 0xFFFFFFFE, 0x3FC00000, address, global:address(), 11, memory:address(), 16, 3 }
        table.move({ 1, 1, 9, 430, 77 }, 1, 5, 9, expected)
        return { -2, 1.5, tensor, global, memory, pipe, semaphore, true, common = { 8, 9 } }
      end
    )
    assert.same(expected, words)
  end)

  it("are found by name outside a constant expression too, among many", function()
    local params, source = {}, 'BEGIN out[0] = get_named_compile_time_arg_val("%s"); END'
    for i = 1, 200 do
      params["argument_" .. i] = 1000 + i
    end
    assert.same({ 1099 }, words_of(1, source:format "argument_99", { params = params }))
    support.fails("assertion", function()
      words_of(1, source:format "argument_0", { params = params })
    end, "no compile argument of this name", "reader.cpp:2")
    support.fails("compile", function()
      metal.run_body 'constexpr uint32_t n = get_named_compile_time_arg_val("n");'
    end, "no_compile_argument_of_this_name")
  end)

  it("are refused when they cannot be words", function()
    local rig = metal.rig()
    local kernel = rig.metal("reader", "void kernel_main() {}")
    local function refuses(args, text)
      support.fails("bad_argument", function()
        kernel:set_args(rig.grid, args)
      end, text, "reader.cpp")
    end
    refuses({ 1 << 32 }, "32 bits")
    refuses({ 0.5, 1e39 }, "argument 2 is 1e+39, which a float cannot hold")
    refuses({ count = 1 }, "by position")
    refuses({ tanto.Global(rig.device, "uint32", 64, 4, { memory = "l1" }) }, "accessor_args")
    refuses({ tanto.Global(rig.device, "uint32", 48, { page_bytes = 96 }) }, "power of two")
    local many, global = {}, rig.global("uint32", 1024)
    for i = 1, 200 do
      many[i] = global
    end
    refuses(many, "400 words")
  end)
end)

describe("TensorAccessor", function()
  local function sharded(strategy, grid, shape, orientation)
    local shard = { strategy = strategy, grid = grid, shape = shape, orientation = orientation }
    return { layout = "tile", memory = "l1", shard = shard }
  end
  local COPY = [[
    void kernel_main() {
      constexpr auto from_args = TensorAccessorArgs<0>();
      constexpr auto to_args = TensorAccessorArgs<from_args.next_compile_time_args_offset()>();
      const auto from = TensorAccessor(from_args, get_arg_val<uint32_t>(0));
      const auto to = TensorAccessor(to_args, get_arg_val<uint32_t>(1), from.page_size);
      for (const auto &page : PAGES) {
        noc_async_read(page.noc_addr(), get_write_ptr(0), from.page_size);
        noc_async_read_barrier();
        noc_async_write_page(page.page_id(), to, get_write_ptr(0));
        noc_async_write_barrier();
      }
    }]]

  local function copy(shape, from, to, pages, cores)
    local rig, x = metal.rig(cores), tanto.rand(shape, { seed = 1 })
    local source, target =
      x:to(rig.device, from), tanto.rand(shape, { seed = 2 }):to(rig.device, to)
    rig.buffer(0, "bfloat16", 1)
    rig.metal("reader", COPY, {
      params = { source:accessor_args(), target:accessor_args() },
      defines = { PAGES = pages },
      args = { source, target },
    })
    rig.run()
    assert.is_true(x:equal(target))
  end

  it("finds unaligned rows interleaved in DRAM and in L1", function()
    copy({ 150, 21 }, {}, { memory = "l1" }, "from.pages(0, 150)")
  end)

  it("finds the pages of shards, uneven ones too", function()
    local block = sharded("block", "1-2,2-4", { 96, 64 }, "col_major")
    copy({ 160, 160 }, block, sharded("width", "0-2,7", { 160, 64 }), "from.pages()")
  end)

  it("walks one shard on each core, and skips its padding", function()
    local height = sharded("height", "0-2,0", { 64, 96 })
    local pages = "from.shard_pages(get_absolute_logical_x())"
    copy({ 160, 96 }, height, { layout = "tile" }, pages, "0-2,0")
  end)

  it("tells how a tensor is cut into shards", function()
    local x =
      tanto.rand({ 160, 96 }):to(tanto.default_device(), sharded("block", "2x3", { 64, 64 }))
    local source = [[BEGIN
      const auto &cut = TensorAccessor(TensorAccessorArgs<0>(), 0, 2048).dspec();
      *out++ = cut.rank(), *out++ = cut.num_banks();
      *out++ = cut.tensor_volume(), *out++ = cut.shard_volume();
      for (uint32_t i = 0; i < 2; i++)
        for (uint32_t word : {cut.tensor_shape()[i], cut.tensor_strides()[i], cut.shard_shape()[i],
                              cut.shard_strides()[i], cut.shard_grid()[i], cut.shard_grid_strides()[i]})
          *out++ = word;
    END]]
    assert.same(
      { 2, 6, 15, 4, 5, 3, 2, 2, 3, 2, 3, 1, 2, 1, 2, 1 },
      words_of(16, source, { params = { x:accessor_args() } })
    )
  end)

  it("has Metalium's encoding", function()
    local device, x = tanto.default_device(), tanto.rand { 160, 96 }
    assert.same({ 2 }, x:to(device):accessor_args())
    assert.same({ 0 }, x:to(device, { memory = "l1" }):accessor_args())
    assert.same(
      { 1, 2, 3, 5, 3, 2, 3, 0x13121212, 0x1412 },
      x:to(device, sharded("height", "0-2,0", { 64, 96 })):accessor_args()
    )
  end)

  it("agrees with the older generators, and reads shapes from common arguments", function()
    local words = words_of(
      8,
      [[#include "tanto/dataflow.h"
      BEGIN
        const uint64_t expected = get_noc_addr(5, 3, 64 + 2 * 2048 + 16);
        const InterleavedAddrGen<true> plain = {.bank_base_address = 64, .page_size = 2040};
        const InterleavedPow2AddrGen<true> power = {64, 11};
        const InterleavedAddrGenFast<true> fast = {64, 2048, DataFormat::Float16_b};
        out[0] = get_noc_addr(33, plain, 16) == expected;
        out[1] = power.get_noc_addr(33, 16) == expected;
        out[2] = fast.get_noc_addr(33, 16) == expected;
        auto args = make_tensor_accessor_args_tuple<2, 2>();
        auto tensors = make_tensor_accessor_tuple(args, 1, 0);
        auto any = make_abstract_tensor_accessor_wrappers(tensors);
        out[3] = any[0].get_noc_addr(33, 16) == expected;
        out[4] = any[1].get_noc_addr(7) == get_noc_addr(19, 18, 4096 + 3 * 32);
        out[5] = std::get<1>(tensors).is_local_page(3);
        out[6] = std::get<1>(tensors).is_local_page(4);
        out[7] = std::get<1>(args).next_common_runtime_args_offset();
      END]],
      {
        params = { 2048, 32, 2, 1 | 16 | 32, 1, 2, 0x13121212 },
        args = { 64, 4096, common = { 8, 4 } },
      }
    )
    assert.same({ 1, 1, 1, 1, 1, 1, 0, 2 }, words)
  end)
end)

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

describe("a Metal kernel", function()
  it("has the standard library, floats, wide division and constructors", function()
    local words = words_of(
      8,
      [[#include <cmath>
      #include "api/numeric/bfloat16.h"
      struct Counter { uint32_t at = get_arg_val<uint32_t>(1); } counter;
      BEGIN
        uint32_t n = counter.at;
        std::array<int, 40> list;
        for (int i = 0; i < 40; i++) list[i] = i * n % 41;
        std::sort(list.begin(), list.end());
        auto [low, high] = std::tuple(list[1], std::optional(list[39]));
        out[0] = low, out[1] = *high;
        out[2] = uint32_t(std::fabs(n / -2.0f) * 10);
        out[3] = (uint64_t(n) << 40) / (n * 1000000007ULL);
        char text[64] = "abcdefgh";
        std::memmove(text + 1, text, n);
        out[4] = text[n], out[5] = std::min(n, uint32_t(5));
        out[6] = bfloat16_greater(0xBF80, 0xC000), out[7] = bfloat16_greater(NEG_INF_BFLOAT16, 0);
      END]],
      { args = { 7 } }
    )
    assert.same({ 1, 40, 35, (1 << 40) // 1000000007, ("g"):byte(), 5, 1, 0 }, words)
  end)

  it("can share a header with its host that declares a printer", function()
    local source = [[#include <iostream>
      #include "debug/debug.h"
      enum class Shape { Line, Ring };
      std::ostream &operator<<(std::ostream &, Shape);
      BEGIN out[0] = uint32_t(Shape::Ring); END]]
    assert.same({ 1 }, words_of(1, source))
  end)

  it("is compiled for the formats of each core's own buffers", function()
    local rig = metal.rig "0-1,0"
    for x, format in ipairs { "bfloat16", "float32" } do
      tanto.Pipe(rig.program, tanto.Grid(rig.program, x - 1, 0), "input", format, 1, 1)
    end
    rig.metal(
      "reader",
      [[void kernel_main() {
      constexpr int size = get_tile_size(0);
      ASSERT(size == 2048 << get_absolute_logical_x());
      ASSERT(get_local_cb_interface(0).fifo_page_size == size);
    }]]
    )
    assert.equal(2, rig.run().cores)
  end)

  it("prints pages and DST slots", function()
    local output = support.script [=[
      require("spec.support.metal").pipeline [[
        #include "api/debug/dprint_tensix.h"
        void kernel_main() {
          init_sfpu(0, 16), fill_tile_init(), tile_regs_acquire();
          fill_tile(2, 1.25f);
          dprint_tensix_dest_reg(2);
          tile_regs_commit(), tile_regs_wait(), pack_tile(2, 16), tile_regs_release();
          tt::data_movement::common::print_bf16_pages(get_write_ptr(16), 3, 1, 5);
        }]]("", "", 0)]=]
    assert.matches("DST slot 2.*1%.25.*math: 5: 1%.25 1%.25 1%.25\n$", output)
  end)

  it("prints slices of small tiles, and of every format", function()
    local output = support.script [=[
      local rig, tanto = require("spec.support.metal").rig(), require "tanto"
      for index, format in ipairs { "bfloat4_b", "float16", "int8" } do
        tanto.Pipe(rig.program, rig.grid, "input", format, 1, 1, { index = index, tile = { 16, 32 } })
      end
      rig.metal("reader", [[#include "api/debug/dprint_pages.h"
        void kernel_main() {
          auto bytes = [](int cb) { return reinterpret_cast<uint8_t *>(get_write_ptr(cb)); };
          // Row 1 of the second face starts at element 272, whose exponent is number 17 of 32.
          bytes(1)[17] = 128, bytes(1)[32 + 136] = 0xD4;
          for (uint32_t i : {0, 1}) reinterpret_cast<uint16_t *>(bytes(2))[272 + i] = 0xBE00 + 0x400 * i;
          bytes(3)[272] = 5, bytes(3)[273] = 0xFE;
          for (int cb : {1, 2, 3}) DPRINT << TileSlice<128>(cb, 0, {1, 2, 1, 16, 18, 1}, TSLICE_INPUT_CB);
          uint32_t words[] = {10, 255};
          DPRINT << U32_ARRAY(words, 2) << ENDL();
        }]])
      rig.run()]=]
    assert.equal("2 -2.5\n-1.5 -3\n5 -2\n0xa 0xff \n", (output:gsub("%(0,0%) reader: ", "")))
  end)

  it("prints whole lines, on both chips", function()
    local script = [=[
      local metal = require "spec.support.metal"
      metal.run_body [[
        auto *tile = reinterpret_cast<uint16_t *>(get_write_ptr(0));
        for (int i = 0; i < 1024; i++) tile[i] = 0x3F80 + (i / 256 << 7);
        DPRINT << "banks " << NUM_DRAM_BANKS << ' ';
        DPRINT << -3 << " " << HEX() << 255u << DEC() << SETW(5) << BF16(0xC020) << SETW(0) << ENDL();
        DPRINT << TSLICE(0, 0, SliceRange::hw0_32_16());
        DPRINT_MATH(DPRINT << "only in math kernels");
        DPRINT("{{{}}} {:.2f} %s", uint64_t(1) << 40, 0.125f + 1);]]]=]
    for arch, banks in pairs { wormhole = 12, blackhole = 8 } do
      local output, status = support.run {
        "env",
        "TANTO_ARCH=" .. arch,
        support.program,
        "-e",
        script,
      }
      assert.equal(0, status, output)
      local expected = "@banks %d -3 ff -2.5\n@1 2\n@4 8\n@{1099511627776} 1.12 %%s\n"
      assert.equal(expected:format(banks):gsub("@", "(0,0) reader: "), output)
    end
  end)
end)
