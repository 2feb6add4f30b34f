-- Metal's calls that only C++ has, because our headers compose each from several primitives. The
-- formulas are those of upstream's compute_kernel_api.
local compute = require "spec.support.compute"
local engines = require "spec.support.engines"
local support = require "spec.support"
local words_of = require "spec.support.words_of"

local sum, tiles = compute.sum, compute.tiles
local HEAD = [[
#include "compute_kernel_api/reduce.h"
template <typename F> void section(F math) {
  tile_regs_acquire(), math(), tile_regs_commit();
  tile_regs_wait(), pack_tile(0, 16), tile_regs_release();
}
#define PACKED(...) section([] { __VA_ARGS__; })]]

local function a(row, column)
  return (row * 5 + column * 3) % 7 - 3
end

local function b(row, column)
  return (row * 3 + column * 7) % 5 - 2
end

local function buffer(format, value)
  return { tiles(format, value), format = format, page_bytes = compute.tile_bytes[format] }
end

-- `b` has a format of its own, so that a call which leaves out a reconfiguration is a finding.
local function run(text, count, format_of_b)
  return engines.run {
    a = buffer("bfloat16", a),
    b = buffer(format_of_b or "bfloat16", b),
    out = { ("\255"):rep(2048 * count) },
    head = HEAD,
    metal = text,
  }
end

local function gives(formulas, text, format_of_b)
  local result, report = run(text, #formulas, format_of_b)
  local wanted = tiles("bfloat16", function(row, column, tile)
    return formulas[tile + 1](row, column)
  end, #formulas)
  compute.same("bfloat16", wanted, result)
  assert.same({}, report.warnings)
end

local function product(left, right)
  return function(r, c)
    return sum(32, function(k)
      return left(r, k) * right(k, c)
    end)
  end
end

describe("Metal's C++", function()
  it("switches a matrix product's formats in its short inits", function()
    local function turned(r, c)
      return b(c, r)
    end
    gives(
      { product(a, b), product(a, turned), product(b, a), product(b, a) },
      [[mm_init(A, A, OUT);
      mm_init_short_with_dt(A, B, A);
      PACKED(matmul_tiles(A, B, 0, 0, 0));
      reconfig_data_format_srca(A);
      mm_block_init_short_with_dt(A, B, A, true, 1, 1, 1);
      PACKED(matmul_block(A, B, 0, 0, 0, true, 1, 1, 1));
      mm_block_init_short_with_both_dt(B, A, A, B);
      PACKED(matmul_block(B, A, 0, 0, 0, false, 1, 1, 1));
      copy_tile_init(A), mm_block_init_short(B, A);
      PACKED(matmul_block(B, A, 0, 0, 0, false, 1, 1, 1));]],
      "float32"
    )
  end)

  it("prepares a copy in the unpacker and the FPU apart", function()
    local function within_faces(r, c)
      return a(r // 16 * 16 + c % 16, c // 16 * 16 + r % 16)
    end
    local function turned(r, c)
      return a(c, r)
    end
    gives(
      { within_faces, turned },
      [[mm_init(A, A, OUT);
      MATH((llk_math_eltwise_unary_datacopy_init<A2D, false>(A)));
      for (int swaps_faces = 0; swaps_faces < 2; swaps_faces++) {
        UNPACK(llk_unpack_A_init(swaps_faces, true, A));
        PACKED(copy_tile(A, 0, 0));
      }]]
    )
  end)

  it("changes a broadcast's kind and format, and ends it", function()
    local formulas = {
      function(_, c)
        return a(0, c)
      end,
      function(r)
        return a(r, 0)
      end,
      function(r)
        return b(r, 0)
      end,
      b,
    }
    gives(
      formulas,
      [[using T = BroadcastType;
      unary_bcast_init<T::ROW>(A, OUT);
      PACKED(unary_bcast<T::ROW>(A, 0, 0));
      reconfigure_unary_bcast<T::ROW, T::COL>(A, A, OUT, OUT);
      PACKED(unary_bcast<T::COL>(A, 0, 0));
      reconfigure_unary_bcast<T::COL, T::COL>(A, B, OUT, OUT);
      PACKED(unary_bcast<T::COL>(B, 0, 0));
      unary_bcast_uninit<T::COL>(B), copy_tile_init(B);
      PACKED(copy_tile(B, 0, 0));]],
      "float32"
    )
  end)

  it("prepares elementwise operations by template, for both engines or each alone", function()
    local formulas = {
      function(r, c)
        return a(r, c) - b(0, c)
      end,
      function(r, c)
        return 2 * (a(r, c) + b(r, c))
      end,
      function(r, c)
        return a(r, c) * b(r, c)
      end,
      function(r, c)
        return a(r, c) - b(r, 0)
      end,
    }
    gives(
      formulas,
      [[init_bcast<ELWSUB, BroadcastType::ROW>(A, B, OUT);
      PACKED(sub_tiles_bcast<BroadcastType::ROW>(A, B, 0, 0, 0));
      binary_tiles_init<true, ELWADD>(A, B, true);
      PACKED(add_tiles(A, B, 0, 0, 0), add_tiles(A, B, 0, 0, 0));
      binary_tiles_init<false, ELWMUL>(A, B);
      PACKED(mul_tiles(A, B, 0, 0, 0));
      llk_unpack_AB_init<BroadcastType::COL>(A, B);
      llk_math_eltwise_binary_init_with_operands<ELWSUB, BroadcastType::COL>(A, B);
      PACKED(sub_tiles_bcast_cols(A, B, 0, 0, 0));]]
    )
  end)

  it("prepares a reduction of rows as they are tilized, engine by engine", function()
    local result = engines.run {
      a = { engines.rows(32, 32, a) },
      b = buffer("bfloat16", function()
        return 2
      end),
      out = { ("\255"):rep(2 * 2048) },
      head = HEAD,
      metal = [[compute_kernel_hw_startup(A, B, OUT);
      llk_unpack_tilizeA_B_init<false, true>(A, B, 1);
      llk_math_reduce_init<SUM, REDUCE_COL, DST_ACCUM_MODE, MATH_FIDELITY>();
      llk_pack_reduce_mask_config<false, REDUCE_COL>();
      PACKED(unpack_tilizeA_B_block(A, B, 1, 0), reduce_tile_math<SUM, REDUCE_COL>(0));
      unpack_tilizeA_B_uninit(A), llk_pack_reduce_mask_clear(), copy_tile_init(B);
      PACKED(copy_tile(B, 0, 0));]],
    }
    local wanted = tiles("bfloat16", function(r, c, tile)
      return tile == 1 and 2
        or r > 0 and 0
        or 2 * sum(32, function(k)
          return a(k, c)
        end)
    end, 2)
    compute.same("bfloat16", wanted, result)
  end)

  it("untilizes after each of the short inits", function()
    local FROM_DST = [[; copy_tile_init(A), tile_regs_acquire(), copy_tile(A, 0, 0);
      tile_regs_commit(), tile_regs_wait(), pack_untilize_dest<1>(OUT), tile_regs_release();]]
    for _, text in ipairs {
      "untilize_init_short(A), untilize_block(A, 1, OUT), untilize_uninit(A);",
      "pack_untilize_dst_init_short<1>(OUT)" .. FROM_DST,
      "llk_pack_untilize_init<1>(OUT)" .. FROM_DST,
    } do
      assert(run("init_sfpu(A, OUT); " .. text, 1) == engines.rows(32, 32, a), text)
    end
  end)

  it("leaves the FPU's bytes for floats in a fast tilize's init, and multiplies int32", function()
    local function run_wide(formats, bytes, text)
      local source = HEAD .. "\nvoid kernel_main() { cb_wait_front(0, 1), cb_wait_front(1, 1);"
      source = source .. " cb_reserve_back(16, 1); init_sfpu(0, 16); %s cb_push_back(16, 1); }"
      return (
        compute.run { formats = formats, b = bytes, fp32_dst = true, metal = source:format(text) }
      )
    end
    local function square(r, c)
      return a(r, c) * a(r, c)
    end
    local sum_of_bs = run_wide(
      { A = "uint8" },
      tiles("bfloat16", b),
      [[fast_tilize_init_with_dt(1, 1, 16), fast_tilize_uninit(1, 16), add_tiles_init(1, 1);
      PACKED(add_tiles(1, 1, 0, 0, 0));]]
    )
    compute.same(
      "bfloat16",
      tiles("bfloat16", function(r, c)
        return 2 * b(r, c)
      end),
      sum_of_bs
    )
    local squares = run_wide(
      { A = "int32", B = "int32", O = "int32" },
      tiles("int32", a),
      "mul_int32_tile_init(); PACKED(copy_tile(1, 0, 0), mul_int32_tile(0, 0, 0));"
    )
    compute.same("int32", tiles("int32", square), squares)
  end)

  it("asks whether transfers are done, waits on a counter, and zeroes words", function()
    local source = [[BEGIN
      const uint32_t place = get_write_ptr(1);
      auto *words = reinterpret_cast<uint32_t *>(place);
      for (uint32_t i = 0; i < 8; i++) words[i] = 7 + i;
      zero_l1_buf(words + 1, 2 * sizeof(uint32_t));
      noc_async_write(place, get_noc_addr(place + 32), 16);
      while (!ncrisc_noc_nonposted_writes_sent(noc_index)) {}
      words[0] = 99;
      while (!ncrisc_noc_nonposted_writes_flushed(noc_index)) {}
      noc_async_read(get_noc_addr(place + 32), uintptr_t(out), 16);
      while (!ncrisc_noc_reads_flushed(noc_index)) {}
      noc_semaphore_inc(get_noc_addr(place + 16), 30);
      while (!ncrisc_noc_nonposted_atomics_flushed(noc_index)) {}
      out[4] = *static_cast<volatile uint32_t *>(words + 4);
      cb_reserve_back(1, 2), cb_push_back(1, 2);
      wait_for_sync_register_value(uintptr_t(get_cb_tiles_received_ptr(1)), 2);
      cb_wait_front(1, 2), cb_pop_front(1, 2);
      const uint32_t low = get_timestamp_32b();
      out[5] = get_timestamp() > low;
    END]]
    support.with_settings({ check = "strict" }, { check = "basic" }, function()
      local words = words_of(6, source, nil, function(rig)
        rig.buffer(1, "bfloat16", 4)
      end)
      assert.same({ 7, 0, 0, 10, 11 + 30, 1 }, words)
    end)
  end)

  it("refuses narrow rows that the packer cannot take, and the flags for special values", function()
    for text, message in pairs {
      ["pack_untilize_dest_init<2, 2, true, 8>(OUT);"] = "left faces of one tile",
      ["pack_untilize_dest_init<1, 1, false, 8>(OUT);"] = "must be 32",
      ["clear_compute_special_value_flags(), get_compute_special_value_flags();"] = "undocumented",
      ["store_compute_special_value_flags_to_l1(get_write_ptr(OUT));"] = "undocumented",
    } do
      support.fails("assertion", function()
        run("init_sfpu(A, OUT); " .. text, 1)
      end, message)
    end
  end)

  it("sums products on Blackhole, and scales each of the two steps", function()
    local script = [=[
      local engines = require "spec.support.engines"
      local function tile(weight)
        return engines.tile(32, 32, function(r, c) return r == c and weight or 0 end)
      end
      local result = engines.run {
        a = { tile(1) .. tile(2) },
        b = { tile(3) .. tile(-1) },
        out = { ("\255"):rep(2048) },
        head = '#include "compute_kernel_api/experimental/mul_reduce_scalar.h"',
        metal = [[compute_kernel_hw_startup(A, B, OUT), mul_reduce_scalar_init(A, B);
          tile_regs_acquire(), mul_reduce_scalar_tile(A, B, 2, 0.5f), tile_regs_commit();
          tile_regs_wait(), pack_tile(0, OUT), tile_regs_release(), mul_reduce_scalar_uninit();]],
      }
      print(string.unpack("<f", "\0\0" .. result), result:sub(3) == ("\0"):rep(2046))]=]
    local output = support.run { "env", "TANTO_ARCH=blackhole", support.program, "-e", script }
    assert.equal(("%.1f\ttrue\n"):format(32 * (1 * 3 - 2) * 0.5 * 0.5), output)
  end)
end)
