-- Metal's calls on integers, its quantisation and its typecasts. The odd results are those of
-- upstream's instruction sequences, worked through with the ISA's models.
local slots = require "spec.support.slots"
local support = require "spec.support"
local tanto = require "tanto"

local MIN, MAX, NAN, INF = -0x80000000, 0x7FFFFFFF, math.abs(0 / 0), math.huge
local I32, U32, U16, U8, I8, F32, F16, BF16, BFP8, BFP4 = 8, 24, 9, 30, 14, 0, 1, 5, 6, 7

local function int32(x)
  return (x - MIN & 0xFFFFFFFF) + MIN
end

-- The call, after its own init.
local function prepared(call, init_arguments)
  local inits = tanto.llk.describe(call:match "^[%w_]+").init_sequence
  return ("%s(%s) %s"):format(inits[#inits], init_arguments or "", call)
end

-- Each row of `table` has an element of each input slot, and then the result.
local function gives(calls, table, given)
  local case = given or {}
  case.llk, case.format = calls, case.format or "int32"
  case.inputs, case.count = #table[1] - 1, 1
  function case.value(row, column, slot)
    return table[(row * 32 + column) % #table + 1][slot + 1]
  end
  local at = slots.run(case)
  for i, row in ipairs(table) do
    local got, wanted = at((i - 1) // 32, (i - 1) % 32), row[#row]
    local text = "%s of %s, %s is %s, not %s"
    assert(
      got == wanted or got ~= got and wanted ~= wanted,
      text:format(calls, row[1], #row > 2 and row[2] or "", got, wanted)
    )
  end
end

-- stylua: ignore
local NUMBERS = {
  0, 1, -1, 2, -2, 3, 5, -5, 6, -7, 12, 31, 32, 255, -256, 1000, -32767, 65536, 0x1234567, -0x7654321,
  MAX, -MAX,
}

local function gcd(x, y)
  return y == 0 and math.abs(x) or gcd(y, math.fmod(x, y))
end

-- Checks a call on each of the numbers, or each pair of them, against a formula of x and y. Where the
-- formula gives nil, the result is not checked.
local function follows(call, formula, numbers, given)
  local f, table = assert(load("local x, y, gcd = ... return " .. formula)), {}
  local wrap = given and given.format == "uint16" and 0xFFFF
  for _, x in ipairs(numbers) do
    for _, y in ipairs(call:find "%(0, 1, 0" and numbers or { 0 }) do
      local z = f(x, y, gcd)
      z = z == true and 1 or z == false and 0 or z
      table[#table + 1] = z and { x, y, wrap and z & wrap or int32(z) }
    end
  end
  gives(prepared(call), table, given)
end

describe("an integer call", function()
  it("on one slot follows its formula", function()
    for call, formula in pairs {
      ["abs_tile_int32(0)"] = "math.abs(x)",
      ["negative_tile_int32(0)"] = "-x",
      ["signbit_tile_int32(0)"] = "x < 0",
      ["relu_tile_int32(0)"] = "math.max(x, 0)",
      ["bitwise_not_tile(0)"] = "~x",
      ["eqz_tile_int32(0)"] = "x == 0",
      ["eqz_tile_uint32(0)"] = "x == 0",
      ["nez_tile_int32(0)"] = "x ~= 0",
      ["nez_tile_uint32(0)"] = "x ~= 0",
      ["ltz_tile_int32(0)"] = "x < 0",
      ["lez_tile_int32(0)"] = "x <= 0",
      ["gtz_tile_int32(0)"] = "x > 0",
      ["gez_tile_int32(0)"] = "x >= 0",
      ["logical_not_unary_tile_int32(0)"] = "x == 0",
      ["logical_not_unary_tile_uint32(0)"] = "x == 0",
      ["unary_eq_tile_int32(0, -5)"] = "x == -5",
      ["unary_ne_tile_int32(0, -5)"] = "x ~= -5",
      ["unary_lt_tile_int32(0, -5)"] = "x < -5",
      ["unary_le_tile_int32(0, 5)"] = "x <= 5",
      ["unary_gt_tile_int32(0, 5)"] = "x > 5",
      ["unary_ge_tile_int32(0, -5)"] = "x >= -5",
      ["add_unary_tile_int32(0, 9)"] = "x + 9",
      ["sub_unary_tile_int32(0, 9)"] = "x - 9",
      ["rsub_unary_int32_tile(0, 9)"] = "9 - x",
      ["unary_max_int32_tile(0, -3)"] = "math.max(x, -3)",
      ["unary_min_int32_tile(0, -3)"] = "math.min(x, -3)",
      ["relu_min_tile_int32(0, -3)"] = "math.max(x, -3)",
      ["relu_max_tile_int32(0, 6.5)"] = "x < 0 and x > -6 and 6 or math.max(0, math.min(x, 6))",
      ["clamp_tile_int32(0, -3, 12)"] = "math.min(math.max(x, -3), 12)",
      ["clamp_tile_int32(0, 12, -3)"] = "-3",
      ["bitwise_and_tile(0, 0x1F6)"] = "math.abs(x) & 0x1F6",
      ["bitwise_or_tile(0, -0x1F6)"] = "x >= 0 and x | -0x1F6 or nil",
      ["bitwise_xor_tile(0, 0x1F6)"] = "x >= 0 and x ~ 0x1F6 or nil",
      ["left_shift_tile(0, 3)"] = "x * 8",
      ["left_shift_tile(0, 33)"] = "x * 2",
      ["right_shift_tile(0, 3)"] = "x // 8",
      ["right_shift_tile(0, 32)"] = "x",
      ["fill_tile_int(0, 77)"] = "77",
    } do
      follows(call, formula, NUMBERS)
    end
  end)

  it("on two slots follows its formula", function()
    for name, formula in pairs {
      add_int_tile = "x + y",
      sub_int_tile = "x - y",
      rsub_int_tile = "y - x",
      mul_int_tile = "x * y",
      binary_max_int32_tile = "math.max(x, y)",
      binary_min_int32_tile = "math.min(x, y)",
      binary_left_shift_tile = "y >= 0 and y < 32 and x << y or 0",
      binary_right_shift_tile = "y >= 0 and y < 32 and x // (1 << y) or nil",
      div_int32_floor_tile = "y ~= 0 and x // y or nil",
      div_int32_trunc_tile = "y ~= 0 and (x - math.fmod(x, y)) // y or nil",
      fmod_int32_tile = "y == 0 and x or math.fmod(x, y)",
      remainder_int32_tile = "y == 0 and x or x % y",
      gcd_tile = "gcd(x, y)",
      lcm_tile = "math.max(x, -x, y, -y) < 32768 and math.abs(x * y) // math.max(1, gcd(x, y)) or nil",
    } do
      follows(name .. "(0, 1, 0)", formula, NUMBERS)
    end
  end)

  it("keeps 16 bits for UInt16, in a DST of either width", function()
    for name, formula in pairs {
      add_int_tile = "x + y",
      sub_int_tile = "x - y",
      mul_int_tile = "x * y",
      bitwise_xor_binary_tile = "x ~ y",
      binary_left_shift_tile = "y < 32 and x << y or 0",
      binary_right_shift_tile = "y < 32 and x >> y or 0",
    } do
      local call, numbers = ("%s(0, 1, 0, %d)"):format(name, U16), { 0, 1, 9, 300, 0x8000, 0xFFFF }
      follows(call, formula, numbers, { format = "uint16", narrow = true })
      follows(call, formula, numbers, { format = "uint16" })
    end
    for call, formula in pairs {
      ["eqz_tile_uint16(0)"] = "x == 0",
      ["nez_tile_uint16(0)"] = "x ~= 0",
      ["logical_not_unary_tile_uint16(0)"] = "x == 0",
      ["bitwise_or_binary_tile(0, 1, 0, 8)"] = "x | y",
    } do
      follows(call, formula, { 0, 1, 0x100, 0x8000 }, { format = "uint16" })
    end
  end)

  it("reads and writes sign and magnitude when asked", function()
    gives(prepared "add_int_tile(0, 1, 0, 0, 1)", { { MIN + 7, 3, MIN + 4 }, { MIN + 7, 9, 2 } })
  end)

  it("has the chip's results at the edges", function()
    -- stylua: ignore
    for call, table in pairs {
      ["abs_tile_int32(0)"] = { { MIN, MIN } },
      ["signbit_tile_int32(0)"] = { { MIN, 1 } },
      ["eqz_tile_int32(0)"] = { { MIN, 1 } },
      ["eqz_tile_uint32(0)"] = { { MIN, 1 } },
      ["nez_tile_uint32(0)"] = { { MIN, 1 } },
      ["ltz_tile_int32(0)"] = { { MIN, 0 } },
      ["unary_gt_tile_int32(0, -5)"] = { { MIN, 1 } },
      ["unary_max_int32_tile(0, -5)"] = { { MIN, -5 } },
      ["relu_min_tile_int32(0, -5)"] = { { MIN, 0 } },
      ["right_shift_tile(0, 1)"] = { { MIN, 0 } },
      ["bitwise_or_tile(0, 8)"] = { { -7, MAX - 14 } },
      ["binary_min_int32_tile(0, 1, 0)"] = { { MIN, -1, MIN } },
      ["binary_right_shift_tile(0, 1, 0)"] = { { 5, 32, 0 }, { -5, 32, -1 }, { -5, 33, MAX }, { 5, -2, 20 } },
      ["div_int32_trunc_tile(0, 1, 0)"] = { { 7, 0, 65536 }, { 0, 0, 1 }, { MIN, -1, MIN }, { MIN, 1000, -2147483 }, { MIN, 1 << 24, -1 } },
      ["div_int32_floor_tile(0, 1, 0)"] = { { -7, 0, -65537 } },
      ["gcd_tile(0, 1, 0)"] = { { 1836311903, 1134903170, 1 }, { 0, 0, 0 } },
    } do
      gives(prepared(call), table)
    end
  end)

  it("divides to a float", function()
    local table = { { 7, -2, -3.5 }, { -3, 0, -INF }, { 0, 0, NAN }, { MAX, MAX, 1 } }
    gives(prepared "div_int32_tile(0, 1, 0)", table, { out = "float32" })
  end)
end)

describe("quantisation", function()
  local function scale(x)
    return ("fill_tile_init() fill_tile_bitcast(1, %s) "):format(x)
  end

  it("rounds ties away from zero, and clamps to 127", function()
    local table = { { 3, 4 }, { 1, 3 }, { -9, -3 }, { -4.5, 0 }, { 999, 127 }, { -999, -127 } }
    gives(scale "0.5" .. prepared("requant_tile(0, 1, 0)", "2.0"), { table[1], table[3], table[6] })
    table[#table + 1] = { NAN, 127 }
    local calls = scale "0.5" .. prepared("quant_tile(0, 1, 0)", "2.0")
    gives(calls, table, { format = "float32", out = "int32" })
  end)

  it("adds the last zero point of any of its inits before it scales back", function()
    local calls = scale "0.25"
      .. "dequant_tile_init(1.0) quant_tile_init(-3.0) dequant_tile(0, 1, 0)"
    gives(calls, { { 5, 0.5 }, { -128, -32.75 } }, { out = "float32" })
  end)

  it("keeps its zero point through small calls and loads of constants, and no others", function()
    local calls = "dequant_tile_init(1.0) sqrt_tile_init() "
      .. scale "4.0"
      .. "%s dequant_tile(0, 1, 0)"
    gives(calls:format "", { { 5, 24 } }, { out = "float32" })
    for _, other in ipairs { "sqrt_tile(1)", "tanh_tile_init(true)" } do
      support.fails("missing_init", function()
        gives(calls:format(other), { { 5, 12 } }, { out = "float32" })
      end, "number in the SFPU's registers")
    end
  end)
end)

describe("typecast_tile", function()
  local HELD =
    { [I32] = "int32", [U32] = "uint32", [U16] = "uint16", [U8] = "int32", [I8] = "int32" }
  local function casts(from, to, table)
    local pair = from .. ", " .. to
    local formats = { format = HELD[from] or "float32", out = HELD[to] or "float32" }
    gives(prepared("typecast_tile(0, " .. pair .. ")", pair), table, formats)
  end

  -- stylua: ignore
  it("rounds floats to UInt16, and truncates them to 32 bits", function()
    for _, from in ipairs { F32, BF16, BFP8, BFP4 } do
      casts(from, U16, { { 2.75, 3 }, { 2.5, 3 }, { 0.49999997, 0 }, { -4, 0 }, { 1e6, 65535 }, { NAN, 65535 } })
      casts(from, I32, { { 2.75, 2 }, { -2.75, -2 }, { 2 ^ 31, MIN }, { -INF, MIN }, { NAN, MIN } })
      casts(from, U32, { { 2.75, 2 }, { -4, 0 }, { 2 ^ 31, 1 << 31 }, { 2 ^ 32, 0xFFFFFFFF }, { NAN, 0xFFFFFFFF } })
    end
  end)

  it("rounds ties to even from floats, and away from zero from integers", function()
    casts(F32, BF16, { { 257, 256 }, { 259, 260 }, { -257.01, -258 }, { 1e-39, 0 } })
    for _, to in ipairs { BF16, BFP8, BFP4 } do
      casts(I32, to, { { 257, 258 }, { -257, -258 }, { MIN, -2 ^ 31 }, { 1, 1 } })
      casts(U32, to, { { 257, 258 }, { 0xFFFFFFFF, 2 ^ 32 } })
      casts(U16, to, { { 257, 258 }, { 65535, 65536 } })
    end
    casts(I32, F32, { { (1 << 24) + 1, 2 ^ 24 }, { MIN, -2 ^ 31 } })
    casts(U16, F32, { { 65535, 65535 } })
    -- The low 31 bits are rounded first, to a tie.
    casts(U32, F32, { { 0xC0000081, 0xC0000000 }, { 0x80000081, 0x80000100 } })
  end)

  it("clamps integers to UInt16", function()
    casts(I32, U16, { { -1, 0 }, { 70000, 65535 }, { 300, 300 }, { MIN, 0 } })
    casts(U32, U16, { { 65536, 65535 }, { 0xFFFFFFFF, 65535 }, { 300, 300 } })
    casts(U16, I32, { { 65535, 65535 } })
  end)

  it("leaves the bits of the other pairs to the packer", function()
    for _, to in ipairs { BFP8, BFP4, F16, F32 } do
      casts(F32, to, { { 1 + 2 ^ -20, 1 + 2 ^ -20 }, { 2 ^ 40, 2 ^ 40 } })
    end
    casts(F16, BF16, { { 257, 257 } })
    casts(I32, U32, { { -1, 0xFFFFFFFF } })
    casts(I32, U8, { { 300, 300 } })
    casts(I8, I32, { { MIN + 5, MIN + 5 } })
  end)
end)

describe("integer calls", function()
  it("name their mistakes", function()
    -- stylua: ignore
    for _, case in ipairs {
      { prepared "abs_tile_int32(0)", "format_mismatch", "holds floats", format = "float32" },
      { prepared("quant_tile(0, 0, 0)", "0.0"), "format_mismatch", "holds integers" },
      { prepared "abs_tile_int32(0)", "format_mismatch", "16-bit DST", format = "uint16", narrow = true },
      { prepared "fill_tile_int(0, 1)", "format_mismatch", "16-bit DST", format = "uint16", narrow = true },
      { prepared "add_int_tile(0, 0, 0, 8)", "format_mismatch", "holds 16-bit", format = "uint16" },
      { prepared "nez_tile_uint16(0)", "format_mismatch", "holds 32-bit" },
      { prepared("typecast_tile(0, 8, 9)", "8, 9") .. prepared "abs_tile_int32(0)", "format_mismatch", "high half" },
      { prepared "add_int_tile(0, 0, 0, 5)", "bad_argument", "not Float16_b" },
      { prepared "left_shift_tile(0, 4096)", "bad_argument", "12 bits" },
      { prepared("mul_int_tile(0, 0, 0, 8)", U16), "missing_init", "another width" },
      { prepared("typecast_tile(0, 8, 9)", "8, 0"), "missing_init", "another pair" },
      { prepared "typecast_tile(0, 30, 0)", "format_mismatch", "no typecast from UInt8 to Float32" },
      { prepared "typecast_tile(0, 1, 8)", "format_mismatch", "no typecast from Float16 to Int32" },
      { "fmod_int32_tile_init() div_int32_tile_init() fmod_int32_tile(0, 0, 0)", "missing_init", "constants" },
    } do
      support.fails(case[2], function()
        gives(case[1], { { 1, 1 } }, { format = case.format, narrow = case.narrow })
      end, case[3])
    end
  end)

  it("take their template arguments in C++", function()
    local at = slots.run {
      format = "int32",
      inputs = 8,
      value = function(_, _, slot)
        return slot == 7 and 0x10003 or slot == 2 and MIN + 4 or -7
      end,
      metal = [[
        constexpr uint32_t from = uint32_t(DataFormat::Int32), to = uint32_t(DataFormat::UInt16);
        add_int_tile_init(), add_int_tile(1, 7);
        sub_int32_tile_init(), sub_int32_tile<true>(2, 7, 2);
        mul_int_tile_init<DataFormat::UInt32>(), mul_int32_tile(3, 7, 3);
        relu_max_tile_init(), relu_max_tile_int32(4, bits(9));
        div_int32_floor_tile_init(), fmod_int32_tile(7, 5, 5);
        typecast_tile_init<from, to>(), typecast_tile<from, to>(7);
        add_int_tile<DataFormat::UInt16>(7, 7, 0);
        typecast_tile_init<to, from>(), typecast_tile<to, from>(0), typecast_tile<to, from>(7);
        fill_tile_init(), fill_tile_bitcast(6, bits(2));
        quant_tile_init(bits(1)), quant_tile(6, 6, 6)]],
    }
    for slot, wanted in ipairs { 0xFFFE, 0xFFFC, MIN + 0x10007, -7 * 0x10003, 9, 5, 5, 65535 } do
      assert.equal(wanted, at(31, 31, slot - 1))
    end
  end)
end)
