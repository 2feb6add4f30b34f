-- The SFPU's calls that combine the elements of a tile: sorts, reductions and running statistics.
local sfpu = require "spec.support.sfpu"
local slots = require "spec.support.slots"
local support = require "spec.support"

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

local function sum(list)
  local total = 0
  for _, x in ipairs(list) do
    total = total + x
  end
  return total
end

describe("top-k", function()
  local function run(calls, values, given)
    local case = given or {}
    case.llk, case.inputs = "topk_tile_init() " .. calls, 4
    function case.value(row, column, tile)
      return tile < 2 and values(row, column, tile) or row + 32 * (tile - 2)
    end
    return slots.run(case)
  end

  local function sorts(calls, expected)
    local at = run(calls, value)
    for column = 0, 31, 5 do
      local wanted = expected(column)
      assert.same(wanted, column_of(at, column, 0, #wanted - 1))
      for row = 0, 63 do
        local index = at(row % 32, column, 2 + row // 32)
        assert.equal(value(index % 32, column, index // 32), at(row % 32, column, row // 32))
      end
    end
  end

  it("sorts 64 values either way, at once or in stages, with their indices", function()
    for _, calls in ipairs {
      "topk_local_sort(0, D, 5)",
      "topk_local_sort(0, D, 2) topk_local_sort(0, D, 5, 3)",
      "topk_local_sort(0, D, 4) topk_local_sort(0, D, 5, 5, 4, 6)",
      "topk_local_sort(0, D, 4) topk_rebuild(0, D, 64)",
    } do
      for direction = 0, 1 do
        sorts(calls:gsub("D", direction), function(column)
          return sorted(column_of(value, column, 0, 63), direction == 0)
        end)
      end
    end
  end)

  it("sorts shorter runs in alternate directions", function()
    sorts("topk_local_sort(0, 1, 4)", function(column)
      local second = sorted(column_of(value, column, 32, 63), true)
      return table.move(second, 1, 32, 33, sorted(column_of(value, column, 0, 31)))
    end)
  end)

  it("finds the greatest or the least k by merges and rebuilds", function()
    for log_k = 2, 5 do
      for least = 0, 1 do
        local k, calls = 1 << log_k, ("topk_local_sort(0, 0, %d)"):format(log_k - 1)
        for m = 0, 5 - log_k do
          calls = calls .. (" topk_merge(%d, 0, %d, %d)"):format(least, k, m)
          calls = calls .. (" topk_rebuild(0, 0, %d, %d, %d, 0)"):format(k, m, log_k)
        end
        sorts(calls, function(column)
          local all, first = sorted(column_of(value, column, 0, 63), true), (64 - k) * least
          return table.move(all, first + 1, first + k, 1, {})
        end)
      end
    end
  end)

  it("spares the second run when told to", function()
    local at = run("topk_rebuild(0, 0, 16, 0, 4, 1)", value)
    assert.same(column_of(value, 3, 16, 63), column_of(at, 3, 16, 63))
  end)

  it("swaps equal values in a run that ascends, unless it is stable", function()
    for stable, wanted in pairs { [0] = { 0, 1, 2, 3, 7, 6, 5, 4 }, { 0, 1, 2, 3, 4, 5, 6, 7 } } do
      local at = run(("topk_local_sort(0, 0, 1, 0, 0, 0, %d)"):format(stable), function()
        return 1
      end)
      assert.same(wanted, column_of(at, 9, 64, 71))
    end
  end)

  it("orders integers as if they were floats", function()
    local function first_two(a, b, case)
      local at = run("topk_local_sort(0, 0, 0)", function(row)
        return row == 0 and a or b
      end, case)
      return column_of(at, 0, 0, 1)
    end
    assert.same({ -2, -1 }, first_two(-1, -2, { format = "int32" }))
    assert.same({ 2, 257 }, first_two(257, 2, { format = "uint16", narrow = true }))
  end)
end)

describe("max_reduce_with_indices", function()
  -- The row and the column of a tile where element `column` of row-major row `row` lies.
  local function row_major(row, column)
    local line = 2 * row + column // 16
    return line // 32 * 16 + line % 16, line // 16 % 2 * 16 + column % 16
  end
  local function tiled(row, column)
    return row, column
  end

  local function finds(calls, place, rows, layers)
    local tiles = {}
    for i = 0, 1023 do
      local row, column = place(i // 32, i % 32)
      tiles[row * 32 + column] = { i // 32, i % 32 }
    end
    local at = slots.run {
      llk = calls,
      inputs = 6,
      value = function(row, column, slot)
        row, column = table.unpack(tiles[row * 32 + column])
        local layer = slot // 4
        return ({ value(row, column, layer), -99, row, 0, value(row, column, layer), row + 32 })[slot + 1]
      end,
    }
    for column = 0, 31 do
      local row, place_in_row = place(0, column)
      -- In a tile the chip goes over the right half twice, and so takes in three more rows.
      local count = place == tiled and column >= 16 and 12 or rows * layers
      local best = sorted(column_of(value, column, 0, count - 1), true)[1]
      local index = at(row, place_in_row, 2)
      assert.same({ best, best }, { at(row, place_in_row), value(index % 32, column, index // 32) })
    end
  end

  it("finds the greatest of 9 rows in either layout, or of 32", function()
    local calls = "max_reduce_with_indices_init(L) max_reduce_with_indices(0, 2, 0, %d, L, 0)"
    finds(calls:gsub("L", 0):format(9), tiled, 9, 1)
    finds(calls:gsub("L", 1):format(9), row_major, 9, 1)
    finds(calls:gsub("L", 1):format(32), row_major, 32, 1)
  end)

  it("accumulates chunks in the next slots", function()
    local chunk = "max_reduce_with_indices_init(1) max_reduce_with_indices(0, 2, %d, 32, 1, 1) "
    local refill = "copy_tile(A, 4, 0) copy_tile(A, 5, 2) "
    finds(chunk:format(0) .. refill .. chunk:format(1), row_major, 32, 2)
  end)
end)

describe("the SFPU", function()
  local function run(calls, inputs, count, format)
    return slots.run { llk = calls, value = value, inputs = inputs, count = count, format = format }
  end

  local function statistics(column, first, last)
    local list, squares = column_of(value, column, first, last), 0
    for _, x in ipairs(list) do
      squares = squares + x * x
    end
    return sum(list) / #list, squares / #list - (sum(list) / #list) ^ 2
  end

  it("keeps each column's mean and variance, through a save and a restore", function()
    local calls = [[welford_init()
      welford_update_rows(0, 0, 3, 29) welford_save_state(2, 5) welford_clear()
      welford_update_rows(1, 0, 0, 32) welford_finalize_to_face(4, 1, 31)
      welford_restore_state(2, 5) welford_update_rows(1, 29, 0, 11) welford_finalize_to_row(0, 39)]]
    local at = run(calls, 2, 6)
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
    local at = run("cumsum_tile_init() cumsum_tile(2, 1) cumsum_tile(0, 1) cumsum_tile(1, 0)", 3)
    for column = 0, 31, 3 do
      for row = 0, 63 do
        assert.equal(sum(column_of(value, column, 0, row)), at(row % 32, column, row // 32))
      end
    end
  end)

  it("keeps a moving average from tile to tile, until it is cleared", function()
    local calls =
      "ema_init(0.75, 0.25) ema_tile(2) ema_clear_previous_output() ema_tile(1) ema_tile(0)"
    local at = run(calls, 3)
    for column = 0, 31, 3 do
      local average = 0
      for tile = 1, 0, -1 do
        for row = 0, 31 do
          average = 0.75 * average + 0.25 * value(row, column, tile)
          assert.near(average, at(row, column, tile + 1), 1e-4)
        end
      end
    end
  end)

  it("multiplies along its lanes, and one vector into the next slot", function()
    local at = slots.run {
      llk = "tiled_prod_tile_init() tiled_prod_tile(0)",
      inputs = 2,
      value = function(row)
        return row % 4 == 1 and 2 or 1
      end,
    }
    local got = { at(1, 0), at(1, 1), at(5, 6), at(1, 16), at(29, 31), at(28, 31) }
    assert.same({ 2, 4, 8, 2 ^ 9, 2 ^ 32, 1 }, got)
    assert.same({ 2 ^ 33, 2, 2 }, { at(1, 0, 1), at(1, 1, 1), at(5, 0, 1) })
  end)

  it("leaves partial sums of integers where the chip does", function()
    local calls = "sfpu_sum_int_init() sfpu_sum_int_col(0) sfpu_sum_int_row(1) sfpu_add_int(2)"
    local at = run(calls, 4, 3, "int32")
    for i = 0, 31 do
      local down, along = 0, 0
      for j = 0, 31 do
        down = down + value(j, i, 0) - (j < 4 and at(j, i, 0) or 0)
        along = along + value(i, j, 1) - (j < 16 and j % 2 == 0 and at(i, j, 1) or 0)
      end
      assert.same({ 0, 0, value(i, 7, 2) + value(i, 7, 3) }, { down, along, at(i, 7, 2) })
    end
  end)

  it("reduces columns into their first row, in each format", function()
    for format, number in pairs { float32 = 0, int32 = 8, uint32 = 24, uint16 = 9 } do
      local function element(row, column)
        return value(row, column, 0) + (format:find "^u" and 32 or 0)
      end
      local calls = ""
      for pool = 0, 3 do
        calls = calls
          .. ("sfpu_reduce_init(P, F) sfpu_reduce(P, P, F) "):gsub("P", pool):gsub("F", number)
      end
      local at = slots.run { llk = calls, format = format, value = element, inputs = 4 }
      for column = 0, 31 do
        local list = sorted(column_of(element, column, 0, 31))
        local mean = format == "float32" and sum(list) / 32 or math.modf(sum(list) / 32)
        local got = { at(0, column, 0), at(0, column, 1), at(0, column, 2), at(0, column, 3) }
        assert.same({ sum(list), mean, list[32], list[1] }, got)
        assert.equal(element(4, column), at(4, column, 0))
      end
    end
  end)

  it("adds the top four rows, and leaves the rest", function()
    for format, number in pairs { float32 = 0, int32 = 8 } do
      local at =
        run(("sfpu_add_top_row_init() sfpu_add_top_row(0, 1, 2, %d)"):format(number), 3, 3, format)
      for row = 0, 31 do
        local wanted = row < 4 and value(row, 21, 0) + value(row, 21, 1) or value(row, 21, 2)
        assert.equal(wanted, at(row, 21, 2))
      end
    end
  end)

  it("turns complex numbers by a right angle", function()
    local at = run("alt_complex_rotate90_tile_init() alt_complex_rotate90_tile(0)", 1)
    for i = 0, 30, 2 do
      assert.same({ -value(i, i + 1, 0), value(i, i, 0) }, { at(i, i), at(i, i + 1) })
    end
  end)

  it("reads a kernel's tables, and its template arguments", function()
    local at = slots.run {
      inputs = 8,
      value = value,
      metal = [[
        uint8_t rows[32];
        for (int i = 0; i < 32; i++) rows[i] = i < 3 ? 20 : 255;
        reshuffle_rows_tile_init(), reshuffle_rows_tile(0, uint32_t(rows) - 16);
        const std::array<uint32_t, 3> table{bits(1), bits(0.25), bits(2)};
        welford_init(), welford_update_rows(0, 0, 0, 2, table), welford_finalize_to_row(2, 2, table);
        sfpu_reduce_init<PoolType::MIN, DataFormat::Float32>();
        sfpu_reduce<PoolType::MIN, DataFormat::Float32>(0);
        topk_tile_init(), topk_local_sort<true>(4, 0, 3), topk_merge<true, true>(4, 0, 16);
        topk_rebuild<true>(4, true, 0, 16, 4, 1);
        max_reduce_with_indices_init<DataLayout::ROW_MAJOR>();
        max_reduce_with_indices<9, DataLayout::ROW_MAJOR>(6, 7);
        sfpu::_init_sfpu_config_reg(), identity_tile_init(), identity_tile_uint32(0)]],
    }
    for column = 0, 31 do
      local x = column_of(value, column, 0, 31)
      assert.equal(value(20, column, 1) + x[1] + x[2] + x[3], at(20, column, 1))
      assert.equal(value(21, column, 1), at(21, column, 1))
      local step = x[2] - x[1]
      assert.same({ x[1] + step / 4, 1.5 * step * step }, { at(0, column, 2), at(0, column, 3) })
      assert.equal(sorted(x)[1], at(0, column, 0))
      assert.same(table.move(x, 1, 16, 1, {}), column_of(at, column, 128, 143))
    end
  end)

  it("names the mistakes in its calls across a tile", function()
    -- stylua: ignore
    for _, case in ipairs {
      { "topk_tile_init() topk_merge(0, 0, 2)", "bad_argument", "would hang" },
      { "topk_tile_init() topk_merge(0, 0, 24)", "bad_argument", "not 24" },
      { "topk_tile_init() topk_local_sort(0, 0, 1 << 30)", "bad_argument", "end_phase" },
      { "topk_tile_init() topk_rebuild(0, 0, 32, 0, 3)", "bad_argument", "2^logk" },
      { "topk_tile_init() topk_local_sort(0, 0, 5, 3)", "missing_init", "from phase 0" },
      { "topk_tile_init() abs_tile_init() topk_merge(0, 0, 32)", "missing_init", "was reset" },
      { "topk_tile_init() topk_merge(0, 5, 32)", "dst_overflow", "slot 8" },
      { "max_reduce_with_indices_init(0) max_reduce_with_indices(0, 2, 0, 9, 1, 0)", "missing_init", "another layout" },
      { "max_reduce_with_indices_init(1) max_reduce_with_indices(0, 7, 0, 32, 1, 1)", "dst_overflow", "slot 8" },
      { "welford_init() welford_update_rows(0, 0, 30, 3)", "out_of_bounds", "3 rows from row 30" },
      { "welford_init() welford_update_rows(0, 0, 0, 1, 0x7000000)", "out_of_bounds", "0x7000000" },
      { "welford_init() welford_save_state(0, 16)", "out_of_bounds", "16 groups" },
      { "ema_init(1.0, 1.0) ema_tile(7)", "dst_overflow", "slot 8" },
      { "sfpu_reduce_init(2, 0) sfpu_reduce(0, 3, 0)", "missing_init", "another pool" },
      { "sfpu_reduce_init(3, 0) abs_tile_init() sfpu_reduce(0, 3, 0)", "missing_init", "was reset" },
      { "sfpu_reduce_init(0, 8) sfpu_reduce(0, 0, 8)", "format_mismatch", "takes integers" },
      { "sfpu_sum_int_init() sfpu_sum_int_row(0)", "format_mismatch", "takes integers" },
      { "fill_tile_init() fill_tile_int(0, 1) cumsum_tile_init() cumsum_tile(0, 1)", "format_mismatch", "takes floats" },
    } do
      support.fails(case[2], function()
        run(case[1], 1)
      end, case[3])
    end
  end)
end)

describe("a hazard on the chip gets a warning, such as", function()
  local function warnings_of(calls)
    local _, report = sfpu.run("abs_tile_init() sin_tile_init() " .. calls, { 1 })
    return report.warnings
  end

  it("going on from a state that another SFPU call may have overwritten", function()
    local update = "welford_update_rows(0, 0, 0, 1)"
    for _, case in ipairs {
      { "cumsum_tile_init() cumsum_tile(0, 1)", "cumsum_tile(0, 0)", "cumsum_tile(0, 1)" },
      { "ema_init(0.5, 0.5)", "ema_clear_previous_output() ema_tile(0)", "ema_init(0.5, 0.5)" },
      { "welford_init()", update, "welford_clear()" },
      { "welford_init()", "welford_finalize_to_row(0, 0)", "welford_restore_state(0, 0)" },
    } do
      local start, go_on, restart = table.unpack(case)
      local warnings = warnings_of(start .. " sin_tile(1) " .. go_on)
      assert.matches("which sin_tile() at line 2 may have", warnings[1].message, 1, true)
      assert.same({}, warnings_of(start .. go_on .. " abs_tile(1) " .. go_on))
      assert.same({}, warnings_of(start .. " sin_tile(1) " .. restart .. go_on))
    end
  end)

  it("an unasked write past the last slot", function()
    local pool = "max_reduce_with_indices_init(%d) max_reduce_with_indices(0, 3, 0, 9, %d, 0)"
    for _, calls in ipairs { "tiled_prod_tile_init() tiled_prod_tile(3)", pool:format(0, 0) } do
      assert.equal("dst_overflow", warnings_of(calls)[1].code)
    end
    assert.same({}, warnings_of(pool:format(1, 1)))
  end)
end)
