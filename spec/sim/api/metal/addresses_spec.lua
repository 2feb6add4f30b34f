-- Address generators and sharded accessors, against the formulas of upstream's
-- dataflow_api_addrgen.h and tensor_accessor.h.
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
