-- What the SFPU does across a tile, and the operations whose C++ calls differ from their primitives.
local compute = require "spec.support.compute"
local support = require "spec.support"

local offset = compute.offset

-- Runs the body with all of buffer 0 in DST from slot 0, and packs `count` slots. The result is
-- at(row, column, tile).
local function run(body, input, count, given)
  local case = given or {}
  case.format, case.fp32_dst, case.full_sync = case.format or "float32", true, true
  case.a, case.count, case.params = input, count, { #input // 4096, count }
  case.metal = [[
    constexpr uint32_t bits(float x) { return __builtin_bit_cast(uint32_t, x); }
    constexpr std::array<uint32_t, 0> none{};
    void kernel_main() {
      constexpr uint32_t inputs = get_compile_time_arg_val(0), outputs = get_compile_time_arg_val(1);
      init_sfpu(0, 16);
      cb_wait_front(0, inputs), cb_reserve_back(16, outputs), tile_regs_acquire();
      for (uint32_t i = 0; i < inputs; i++) copy_tile(0, i, i);
      ]] .. body .. [[;
      tile_regs_commit(), tile_regs_wait(), pack_tile_block(0, 16, outputs), tile_regs_release();
      cb_push_back(16, outputs);
    }]]
  local bytes = compute.run(case)
  return function(row, column, tile)
    return compute.element(bytes, case.format, (tile or 0) * 1024 + offset(row, column))
  end
end

-- Each column of two tiles has the numbers -32 to 31 in an order of its own.
local function value(row, column, tile)
  return ((row + 32 * tile) * (2 * column + 13) + 5 * column) % 64 - 32
end

local function column_of(at, column, first, last)
  local list = {}
  for row = first, last do
    list[#list + 1] = at(row % 32, column, row // 32)
  end
  return list
end

local function sorted(list, descending)
  table.sort(list, descending and function(a, b)
    return a > b
  end or nil)
  return list
end

describe("top-k", function()
  local INPUT = compute.tiles("float32", function(row, column, tile)
    return tile < 2 and value(row, column, tile) or row + 32 * (tile - 2)
  end, 4)

  local function sorts(body, expected)
    local at = run("topk_tile_init(); " .. body, INPUT, 4)
    for column = 0, 31 do
      local wanted = expected(column)
      assert.same(wanted, column_of(at, column, 0, #wanted - 1))
      for row = 0, 63 do
        local index = at(row % 32, column, 2 + row // 32)
        assert.equal(value(index % 32, column, index // 32), at(row % 32, column, row // 32))
      end
    end
  end

  it("sorts 64 values either way, with their indices", function()
    for direction = 0, 1 do
      sorts(("topk_local_sort(0, %d, 5)"):format(direction), function(column)
        return sorted(column_of(value, column, 0, 63), direction == 0)
      end)
    end
  end)

  it("sorts shorter runs in alternate directions", function()
    sorts("topk_local_sort(0, 1, 4)", function(column)
      local second = sorted(column_of(value, column, 32, 63), true)
      return table.move(second, 1, 32, 33, sorted(column_of(value, column, 0, 31)))
    end)
  end)

  it("finds the greatest or the least 32 by a merge and a rebuild", function()
    for least = 0, 1 do
      local body =
        "topk_local_sort(0, 0, 4), topk_merge<%d>(0, 0, 32), topk_rebuild(0, 0, 0, 32, 5, 1)"
      sorts(body:format(least), function(column)
        local all = sorted(column_of(value, column, 0, 63), true)
        return table.move(all, 32 * least + 1, 32 * least + 32, 1, {})
      end)
    end
  end)

  it("rebuilds 64 values", function()
    sorts("topk_local_sort(0, 0, 4), topk_rebuild(0, 1, 0, 64, 6, 0)", function(column)
      return sorted(column_of(value, column, 0, 63))
    end)
  end)
end)

describe("the SFPU", function()
  local INPUT = compute.tiles("float32", value, 2)

  local function statistics(column, first, last)
    local list, sum, squares = column_of(value, column, first, last), 0, 0
    for _, x in ipairs(list) do
      sum, squares = sum + x, squares + x * x
    end
    return sum / #list, squares / #list - (sum / #list) ^ 2
  end

  it("keeps each column's mean and variance, through a save and a restore", function()
    local at = run(
      [[welford_init();
      welford_update_rows(0, 0, 3, 29, none), welford_save_state(2, 5), welford_clear();
      welford_update(1, 0, none), welford_finalize_to_face(4, 1, 31, none);
      welford_restore_state(2, 5), welford_update_rows(1, 29, 0, 11, none);
      welford_finalize_to_row(0, 39, std::array<uint32_t, 40>{})]],
      INPUT,
      6
    )
    for column = 0, 31 do
      local mean, variance = statistics(column, 3, 42)
      assert.near(mean, at(0, column, 0), 1e-4)
      assert.near(variance, at(0, column, 1), 1e-3)
    end
    -- A group is four rows of a face: the even and odd columns of the left half, then the right's.
    for column, place in pairs { [0] = { 4, 0 }, [3] = { 5, 2 }, [20] = { 6, 4 }, [31] = { 7, 14 } } do
      local mean, variance = statistics(column, 32, 63)
      assert.near(mean, at(place[1], place[2], 4), 1e-4)
      assert.near(variance, at(place[1], place[2], 5), 1e-3)
    end
  end)

  it("sums columns cumulatively, from tile to tile", function()
    local body = "cumsum_tile_init(), cumsum_tile(2), cumsum_tile(0), cumsum_tile(1, false)"
    local at = run(body, INPUT .. INPUT, 2)
    for column = 0, 31 do
      local sum = 0
      for row = 0, 63 do
        sum = sum + value(row % 32, column, row // 32)
        assert.equal(sum, at(row % 32, column, row // 32))
      end
    end
  end)

  it("leaves partial sums of integers where the chip does", function()
    local body = "sfpu_sum_int_init(), sfpu_sum_int_col(0), sfpu_sum_int_row(1), sfpu_add_int(2, 3)"
    local at = run(body, compute.tiles("int32", value, 4), 3, { format = "int32" })
    for i = 0, 31 do
      local down, along = 0, 0
      for j = 0, 31 do
        down = down + value(j, i, 0) - (j < 4 and at(j, i, 0) or 0)
        along = along + value(i, j, 1) - (j < 16 and j % 2 == 0 and at(i, j, 1) or 0)
      end
      assert.same({ 0, 0, value(i, 7, 2) + value(i, 7, 3) }, { down, along, at(i, 7, 2) })
    end
  end)

  it("draws uniform floats that only the seed decides", function()
    local draw = "rand_tile_init(%d), rand_tile(%d, bits(3), bits(2));"
    local body = draw:format(7, 0) .. "rand_tile(1, bits(3), bits(2));" .. draw:format(7, 2)
    local at, bins, repeats = run(body .. draw:format(8, 3), INPUT, 4), { 0, 0, 0, 0 }, 0
    for i = 0, 1023 do
      local x, bin = at(i // 32, i % 32), (at(i // 32, i % 32) - 3) * 2 // 1 + 1
      bins[bin] = bins[bin] + 1
      assert.equal(x, at(i // 32, i % 32, 2))
      repeats = repeats + ((x == at(i // 32, i % 32, 1) or x == at(i // 32, i % 32, 3)) and 1 or 0)
    end
    assert.equal(0, repeats)
    for _, count in ipairs(bins) do
      assert.near(256, count, 60)
    end
  end)

  it("takes the parameters that Metalium's calls have", function()
    local calls = {
      "celu_tile_init(), celu_tile(0, bits(8), bits(0.125))",
      "fmod_tile_init(bits(-4), bits(-0.25)), fmod_tile(1, bits(-4), bits(-0.25))",
      "remainder_tile_init(bits(-4), bits(-0.25)), remainder_tile(2, bits(-4), bits(-0.25))",
      "softplus_tile_init(), softplus_tile(3, bits(0.25), bits(4), bits(2))",
      "selu_tile_init(), selu_tile(4, bits(2), bits(3))",
      "rdiv_tile_init(), rdiv_tile<RoundingMode::Floor>(5, bits(50))",
      "addcmul_tile_init(), addcmul_tile<DataFormat::Float32>(6, 7, 7, 6, bits(3))",
    }
    local at = run(table.concat(calls, ";"), INPUT:sub(1, 4096):rep(8), #calls)
    for row = 0, 31 do
      local x = value(row, 3, 0) + 0.0
      for slot, wanted in ipairs {
        x > 0 and x or 8 * (math.exp(x / 8) - 1),
        math.fmod(x, -4),
        x % -4,
        x > 8 and x or 4 * math.log(1 + math.exp(x / 4)),
        x > 0 and 2 * x or 6 * (math.exp(x) - 1),
        50 // x,
        x + 3 * x * x,
      } do
        local got = at(row, 3, slot - 1)
        assert(got == wanted or math.abs(got - wanted) < 1e-5, calls[slot])
      end
    end
  end)

  it("refuses what it does not simulate, and what leaves a tile", function()
    for call, expected in pairs {
      ["topk_tile_init() topk_local_sort(0, 0, 6)"] = { "bad_argument", "phase 6" },
      ["topk_tile_init() topk_merge(0, 0, 16)"] = { "bad_argument", "k = 16" },
      ["topk_tile_init() topk_rebuild(0, 0, 128)"] = { "bad_argument", "k = 128" },
      ["topk_tile_init() topk_merge(0, 5, 32)"] = { "dst_overflow", "slot 8" },
      ["welford_init() welford_update_rows(0, 0, 30, 3)"] = {
        "out_of_bounds",
        "3 rows from row 30",
      },
      ["welford_init() welford_save_state(0, 16)"] = { "out_of_bounds", "16 groups" },
      ["sfpu_sum_int_init() sfpu_sum_int_row(0)"] = { "format_mismatch", "takes integers" },
      ["fill_tile_init() fill_tile_int(0, 1) cumsum_tile_init() cumsum_tile(0, 1)"] = {
        "format_mismatch",
        "takes floats",
      },
    } do
      support.fails(expected[1], function()
        compute.run { llk = "init_sfpu(A, OUT) tile_regs_acquire() copy_tile(A, 0, 0) " .. call }
      end, expected[2])
    end
  end)
end)
