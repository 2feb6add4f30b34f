-- What the parameters of Metal's compute calls and of their inits mean, through k.llk.
local compute = require "spec.support.compute"
local support = require "spec.support"

local packs, same, tiles = compute.packs, compute.same, compute.tiles
local first, second = compute.first, compute.second

describe("a Metal compute call", function()
  -- `formula` gives the element at row r and column c of tile t. It may use x and y, the inputs at
  -- that place, and a(r, c, t) and b(r, c, t), the inputs at any place.
  local function gives(format, count, formula, text, stateful)
    local value =
      load("local a, b, r, c, t = ...; local x, y = a(r, c, t), b(r, c, t); return " .. formula)
    local wanted = tiles(format, function(...)
      return value(first, second, ...)
    end, count)
    local case = { format = format, count = count, fp32_dst = format ~= "bfloat16" }
    case.a, case.b = tiles(format, first, 4), tiles(format, second, 4)
    case.llk, case.stateful = "init_sfpu(A, OUT) tile_regs_acquire() " .. text, stateful
    same(format, wanted, (compute.run(case)))
  end

  it("on the FPU takes its options from the init", function()
    for formula, text in pairs {
      ["a(c, r, 0)"] = "copy_tile_to_dst_init_short(A, 1, 1) copy_tile(A, 0, 0)",
      ["a(c, r, 1)"] = "copy_tile(A, 1, 0) transpose_wh_dest_init_short() transpose_wh_dest(0)",
      ["a(0, c, 0)"] = "unary_bcast_init(2, A, OUT) unary_bcast(2, A, 0, 0)",
      ["a(r, 0, 0)"] = "unary_bcast_init(1, A, OUT) unary_bcast(1, A, 0, 0)",
      ["x + x - y"] = "copy_tile(A, 0, 0) sub_tiles_init(A, B, 1) sub_tiles(A, B, 0, 0, 0)",
      ["x + y"] = "copy_tile(A, 0, 0) add_tiles_init(A, B, 0) add_tiles(A, B, 0, 0, 0)",
      ["x - b(r, 0, 0)"] = "sub_bcast_cols_init_short(A, B) any_tiles_bcast(3, 1, A, B, 0, 0, 0)",
      ["x * b(0, c, 0)"] = "any_bcast_init_short(0, 2, A, B) mul_tiles_bcast_rows(A, B, 0, 0, 0)",
      ["x - y"] = "copy_tile(A, 0, 0) binary_dest_reuse_tiles_init(3, 1, B) binary_dest_reuse_tiles(3, 1, B, 0, 0)",
      ["y - x"] = "copy_tile(A, 0, 0) binary_dest_reuse_tiles_init(3, 2, B) binary_dest_reuse_tiles(3, 2, B, 0, 0)",
    } do
      gives("bfloat16", 1, formula, text .. packs(1))
    end
  end)

  it("does one step of a block's product, in matmul_block", function()
    local formula = [[(function()
      local sum = 0
      for k = 0, 63 do sum = sum + a(r, k % 32, t // 2 * 2 + k // 32) * b(k % 32, c, k // 32 * 2 + t % 2) end
      return sum
    end)()]]
    local text =
      "mm_block_init(A, B, OUT, 0, 2, 2, 2) for k = 0, 1 do matmul_block(A, B, k, 2 * k, 0, 2, 2, 2) end"
    gives("float32", 4, formula, text .. packs(4))
  end)

  it("can pack to a place, rectify and accumulate", function()
    local start = "copy_block_matmul_partials(A, 0, 0, 2) tile_regs_commit() tile_regs_wait() "
    gives("bfloat16", 2, "a(r, c, 1 - t)", start .. "pack_tile_at(0, OUT, 1) pack_tile(1, OUT)")
    gives("bfloat16", 1, "math.max(x, 0)", start .. "llk_pack_relu_config(1) pack_tile(0, OUT)")
    local adding = "pack_tile(0, OUT) pack_reconfig_l1_acc(1) pack_tile_at(1, OUT, 0)"
    gives("bfloat16", 1, "x + a(r, c, 1)", start .. adding)
  end)

  it("on the SFPU gives each parameter Metal's meaning", function()
    local start = "copy_tile(A, 0, 0) copy_tile(B, 0, 1) "
    for formula, text in pairs {
      ["x / 4"] = "div_unary_tile(0, 0.25)",
      ["math.max(x, 2)"] = "relu_min_tile(0, 2.0)",
      ["x ^ 3"] = "power_tile(0, 3)",
      ["x * x"] = "power_tile(0, 2.0)",
      ["x ^ 0.5"] = "power_tile(0, 0.5)",
      ["y == 0 and 0 or x"] = "mask_tile(0, 1)",
      ["y ~= 0 and x or 9"] = "fill_tile_bitcast(2, 9.0) where_tile(1, 0, 2, 0)",
      ["x <= 2 and 9 or x"] = "threshold_tile(0, 2.0, 9.0)",
      ["math.max(-1, math.min(x, 3))"] = "clamp_tile(0, -1.0, 3.0)",
      ["y"] = "copy_dest_values(0, 1)",
    } do
      gives("bfloat16", 1, formula, start .. text .. packs(1), true)
    end
    for formula, name in pairs {
      ["x & y"] = "bitwise_and_binary_tile",
      ["x | y"] = "bitwise_or_binary_tile",
      ["x ~ y"] = "bitwise_xor_binary_tile",
      ["y < 0 and 0 or x * (1 << y)"] = "binary_left_shift_tile",
      ["y < 0 and 0 or y == 0 and x or (x & 0xFFFFFFFF) >> y"] = "binary_logical_right_shift_tile",
      ["x < y and 1 or 0"] = "lt_int32_tile",
      ["x <= y and 1 or 0"] = "le_int32_tile",
      ["x > y and 1 or 0"] = "gt_int32_tile",
      ["x >= y and 1 or 0"] = "ge_int32_tile",
    } do
      gives("int32", 1, formula, start .. name .. "(0, 1, 0)" .. packs(1), true)
    end
  end)

  it("tilizes and untilizes in parts", function()
    local rows, whole = compute.rows("bfloat16", first, 4), tiles("bfloat16", first, 4)
    local function result(input, text)
      return (compute.run { a = input, count = 4, llk = "init_sfpu(A, OUT) " .. text })
    end
    assert(rows == result(
      whole,
      [[
      pack_untilize_init(2, 4, A, OUT)
      for i = 0, 1 do pack_untilize_block(2, 4, A, 1, OUT, i) cb_pop_front(A, 2) end]]
    ))
    assert(
      whole
        == result(
          rows,
          [[
      tilize_init(A, 4, OUT) tile_regs_acquire() for i = 0, 3 do tilize_tile(A, 4, i, i) end]]
            .. packs(4)
        )
    )
    assert(whole == result(
      whole,
      [[
      untilize_init(A) for _ = 0, 1 do untilize_block(A, 2, OUT) cb_pop_front(A, 2) end
      untilize_uninit(A) tilize_init(OUT, 2, A) cb_reserve_back(A, 4)
      for i = 0, 2, 2 do tilize_block(OUT, 2, A, i, i) end
      cb_push_back(A, 4) cb_wait_front(A, 4) tilize_uninit(OUT, A) copy_tile_init(A)
      tile_regs_acquire() copy_block_matmul_partials(A, 0, 0, 4) tile_regs_commit() tile_regs_wait()
      for i = 0, 3 do pack_tile_at(i, OUT, i) end tile_regs_release()]]
    ))
    local narrow = result(
      whole,
      [[
      pack_untilize_dest_init(1, 1, OUT, 3, 20) acquire_dst() copy_tile(A, 1, 2)
      pack_untilize_dest(1, 1, OUT, 1, 0, 2, 3, 20) release_dst()]]
    )
    for i = 0, 59 do
      assert(first(i // 20, i % 20, 1) == compute.element(narrow, "bfloat16", i))
    end
  end)

  it("refuses a value that its enum lacks", function()
    for _, text in ipairs {
      "reduce_init(4, 0, A, B, OUT)",
      "typecast_tile(0, 5, 15)",
      "any_bcast_init_short(1, 0, A, B)",
    } do
      support.fails("bad_argument", function()
        compute.run { llk = text }
      end, "simulated")
    end
  end)
end)
