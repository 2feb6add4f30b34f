-- Address generators and tensor accessors, against the formulas of upstream's
-- dataflow_api_addrgen.h and tensor_accessor.h.
local metal = require "spec.support.metal"
local support = require "spec.support"
local tanto = require "tanto"
local words_of = require "spec.support.words_of"

-- Compiles each expression of `cases` after `prelude`, and expects the word that follows it.
local function check(prelude, cases, given)
  local lines, expected = {}, {}
  for i, case in ipairs(cases) do
    lines[i], expected[case[1]] = ("out[%d] = %s;"):format(i - 1, case[1]), case[2]
  end
  local source = ('#include "api/numeric/float32.h"\nBEGIN %s\n%s END'):format(
    prelude,
    table.concat(lines, "\n")
  )
  local found = {}
  for i, word in ipairs(words_of(#cases, source, given)) do
    found[cases[i][1]] = word
  end
  assert.same(expected, found)
end

describe("an interleaved generator", function()
  it("has upstream's strides, encodings and helpers", function()
    -- Page 25 is in the third round of the 12 DRAM banks, and page 130 in that of the 64 in L1.
    local function fast(format, elements)
      local text = "InterleavedAddrGenFast<true, %d>{0, 0, DataFormat::%s}.get_noc_addr(25)"
      return text:format(elements, format)
    end
    check("const InterleavedAddrGen<true> rows = {64, 40};", {
      { fast("Bfp8_b", 1024), 2 * 1088 },
      { fast("Bfp4_b", 512), 2 * (256 + 32) },
      { fast("Bfp8_b", 32), 2 * (32 + 16) },
      { fast("Float16_b", 96), 2 * 2048 },
      { fast("Int8", 1024), 2 * 1088 },
      { fast("UInt8", 1024), 2 * 1024 },
      { "InterleavedAddrGen<true>{0, 40, 96}.get_noc_addr(25)", 2 * 96 },
      { "InterleavedPow2AddrGen<true>{0, 3}.get_noc_addr(25)", 2 * 32 },
      { "InterleavedPow2AddrGenFast<false>{0, 3}.get_noc_addr(130)", 2 * 16 },
      { "rows.get_addr(25, 2, 1, 4)", 64 + 2 * 64 + 4 },
      { "get_noc_addr<true>(25, rows, 4)", 64 + 2 * 64 + 4 },
      { "get_dram_noc_addr(25, 40, 64, 4) == rows.get_noc_addr(25, 4)", 1 },
      { "get_l1_noc_addr(130, 40, 64) == get_noc_addr_from_bank_id<false>(2, 64 + 2 * 48)", 1 },
      { "get_interleaved_addr_gen<true, 128>(64).get_noc_addr(25)", 64 + 2 * 128 },
      { "get_interleaved_addr_gen<true, true>(0, 7).get_noc_addr(25)", 2 * 128 },
      { "get_interleaved_addr_gen<true, false>(0, 70, 3).get_noc_addr(25)", 2 * 96 },
      {
        "interleaved_addr_gen::get_bank_index<true>(25, interleaved_addr_gen::get_bank_offset_index<true>(25))",
        1,
      },
      { "NOC_XY_ENCODING(3, 5)", 5 << 10 | 3 << 4 },
      { "get_noc_addr_helper(5 << 10 | 3 << 4, 8) == get_noc_addr(3, 5, 8)", 1 },
      { "dram_bank_to_noc_xy[0][1] == rows.get_noc_addr(25) >> 32", 1 },
      { "NOC_UNICAST_ADDR_Y(get_noc_addr(3, 5, 8))", 5 },
      { "NOC_MCAST_ADDR_START_X(get_noc_multicast_addr(1, 2, 3, 4, 8))", 1 },
      { "NOC_0_Y_PHYS_COORD(1, noc_size_y, 3) << 8 | NOC_X_PHYS_COORD(2)", (12 - 1 - 3) << 8 | 2 },
      { "align_power_of_2(25, 24)", (24 | 23) + 1 },
      { "float32_greater(NAN_FLOAT32, 0)", 0 },
      { "float32_greater(0, 0xFFC00000)", 0 },
      { "float32_greater(0, 0x80000000)", 0 },
      { "float32_greater(POS_INF_FLOAT32, 0x7F7FFFFF)", 1 },
      { "float32_greater(0xBF800000, 0xC0000000)", 1 },
      { "bfloat16_greater(NAN_BFLOAT16, POS_INF_BFLOAT16)", 1 },
      { "bfloat16_greater(0, 0x8000)", 1 },
    })
  end)
end)

describe("a sharded accessor", function()
  -- 5 by 3 pages in shards of 2 by 2, on four cores.
  local SHAPES = { 5, 3, 2, 2 }
  local PLACES = { 0x13121212, 0x15121412 }

  local function address(row, column)
    local shard, slot = row // 2 * 2 + column // 2, row % 2 * 2 + column % 2
    return 4096 + (shard // 4 * 4 + slot) * 40, 18 + shard % 4
  end

  it("gives the same pages however its shapes and banks reach it", function()
    local cases = {}
    for _, name in ipairs { "fixed", "common", "typed", "listed", "pointed" } do
      local offset, x = address(4, 2)
      table.insert(cases, { name .. ".get_noc_addr(14, 8)", offset + 8 })
      table.insert(cases, { ("NOC_UNICAST_ADDR_X(%s.get_noc_addr(14))"):format(name), x })
      table.insert(cases, { name .. ".get_noc_addr(std::array{3, 1})", (address(3, 1)) })
      table.insert(cases, { name .. ".dspec().shard_grid_strides()[0]", 2 })
    end
    for _, case in ipairs {
      { "fixed.get_bank_and_offset(14).bank_id", 1 },
      { "fixed.get_bank_and_offset(14).bank_page_offset", 4 },
      { "fixed.get_shard_noc_addr(5, 8)", 4096 + 4 * 40 + 8 },
      { "ShardView(fixed).get_noc_addr(4, 0, 0)", 4096 + 4 * 40 },
      { "common.dspec().packed_xy_coords()[2]", 0x1412 },
      { "TensorAccessorArgs<9, 1>().next_common_runtime_args_offset()", 9 },
      { "(fixed.pages(2).begin() + 5)->noc_addr()", (address(2, 1)) },
      { "fixed.pages().begin()[4].page_id()", 4 },
      { "fixed.pages(2).begin() + 99 == fixed.pages().end()", 1 },
      { "std::distance(fixed.pages(2, 9).begin(), fixed.pages(2, 9).end())", 7 },
      -- Shard 1 has the last column, so its odd slots are padding.
      { "(++fixed.shard_pages(1).begin())->page_id()", 5 },
      { "fixed.shard_pages(1, 1).begin()->noc_addr()", (address(1, 2)) },
      { "fixed.shard_pages(1).begin() + 3 == fixed.shard_pages(1).end()", 1 },
      { "TensorAccessor(make_interleaved_dspec<true>(), 64, 40).get_noc_addr(25)", 64 + 2 * 64 },
    } do
      table.insert(cases, case)
    end
    check(
      [[using namespace tensor_accessor;
      uint32_t whole[] = {5, 3}, part[] = {2, 2};
      uint16_t places[] = {0x1212, 0x1312, 0x1412, 0x1512};
      const auto fixed = TensorAccessor(TensorAccessorArgs<0>(), 4096, 40);
      const auto common = TensorAccessor(TensorAccessorArgs<9>(1), 4096, 40);
      static_assert(fixed.dspec().rank() == 2 && fixed.dspec().shard_grid()[0] == 3);
      const decltype(fixed) typed(4096, 40);
      using Partly = DistributionSpec<2, 4, ArrayDynamicWrapper, ArrayStaticWrapperU32<2, 2>>;
      const auto listed = TensorAccessor(Partly({5, 3}, {}, {0x1212, 0x1312, 0x1412, 0x1512}), 4096, 40);
      const auto pointed = TensorAccessor(DistributionSpec<>(2, 4, whole, part, places), 4096, 40);]],
      cases,
      {
        params = { 1, 2, 4, SHAPES, PLACES, 125 },
        args = { common = { 0, 2, 4, 5, 3, 2, 2, PLACES[1], PLACES[2] } },
      }
    )
  end)

  it("moves a whole shard, which upstream's call misses by a byte on NoC 1", function()
    local shard = { strategy = "height", grid = "0-1,0", shape = { 2, 4 } }
    local x = tanto.tensor(
      { { 1, 2, 3, 4 }, { 5, 6, 7, 8 }, { 9, 10, 11, 12 }, { 13, 14, 15, 16 } },
      { dtype = "uint32" }
    )
    x = x:to(tanto.default_device(), { memory = "l1", shard = shard })
    local function read(noc)
      local source = [[BEGIN
        auto tensor = TensorAccessor(TensorAccessorArgs<0>(), get_arg_val<uint32_t>(1), 16);
        noc_async_read_shard(0, tensor, uintptr_t(out), get_arg_val<uint32_t>(2));
        noc_async_read_shard(1, tensor, uintptr_t(out + 8));
        noc_async_read_barrier();
      END]]
      return words_of(16, source, { params = { x:accessor_args() }, args = { x, noc } })
    end
    assert.same({ 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16 }, read(0))
    support.fails("out_of_bounds", function()
      read(1)
    end, ("32 bytes at 0x%x"):format(x:global():address() + 1))
    local source = [[BEGIN
      auto tensor = TensorAccessor(TensorAccessorArgs<0>(), get_arg_val<uint32_t>(1), 16);
      for (uint32_t i = 0; i < 8; i++) out[i] = 20 + i;
      noc_async_write_shard(1, tensor, uintptr_t(out));
    END]]
    words_of(1, source, { params = { x:accessor_args() }, args = { x } })
    assert.same({ 1, 2, 3, 4, 5, 6, 7, 8, 20, 21, 22, 23, 24, 25, 26, 27 }, read(0))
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

  it("agrees with the interleaved generators, and reads shapes from common arguments", function()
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
