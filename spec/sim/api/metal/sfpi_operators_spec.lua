-- SFPI's operators and functions, against formulas.
local sfpi = require "spec.support.sfpi"
local sfpu = require "spec.support.sfpu"

local bits, float = sfpu.bits, sfpu.float
local SIGN = 0x80000000

-- A case sees slots 0 to 2 as the floats x, y and z, the integers i and j, and the unsigned u and v.
local kernel = sfpi.kernel {
  fp32_dst = true,
  prelude = [[
    template <typename V> sfpi_inline void give(V result) { dst_reg[0] = reinterpret<vUInt>(result); }
    sfpi_inline void give(__vCond holds) {
      vInt result = 0;
      v_if(holds) { result = 1; } v_endif;
      give(result);
    }]],
  around = [[UNARY([&] { EACH_VECTOR {
    vUInt u = dst_reg[0], v = dst_reg[32];
    vInt i = u, j = v;
    vFloat x = dst_reg[0], y = dst_reg[32], z = dst_reg[64];
    %s
  } }, 0);]],
}

local function integers(i, slot)
  local hash = (i * 3 + slot + 1) * 0x9E3779B97F4A7C15
  local size = (hash ~ hash >> 29) & (1 << ({ 2, 5, 12, 30 })[i % 4 + 1]) - 1
  return hash >> 63 == 1 and -size or size
end

local function any_floats(i, slot)
  return float(integers(i | 3, slot + i % 4 * 7) & 0x807FFFFF | (118 + i % 29) << 23)
end

-- Each row is statements, of which the last gives the result, and then the same in Lua.
local function cases(name, value, rows)
  describe(name, function()
    for _, row in ipairs(rows) do
      local before, last = row[1]:match "^(.*;)(.-)$"
      local case = kernel:add(("%s give(%s);"):format(before or "", last or row[1]))
      local formula = row[2]
      if type(formula) == "string" then
        local text = "local x, y, z, n = ... local i, j, u, v = x, y, x, y "
          .. "if math.type(x) == 'integer' then u, v = x & 0xFFFFFFFF, y & 0xFFFFFFFF end return "
        local names = { bits = bits, float = float, SIGN = SIGN, math = math }
        formula = assert(load(text .. formula, row[1], "t", names))
      end
      it(row[1], function()
        kernel:run(case, { format = "uint32", value = value }):check(function(...)
          local result = formula(...)
          -- The chip's arithmetic has no -0.
          return result == true and 1 or result == 0 and not row.signs_zero and 0 or result or 0
        end)
      end)
    end
  end)
end

cases("SFPI's floats", sfpi.eighths, {
  { "x + y", "x + y" },
  { "x - y", "x - y" },
  { "x * y", "x * y" },
  { "-x", "-x", signs_zero = true },
  { "x * y + z * 3 - 0.5", "x * y + z * 3 - 0.5" },
  { "2.5f - x * 4.0f + (1 + y)", "2.5 - x * 4 + 1 + y" },
  { "x += y; x *= z; x -= y; x", "(x + y) * z - y" },
  { "x += 1.5f; x *= 2; x -= 0.25f; x", "(x + 1.5) * 2 - 0.25" },
  { "vFloat a = x++, b = ++y; a * b + x * y", "(x + 1) * y + (x + 1) * (y + 1)" },
  { "vFloat a = x--, b = --y; a * b + x * y", "(x - 1) * y + (x - 1) * (y - 1)" },
  { "dst_reg[32] * z + -dst_reg[64] - (dst_reg[0] - y)", "y * z - z - (x - y)" },
  { "dst_reg[32] = dst_reg[64]; dst_reg[64] = 3.0f; dst_reg[32] + dst_reg[64]", "z + 3" },
  { "vConst1 * x + vConstNeg1 - (vConst0 - y)", "x - 1 + y" },
  { "vFloat(vConst0p8373)", "0x3F56594B" },
  {
    "vConstFloatPrgm0 = 2.0f, vConstFloatPrgm2 = s2vFloat16b(0.5f); x * vConstFloatPrgm0 + vConstFloatPrgm2",
    "x * 2 + 0.5",
  },
  { "vFloat(0.1f)", "0.1" },
  { "vFloat(s2vFloat16b(1.999f))", "2 - 2 ^ -7" },
  { "vFloat(s2vFloat16a(1.9999f))", "2.0" },
  { "vFloat(s2vFloat16a(-1.00048828125f))", "-1 - 2 ^ -10" },
  { "x * s2vFloat16b(0x4040) - s2vFloat16a(0x3E00)", "x * 3 - 1.5" },
  { "l_reg[LRegs::LReg3] = y; vFloat back = l_reg[LRegs::LReg3]; back", "y" },
  { "abs(x)", "math.abs(x)" },
  { "vec_min_max(x, y); x * 16 + y", "math.min(x, y) * 16 + math.max(x, y)" },
  { "vec_swap(x, y); x * 16 + y", "y * 16 + x" },
})

local comparisons, integer_comparisons = {}, {}
for _, op in ipairs { "==", "!=", "<", "<=", ">", ">=" } do
  local function both(text)
    return { text:gsub("@", op), (text:gsub("@", op):gsub("!=", "~=")) }
  end
  for _, text in ipairs { "x @ y", "x @ 1.125", "x @ 0" } do
    table.insert(comparisons, both(text))
  end
  for _, text in ipairs { "i @ j", "i @ -3", "i @ 0" } do
    table.insert(integer_comparisons, both(text))
  end
end
cases("SFPI's comparisons of floats", sfpi.eighths, comparisons)
cases("SFPI's comparisons of integers", integers, integer_comparisons)

cases("SFPI's conditions", sfpi.eighths, {
  { "x < y && y < z", "x < y and y < z" },
  { "x < -1 || !(y >= z || z == 2)", "x < -1 or not (y >= z or z == 2)" },
  { "1.5f > x", "1.5 > x" },
  { "vConst1 <= x && dst_reg[32] > s2vFloat16b(2.0f)", "1 <= x and y > 2" },
  { "vInt(x > y) + vUInt(y > z)", "(x > y and 1 or 0) + (y > z and 1 or 0)" },
  { "-x < 0.0f", "x >= 0" },
})

cases("SFPI's assignments under a mask", sfpi.eighths, {
  { "v_if(x < 0) { y = z; } v_endif; y", "x < 0 and z or y" },
  { "vFloat r; v_if(x < 0) { r = y; } v_else { r = z; } v_endif; r", "x < 0 and y or z" },
  {
    "v_if(x < -2) { y = 1; } v_elseif(x < 0) { y *= 2; } v_elseif(x < 2) { y -= z; } v_else { y++; } v_endif; y",
    "x < -2 and 1.0 or x < 0 and y * 2 or x < 2 and y - z or y + 1",
  },
  {
    "v_if(x < 0) { vFloat t = y; v_if(z < 0) { t = z; } v_endif; x = t * 2; } v_endif; x + y",
    "(x < 0 and (z < 0 and z or y) * 2 or x) + y",
  },
  {
    "y = 0; v_block { for (int k = 0; k < 3; k++) { v_and(x > k); y += 1; } } v_endblock; y",
    "math.min(math.max(math.ceil(x), 0), 3) + 0.0",
  },
  { "v_if(x < 0) { dst_reg[32] = z; } v_endif; vFloat(dst_reg[32])", "x < 0 and z or y" },
  { "v_if(z < 0) { vec_swap(x, y); } v_endif; x * 16 + y", "z < 0 and y * 16 + x or x * 16 + y" },
  { "v_if(z < 0) { vec_min_max(x, y); } v_endif; x", "z < 0 and math.min(x, y) or x" },
  { "v_if(z < 0) { u |= 5; } v_else { u += 2; } v_endif; u", "bits(x) + (z < 0 and 5 or 2)" },
  { "v_if(i) { y = z; } v_endif; y", "x ~= 0 and z or y" },
  -- A compiler would remove some of these pushes.
  {
    "y = 0; " .. ("v_if(x > y) { y += 0.25f; "):rep(12) .. ("} v_endif; "):rep(12) .. "y",
    "math.min(math.max(math.ceil(x * 4), 0), 12) / 4",
  },
})

local function shifted(x, count)
  return count < 0 and (x & 0xFFFFFFFF) >> -count % 32 or x << count % 32
end

local function zeroes(x)
  return x == 0 and 32 or zeroes(x >> 1) - 1
end

cases("SFPI's integers", integers, {
  { "i + j", "i + j" },
  { "i - j", "i - j" },
  { "u - v + 100000", "u - v + 100000" },
  { "5 - i + (7 + j) - 2049", "5 - i + 7 + j - 2049" },
  { "-i + +j", "j - i" },
  { "(i & j) ^ (~u | 0xF0F0F)", "i & j ~ (~u | 0xF0F0F)" },
  { "i += j; i -= 3; i &= ~4; i |= 64; i ^= j; i", "((i + j - 3) & ~4 | 64) ~ j" },
  { "u -= v; u <<= 3; u >>= 1; u", "(u - v << 3 & 0xFFFFFFFF) >> 1" },
  { "vInt a = i++, b = --j; a - b + (i ^ j)", "i + 1 - j + (i + 1 ~ j - 1)" },
  { "(i << 5) + (v >> 27)", "(i << 5) + (v >> 27)" },
  { "shft(u, -4) + shft(v, 2)", "(u >> 4) + (v << 2)" },
  { "shft(u, j)", shifted },
  { "i << j", shifted },
  {
    "u >> j",
    function(u, j)
      return shifted(u, -j)
    end,
  },
  { "abs(i)", "math.abs(i)" },
  {
    "lz(u) + (lz_nosgn(v) << 8)",
    function(u, v)
      return zeroes(u & 0xFFFFFFFF) + (zeroes(v & 0x7FFFFFFF) << 8)
    end,
  },
  { "vConstTileId + i", "n % 64 // 2 * 2 + i" },
  { "vConstIntPrgm1 = -70000; (i + vConstIntPrgm1) & vConstIntPrgm1", "i - 70000 & -70000" },
  { "vUInt(0xDEADBEEF) ^ vInt(short(-2))", "0xDEADBEEF ~ -2" },
  -- A difference wraps round, for unsigned ones too.
  { "vUInt(0xF0000000) < vUInt(1) && vInt(INT32_MIN) > vInt(1)", "true" },
  -- To vInt, DST holds a sign and a magnitude.
  { "vInt(dst_reg[0])", "i < 0 and -(i & ~SIGN) or i" },
  { "dst_reg[32] = i; vUInt(dst_reg[32])", "i < 0 and SIGN | -i or i" },
  { "dst_reg[32] = -5; dst_reg[64] = 6U; vUInt(dst_reg[32]) + vUInt(dst_reg[64])", "SIGN | 11" },
  { "vUInt(__builtin_rvtt_sfpload(4, 3, 64))", "v" },
  { "int32_to_float(abs(i), 0)", "math.abs(i) + 0.0" },
  { "int32_to_float(setsgn(abs(i) | 1, 1), 0)", "-(math.abs(i) | 1) + 0.0" },
  { "int32_to_uint8(abs(i), 3U, 0)", "math.min((math.abs(i) + 4) // 8, 255)" },
  { "int32_to_uint8(abs(i), vUInt(2), 0)", "math.min((math.abs(i) + 2) // 4, 255)" },
  { "int32_to_int8(setsgn(abs(i) + 1, 1), 1U, 0)", "SIGN | math.min((math.abs(i) + 2) // 2, 127)" },
  { "int32_to_int8(abs(i), vUInt(0), 0)", "math.min(math.abs(i), 127)" },
})

local function whole(most, is_signed)
  return function(x)
    local size = math.min(math.floor(math.abs(x) + 0.5), most)
    return is_signed and x < 0 and size > 0 and SIGN | size or size
  end
end

cases("SFPI's fields and conversions", any_floats, {
  { "exexp(x)", "math.floor(math.log(math.abs(x), 2))" },
  { "exexp_nodebias(x)", "bits(x) >> 23 & 255" },
  { "exman8(x)", "bits(x) & 0x7FFFFF | 0x800000" },
  { "exman9(x)", "bits(x) & 0x7FFFFF" },
  { "setexp(x, 130)", "bits(x) & 0x807FFFFF | 130 << 23" },
  { "setexp(x, v)", "bits(x) & 0x807FFFFF | (bits(y) & 255) << 23" },
  { "addexp(x, -3)", "x / 8" },
  { "setman(x, j)", "bits(x) & 0xFF800000 | bits(y) & 0x7FFFFF" },
  { "setman(x, 0xABC)", "bits(x) & 0xFF800000 | 0xABC << 11" },
  { "setman(x, 0x12345)", "bits(x) & 0xFF800000 | 0x12345" },
  { "setsgn(x, 1)", "-math.abs(x)" },
  { "setsgn(x, y)", "math.abs(x) * (y < 0 and -1 or 1)" },
  { "setsgn(u, j)", "math.abs(x) * (y < 0 and -1 or 1)" },
  { "float_to_fp16a(x, 0)", "bits(x) + 0x1000 & ~0x1FFF" },
  { "float_to_fp16b(x, 0)", "bits(x) + 0x8000 & ~0xFFFF" },
  { "float_to_uint8(x, 0)", whole(255) },
  { "float_to_int8(x, 0)", whole(127, true) },
  { "float_to_uint16(x, 0)", whole(65535) },
  { "float_to_int16(x, 0)", whole(32767, true) },
})

-- Each piece is its end, its slope and its start.
local function table_of(keeps_sign, pieces)
  return function(x)
    for _, piece in ipairs(pieces) do
      if math.abs(x) < piece[1] then
        local y = piece[2] * math.abs(x) + piece[3]
        return keeps_sign and math.abs(y) * (x < 0 and -1 or 1) or y
      end
    end
  end
end

local THREE = { { 1, 0.5, 0.25 }, { 2, -1, 0.125 }, { 9, 0, 1.5 } }
local function six(cut)
  return { { 0.5, 1, 8 }, { 1, 2, 7 }, { 1.5, 3, 6 }, { 2, 4, 5 }, { cut, 5, 4 }, { 9, -6, 3 } }
end
local SIX = "vUInt(0x40003C00), vUInt(0x44004200), vUInt(0xC6004500), "
  .. "vUInt(0x47004800), vUInt(0x45004600), vUInt(0x42004400)"
local FLOATS = "vFloat(0.5f), vFloat(-1), vFloat(0), vFloat(0.25f), vFloat(0.125f), vFloat(1.5f)"
local tables = {}
for _, suffix in ipairs { "", "_sign" } do
  for _, row in ipairs {
    { "lut%s(x, 0x1020, 0x8030, 0xFF08)", THREE },
    { "lut2%s(x, 0x38003400, 0xBC003000, 0x7C003E00)", THREE },
    { "lut2%s(x, " .. FLOATS .. ")", THREE },
    { "lut2%s(x, " .. SIX .. ")", six(3) },
    { "lut2%s(x, " .. SIX .. ", 2)", six(4) },
  } do
    table.insert(tables, { row[1]:format(suffix), table_of(suffix == "", row[2]) })
  end
end
cases("SFPI's tables", sfpi.eighths, tables)

-- A row of eight lanes is every other one of 16 elements.
cases("SFPI's moves between lanes", function(i, slot)
  return 1000 + 1024 * slot + i
end, {
  { "vUInt(subvec_shflror1(u))", "n % 16 < 2 and u + 14 or u - 2" },
  { "vUInt(subvec_shflror1(v)) & 0 | vUInt(subvec_shflshr1(u))", "n % 16 < 2 and 0 or u - 2" },
  {
    "vUInt w = u + 5000, t = u + 7000; subvec_transp(u, v, w, t); v",
    "u - n % 64 + 16 + n % 16 + ({ 0, 1024, 5000, 7000 })[n % 64 // 16 + 1]",
  },
})

describe("SFPI's conversions", function()
  local case = kernel:add "give(float_to_uint8(x));"
  it("round stochastically unless told otherwise", function()
    local result = kernel:run(case, {
      format = "uint32",
      rounds = 4,
      value = function()
        return 6.25
      end,
    })
    local counts = { [6] = 0, [7] = 0 }
    for i = 0, 4095 do
      local n = result:at(i % 1024, 0, i // 1024)
      counts[n] = counts[n] + 1
    end
    assert.near(0.25, counts[7] / 4096, 0.1)
  end)
end)

-- x * y is 1 + 2^-11 + 2^-24, whose last term only a fused sum sees.
local FUSED, ROUNDED = "2 ^ -11 + 2 ^ -24", "2 ^ -11"
cases("a product", function(_, slot)
  return slot < 2 and 1 + 2 ^ -12 or -1.0
end, {
  { "x * y + z", FUSED },
  { "z + x * y", FUSED },
  { "vFloat p = x * y; dst_reg[32] = z; z += p; z", FUSED },
  {
    "auto times = [](vFloat a, vFloat b) __attribute__((noinline)) { return a * b; }; times(x, y) + z",
    FUSED,
  },
  { "x * y - vFloat(-z)", FUSED },
  { "-(-z - x * y)", ROUNDED },
  { "z = -z; z -= x * y; -z", ROUNDED },
  { "vFloat p = x * y; dst_reg[32] = p; p + z", ROUNDED },
  { "vFloat p = x * y; v_if(x > 0) { z = p + z; } v_endif; z", ROUNDED },
  { "v_if(x > 0) { z = x * y + z; } v_endif; z", FUSED },
  -- Only the right one of two is fused.
  { "x * y + -x * y", "-2 ^ -24" },
  -- A literal that is a bfloat16 gets an instruction of its own.
  { "x * y - 1.0f", ROUNDED },
  { "x * y + s2vFloat16b(-1.0f)", ROUNDED },
  { "x * y + vConstNeg1", FUSED },
  { "x * y - 1.00000012f", FUSED .. " - 2 ^ -23" },
  { "x * y + (arg - 1.0f)", FUSED },
})

-- 3x is 3 + 3 * 2^-23, which a float cannot hold.
cases("a product with a literal", function(_, slot)
  return slot < 2 and 1 + 2 ^ -23 or -3.0
end, {
  { "x * 3.0f + z", "4 * 2 ^ -23" },
  { "3.0f * x + z", "4 * 2 ^ -23" },
  { "vFloat sum = x * 3.0f + z; dst_reg[32] = x; sum", "3 * 2 ^ -23" },
  { "x * (arg + 3.0f) + z", "3 * 2 ^ -23" },
})
