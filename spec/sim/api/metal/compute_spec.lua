-- Compute kernels as people write them: the LLK catalogue's patterns, ttnn's helpers, Ronin's inits.
local compute = require "spec.support.compute"
local metal = require "spec.support.metal"
local support = require "spec.support"
local tanto = require "tanto"

local element, in_tile, tiles = metal.element, compute.offset, metal.tiles

local function a(i)
  return i * 7 % 127 - 63
end
local function b(i)
  return i % 5 + 1
end

local function assert_each(bytes, count, expected)
  assert.equal(count * 2048, #bytes)
  for i = 0, count * 1024 - 1 do
    if element(bytes, i) ~= expected(i) then
      assert.equal(expected(i), element(bytes, i), "element " .. i)
    end
  end
end

-- Where element `i` of rows `width` tiles wide lies among their tiles.
local function tiled(i, width)
  local row, column = i // (32 * width), i % (32 * width)
  return (row // 32 * width + column // 32) * 1024 + in_tile(row % 32, column % 32)
end

-- Dropout's probability of one half, and the bits of its scale of 2.
local HALF, TWICE = 0x3FFFFFFF, 0x40000000

local function assert_dropped(bytes, count)
  local dropped = 0
  for i = 0, count * 1024 - 1 do
    local value = element(bytes, i)
    assert(value == 0 or value == 2 * b(i), "an element is neither dropped nor scaled")
    dropped = dropped + (value == 0 and 1 or 0)
  end
  assert.near(0.5, dropped / (count * 1024), 0.15)
end

describe("the catalogue, under pedantic,", function()
  before_each(function()
    tanto.configure { check = "pedantic" }
  end)
  after_each(function()
    tanto.configure { check = "basic" }
  end)

  it("runs its two examples: several slots, and buffers in different states", function()
    local run = metal.pipeline(
      [[
      #include "compute_kernel_api/compute_kernel_hw_startup.h"
      #include "compute_kernel_api/tile_move_copy.h"
      #include "compute_kernel_api/eltwise_unary/eltwise_unary.h"
      #include "compute_kernel_api/eltwise_unary/dropout.h"
      constexpr uint32_t cb_in = tt::CBIndex::c_0, cb_out = tt::CBIndex::c_2;
      constexpr uint32_t prob = get_compile_time_arg_val(0), scale = get_compile_time_arg_val(1);
      void several_slots() {
        tile_regs_acquire();
        cb_wait_front(cb_in, 3);
        for (int i = 0; i < 3; i++) copy_tile(cb_in, i, i);
        for (int i = 0; i < 3; i++) dropout_tile(i, prob, scale);
        tile_regs_commit();
        tile_regs_wait();
        for (int i = 0; i < 3; i++) pack_tile(i, cb_out);
        tile_regs_release();
      }
      void two_buffers() {
        cb_wait_front(0, 1);
        cb_reserve_back(2, 1);
        tile_regs_acquire();
        copy_tile(0, 0, 0);
        dropout_tile(0, prob, scale);
        tile_regs_commit();
        tile_regs_wait();
        pack_tile(0, 2);
        cb_pop_front(0, 1);
        cb_push_back(2, 1);
        tile_regs_release();
      }
      namespace NAMESPACE {
      void MAIN {
        init_sfpu(cb_in, cb_out);
        dropout_kernel_init(12345);
        cb_reserve_back(cb_out, 3);
        several_slots();
        cb_pop_front(cb_in, 3), cb_push_back(cb_out, 3);
        two_buffers();
      }
      }]],
      { out = 2, params = { HALF, TWICE } }
    )
    assert_dropped(run(tiles(4, b), "", 4), 4)
  end)

  it("runs eltwise_unary, with its operation in a define", function()
    local run = metal.pipeline(
      [[
      #include "api/compute/eltwise_unary/sfpu_split_includes.h"
      void kernel_main() {
        init_sfpu(0, 2);
        for (int block = 0; block < 2; block++) {
          cb_reserve_back(2, 2);
          for (int tile = 0; tile < 2; tile++) {
            tile_regs_acquire();
            cb_wait_front(0, 1);
            copy_tile(0, 0, 0);
            SFPU_OP_CHAIN_0
            tile_regs_commit();
            tile_regs_wait();
            pack_tile(0, 2);
            cb_pop_front(0, 1);
            tile_regs_release();
          }
          cb_push_back(2, 2);
        }
      }]],
      {
        out = 2,
        defines = {
          SFPU_OP_CHAIN_0 = "abs_tile_init(); abs_tile(0);\nexp2_tile_init<true>(); exp2_tile<true>(0);",
        },
      }
    )
    assert_each(run(tiles(4, a), "", 4), 4, function(i)
      return 2.0 ^ math.abs(a(i))
    end)
  end)

  it("runs eltwise_binary", function()
    local run = metal.pipeline(
      [[
      void kernel_main() {
        init_sfpu(0, 2);
        sub_binary_tile_init();
        for (int tile = 0; tile < 3; tile++) {
          tile_regs_acquire();
          cb_wait_front(0, 1);
          cb_wait_front(1, 1);
          copy_tile(0, 0, 0);
          copy_tile(1, 0, 1);
          if (tile == 0) sub_binary_tile(0, 1);
          else sub_binary_tile(0, 1, 0);
          tile_regs_commit();
          tile_regs_wait();
          cb_reserve_back(2, 1);
          pack_tile(0, 2);
          cb_push_back(2, 1);
          cb_pop_front(0, 1);
          cb_pop_front(1, 1);
          tile_regs_release();
        }
      }]],
      { out = 2 }
    )
    assert_each(run(tiles(3, a), tiles(3, b), 3), 3, function(i)
      return a(i) - b(i)
    end)
  end)

  it("runs transpose_untilize", function()
    local run = metal.pipeline(
      [[
      template <int N> void transpose() {
        cb_wait_front(0, N);
        tile_regs_acquire();
        for (int i = 0; i < N; i++) transpose_wh_tile(0, i, i);
        tile_regs_commit();
        cb_pop_front(0, N);
        cb_reserve_back(2, N);
        tile_regs_wait();
        pack_untilize_dest<1>(2, N);
        tile_regs_release();
        cb_push_back(2, N);
      }
      void kernel_main() {
        compute_kernel_hw_startup(0, 2);
        pack_untilize_init(0, 2);
        transpose_wh_init(0, 2);
        pack_untilize_dest_init<1>(2);
        transpose<8>();
        transpose<1>();
        pack_untilize_uninit(2);
      }]],
      { out = 2 }
    )
    assert_each(run(tiles(9, a), "", 9), 9, function(i)
      return a(i // 1024 * 1024 + in_tile(i % 32, i % 1024 // 32))
    end)
  end)

  it("has each of its primitives under its own name", function()
    local names = { math = {}, reader = {} }
    local REDUCTIONS = [[
      #define REDUCE_OP PoolType::SUM
      #define REDUCE_DIM ReduceDim::REDUCE_COL
      #include "compute_kernel_api/reduce.h"
      #include "tanto/metal/reduce_custom.h"
    ]]
    -- Upstream has no functions of these names.
    local HIDDEN = { any_bcast_init_short = 1, pack_tile_at = 1, tilize_tile = 1 }
    for _, name in ipairs(tanto.llk.names()) do
      local kinds = table.concat(tanto.llk.describe(name).kinds, " ")
      for kind, list in pairs(names) do
        if kinds:find(kind) and not HIDDEN[name] then
          list[#list + 1] = ("using ::%s;"):format(name)
        end
      end
    end
    local rig = metal.rig()
    for kind, list in pairs(names) do
      assert.is_true(#list > 20)
      local include = kind == "math" and REDUCTIONS or ""
      rig.metal(kind, include .. "void kernel_main() {" .. table.concat(list, "\n") .. "}")
    end
    assert.equal(1, rig.run().cores)
  end)
end)

describe("ttnn's helpers", function()
  local SOURCE = [[
    #include "ttnn/cpp/ttnn/kernel_lib/tilize_helpers.hpp"
    #include "ttnn/cpp/ttnn/kernel_lib/untilize_helpers.hpp"
    using namespace compute_kernel_lib::untilize_config;
    void kernel_main() {
      compute_kernel_hw_startup(0, 16);
      switch (get_arg_val<uint32_t>(0)) {
      case 0: compute_kernel_lib::tilize<3, 0, 16>(2); break;
      case 1: compute_kernel_lib::tilize<0, 16, WaitMode::WaitUpfront>(3, 2); break;
      case 3: compute_kernel_lib::untilize<3, 0, 16, InitUninitMode::InitOnly>(1);
              compute_kernel_lib::untilize<3, 0, 16, InitUninitMode::UninitOnly>(1); break;
      case 12: compute_kernel_lib::untilize<12, 0, 16>(2);
      }
    }]]

  it("tilize in both of their forms, and untilize narrow and wide rows", function()
    local run = metal.pipeline(SOURCE)
    for form = 0, 1 do
      local out = run(tiles(6, a), "", 6, { form })
      for i = 0, 6 * 1024 - 1, 5 do
        assert.equal(a(i), element(out, tiled(i, 3)))
      end
    end
    for _, width in ipairs { 3, 12 } do
      assert_each(run(tiles(2 * width, a), "", 2 * width, { width }), 2 * width, function(i)
        return a(tiled(i, width))
      end)
    end
  end)

  it("untilize wide integer rows in blocks that fit a 32-bit DST", function()
    local input = tanto.rand({ 24 * 1024 }, { dtype = "uint32", seed = 3 }):to_bytes()
    local out =
      metal.pipeline(SOURCE, { format = "uint32", fp32_dst = true })(input, "", 24, { 12 })
    for i = 0, 24 * 1024 - 1, 7 do
      assert.equal(
        input:sub(4 * tiled(i, 12) + 1, 4 * tiled(i, 12) + 4),
        out:sub(4 * i + 1, 4 * i + 4)
      )
    end
  end)
end)

describe("a compute kernel", function()
  it("finds from kernel_main what a header declares in NAMESPACE", function()
    local run = metal.pipeline [[
      #include "tanto/contract.h"
      namespace NAMESPACE { void pass_on() { compute::ez_copy(0, 16, 1); } }
      void kernel_main() { pass_on(); }]]
    assert_each(run(tiles(1, a), "", 1), 1, a)
  end)

  it("can add onto what it has pushed for itself, but not overwrite it unseen", function()
    local source = [[
      void move(uint32_t from, uint32_t to) {
        acquire_dst(), copy_tile(from, 0, 0), pack_tile(0, to), release_dst();
      }
      void kernel_main() {
        init_sfpu(0, 1), cb_wait_front(0, 1);
        cb_reserve_back(1, 1), move(0, 1), cb_push_back(1, 1);
        pack_reconfig_l1_acc(get_arg_val<uint32_t>(0)), move(0, 1), pack_reconfig_l1_acc(0);
        cb_wait_front(1, 1), cb_reserve_back(16, 1), move(1, 16), cb_push_back(16, 1);
        cb_pop_front(0, 1), cb_pop_front(1, 1);
      }]]
    local run = metal.pipeline(source, { tiles = 1 })
    assert_each(run(tiles(1, a), "", 1, { 1 }), 1, function(i)
      return 2 * a(i)
    end)
    support.fails("pipe_protocol", function()
      run(tiles(1, a), "", 1, { 0 })
    end, "reserve first")
  end)

  it("can rewind a buffer's pointers to a page, and so use it again in place", function()
    local run = metal.pipeline [[
      void kernel_main() {
        init_sfpu(0, 16);
        cb_wait_front(0, 3), cb_reserve_back(16, 2);
        uint32_t start = get_local_cb_interface(16).fifo_wr_ptr;
        uint32_t page = get_local_cb_interface(0).fifo_page_size;
        get_local_cb_interface(0).fifo_rd_ptr += 2 * page;
        get_local_cb_interface(16).fifo_wr_ptr += page;
        for (int i = 0; i < 2; i++) {
          acquire_dst(), copy_tile(0, 0, 0), pack_tile<true>(0, 16, 0), release_dst();
          get_local_cb_interface(0).fifo_rd_ptr -= page;
          get_local_cb_interface(16).fifo_wr_ptr = start;
        }
        cb_push_back(16, 2);
      }]]
    assert_each(run(tiles(3, a), "", 2), 2, function(i)
      return a(1024 + i)
    end)
  end)

  it("can leave tilizing and mask the packer by Ronin's inits", function()
    local text = [[
      #include "tanto/compute.h"
      void kernel_main() {
        tanto_compute_init(), tilize_init(0, 1, 16);
        tanto_unpack_bcast_rows_init(0, 1), %s, tanto_pack_row_init(16);
        cb_wait_front(0, 1), cb_wait_front(1, 1), cb_reserve_back(16, 1), acquire_dst();
        sub_tiles_bcast_rows(0, 1, 0, 0, 0), pack_tile(0, 16);
        release_dst(), cb_push_back(16, 1);
      }]]
    local out =
      metal.pipeline(text:format "tanto_sub_bcast_rows_init()")(tiles(1, a), tiles(1, b), 1)
    for row = 0, 31 do
      assert.equal(a(in_tile(row, 0)) - b(0), element(out, in_tile(row, 0)))
      assert.equal(0, element(out, in_tile(row, 1)))
    end
    support.fails("bad_argument", function()
      metal.pipeline(text:format "_sim::tanto_math_init(0, 0, 0, 0)")(tiles(1, a), tiles(1, b), 1)
    end, "is not a kind of operation")
  end)

  it("can use Ronin's inits, one unit at a time", function()
    local run = metal.pipeline [[
      #include "tanto/compute.h"
      void kernel_main() {
        tanto_compute_init();
        tanto_unpack_bcast_rows_init(0, 1);
        tanto_add_bcast_rows_init();
        tanto_pack_init(16);
        cb_wait_front(0, 1), cb_wait_front(1, 1), cb_reserve_back(16, 2);
        tile_regs_acquire(), tile_regs_wait();
        any_tiles_bcast<EltwiseBinaryType::ELWADD, BroadcastType::ROW>(0, 1, 0, 0, 0);
        tanto_copy_dst_init();
        copy_dest_values(1, 0);
        tanto_binary_scalar_init();
        div_unary_tile(1, 0x40000000);
        pack_tile(0, 16), pack_tile(1, 16);
        tile_regs_commit(), tile_regs_release();
        cb_push_back(16, 2);
      }]]
    local out = run(tiles(1, a), tiles(1, b), 2)
    for row = 0, 31 do
      local sum = a(in_tile(row, 20)) + b(in_tile(0, 20))
      assert.equal(sum, element(out, in_tile(row, 20)))
      assert.equal(sum / 2, element(out, 1024 + in_tile(row, 20)))
    end
  end)

  it("has matmul blocks, defaults from defines, and packs out of order", function()
    local run = metal.pipeline(
      [[
      #include "compute_kernel_api/reduce.h"
      void kernel_main() {
        static_assert(!DST_ACCUM_MODE && DST_SYNC_MODE == DstSync::SyncHalf);
        static_assert(get_dataformat(0) == DataFormat::Float16_b && get_tile_size(0) == 2048);
        mm_block_init(0, 1, 16, false, 2, 1, 1);
        cb_wait_front(0, 1), cb_wait_front(1, 2), cb_reserve_back(16, 3);
        acquire_dst();
        matmul_block(0, 1, 0, 0, 0, false, 2, 1, 1);
        pack_tile<true>(0, 16, 1), pack_tile<true>(1, 16, 0);
        release_dst();
        reduce_init(1, 0, 16);
        acquire_dst();
        reduce_tile(1, 0, 0, 0, 0);
        pack_tile<true>(0, 16, 2);
        release_dst();
        reduce_uninit();
        cb_push_back(16, 3);
      }]],
      { defines = { REDUCE_OP = "PoolType::MAX", REDUCE_DIM = "ReduceDim::REDUCE_SCALAR" } }
    )
    local ones = tiles(1, function()
      return 1
    end)
    local out = run(ones, tiles(2, b), 3)
    for tile = 0, 1 do
      local sum = 0
      for k = 0, 31 do
        sum = sum + b(tile * 1024 + in_tile(k, 9))
      end
      assert.equal(sum, element(out, (1 - tile) * 1024 + in_tile(4, 9)))
    end
    assert.equal(5, element(out, 2048))
  end)
end)
