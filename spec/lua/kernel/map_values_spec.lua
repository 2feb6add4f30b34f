-- What the vectors of m:map compute, by NumPy.
local oracle = require "spec.support.oracle"
local support = require "spec.support"
local tanto = require "tanto"

-- For a longer run, which prints the errors that docs/lua-kernels.md shows.
local COUNT = tonumber(os.getenv "TANTO_MAP_VALUES")

-- Floats of every exponent, ordinary ones, every bfloat16, and the edges. None is a denormal.
local FLOATS = [[
rng = np.random.default_rng(1)
bits = np.append(rng.integers(0, 2**32, N), np.arange(2**16) << 16).astype(np.uint32)
edges = [88.72283, 88.72284, -87.33654, 3.4028235e38, 2**31 - 128, 2**23 - 0.5, 0.49999997, 1 - 2**-24]
x = np.concatenate([bits.view(np.float32), np.float32(rng.normal(0, 1, N)),
                    np.float32(rng.uniform(-100, 100, N)), np.float32(edges), -np.float32(edges)])
x[np.abs(x) < 2.0**-126] *= 0
]]
local INTEGERS = [[
rng = np.random.default_rng(2)
edges = [0, 1, -1, 2**31 - 1, -2**31, -2**31 + 1, 2**24 + 1, 2**24 + 3, -2**31 + 128, -2**31 + 129]
x = np.concatenate([rng.integers(-2**31, 2**31, N) >> rng.integers(0, 32, N),
                    rng.integers(-2**31, 2**31, N), edges]).astype(np.int32)
]]

-- Each case is a Lua expression, the NumPy that must hold of its result y, and that result's dtype.
local function judge(inputs, cases)
  local folder <close> = support.folder()
  local preamble = ("np.seterr(all='ignore')\nN = %d\n%s"):format(COUNT or 8192, inputs)
  oracle.run(folder, preamble .. "np.save('x.npy', x)")
  local x, checks = tanto.load(folder.path .. "/x.npy"), {}
  for i, case in ipairs(cases) do
    local f = assert(load("local x, row, column = ... return " .. case[1]))
    local y <close> = tanto.ops.map(x:reshape { x:size() // 32, 32 }, f, { dtype = case[3] })
    y:save(("%s/%d.npy"):format(folder.path, i))
    checks[i] = ("name, y = %q, np.load('%d.npy').ravel()\n%s"):format(case[1], i, case[2])
  end
  local printed = oracle.run(folder, preamble .. [[
wide, row, column = x.astype(np.float64), np.arange(x.size) // 32 % 32, np.arange(x.size) % 32
def same(expected, among=slice(None)):
    np.testing.assert_array_equal(y[among], np.asarray(expected).astype(y.dtype)[among], name)
def near(exact, ulps):
    single = exact.astype(np.float32)
    same(single, ~np.isfinite(single) | (exact == 0))
    tiny = np.abs(exact) < 2.0**-126 * 1.00001
    assert np.all(np.abs(y[tiny]) <= 2.0**-126 * 1.00002), name
    plain = np.isfinite(single) & ~tiny
    worst = (np.abs(y - exact) / 2.0**(np.frexp(exact)[1] - 24))[plain].max()
    print(name, round(worst, 2))
    assert worst <= ulps, (name, worst)
]] .. table.concat(checks, "\n"))
  io.write(COUNT and printed or "")
end

local function padded(inputs)
  return inputs .. "x = np.resize(x, -(-x.size // 1024) * 1024)\n"
end

describe("the vectors of m:map", function()
  it("have elementary functions within their stated errors, and right at the edges", function()
    local mixed = "((x.view(np.uint32) * np.uint32(0x9E3779B1)).view(np.float32))"
    judge(padded(FLOATS), {
      { "x:recip()", "near(1 / wide, 1)" },
      { "x / 3", "near(wide / 3, 1)" },
      { "x / -0.25", "near(wide * -4, 0)" },
      { "7 / x", "near(7 / wide, 1)" },
      {
        "x / (x:bits() * 0x9E3779B1):as_float()",
        ("d = %s; d[np.abs(d) < 2.0**-126] *= 0; near(wide / d, 1)"):format(mixed),
      },
      { "x:sqrt()", "near(np.sqrt(wide), 1)" },
      { "x ^ 0.5", "near(np.sqrt(wide), 1)" },
      { "x:exp()", "near(np.exp(wide), 1.5)" },
      { "x:expm1()", "near(np.expm1(wide), 2)" },
      { "x:log()", "near(np.log(wide), 1.5)" },
      { "x:log1p()", "near(np.log1p(wide), 2)" },
      { "x:tanh()", "near(np.tanh(wide), 3)" },
      { "x:sigmoid()", "near(1 / (1 + np.exp(-wide)), 3)" },
      { "x ^ 5", "near(wide ** 5, 5)" },
      { "x ^ -2", "near(wide ** -2.0, 4)" },
      { "x ^ 0", "same(np.ones_like(x))" },
    })
  end)

  it("give a quotient or a root exactly, if a float can hold it", function()
    judge("x = np.arange(1, 4097, dtype=np.float32)\n", {
      { "x * (row + 1) / (row + 1)", "same(x)" },
      { "x * (column + 3) / x", "same(column + 3)" },
      { "(x * x):sqrt()", "same(x)" },
      { "x:with_mantissa(0):recip()", "same(2.0 ** -np.floor(np.log2(wide)))" },
    })
  end)

  it("round and convert floats, and take them apart", function()
    judge(padded(FLOATS) .. "bits, number = x.view(np.int32), ~np.isnan(x)\n", {
      { "x:floor()", "same(np.floor(x))" },
      { "x:ceil()", "same(np.ceil(x))" },
      { "x:trunc()", "same(np.trunc(x))" },
      { "x:round()", "same(np.rint(x))" },
      { "x:to_int()", "same(np.clip(np.nan_to_num(wide), -2**31, 2**31 - 1))", "int32" },
      { "x:to_bfloat16()", "same((bits + 0x8000 & ~0xFFFF).view(np.float32), number)" },
      { "x:abs()", "same(np.abs(x))" },
      { "x:sign()", "same(np.sign(x))" },
      { "x:clamp(-1, 2.5)", "same(np.clip(x, -1, 2.5), number)" },
      { "x:min(column):max(-row)", "same(np.maximum(np.minimum(x, column), -row), number)" },
      { "x:bits()", "same(bits)", "int32" },
      { "x:signbit()", "same(np.signbit(x))", "int32" },
      { "x:exponent()", "same((bits >> 23 & 255) - 127)", "int32" },
      { "x:mantissa()", "same(bits & 0x7FFFFF)", "int32" },
      { "x:with_exponent(row):bits()", "same(bits & ~0x7F800000 | row + 127 << 23)", "int32" },
      { "x:with_exponent(-3):bits()", "same(bits & ~0x7F800000 | 124 << 23)", "int32" },
      { "x:with_mantissa(5):bits()", "same(bits & ~0x7FFFFF | 5)", "int32" },
      { "x:with_signbit(column & 1)", "same(np.where(column & 1, -np.abs(x), np.abs(x)))" },
      { "x:fill(3.5):copysign(x)", "same(np.copysign(3.5, x))" },
      {
        "x:isnan() + 2 * x:isinf() + 4 * x:isfinite()",
        "same(~number + 2 * np.isinf(x) + 4 * np.isfinite(x))",
      },
    })
  end)

  it("compare, combine conditions, and mix rows and columns with floats", function()
    judge("x = np.float32(np.random.default_rng(3).integers(-8, 40, 4096) / 2)\n", {
      { "x:lt(row)", "same(x < row)" },
      { "x:le(1.5)", "same(x <= 1.5)" },
      { "x:gt(0)", "same(x > 0)" },
      { "column:ge(x)", "same(column >= x)" },
      { "row:eq(column):where(1, 0.5)", "same(np.where(row == column, 1, 0.5))" },
      { "x:ne(2):where(-1, 1)", "same(np.where(x != 2, -1, 1))" },
      { "x:gt(1) & ~row:lt(7) | x:eq(-1)", "same((x > 1) & (row >= 7) | (x == -1))" },
      { "x:gt(1) ~ column:gt(1)", "same((x > 1) != (column > 1))" },
      { "x * x:gt(3) - row + 0.5 * column", "same(x * (x > 3) - row + 0.5 * column)" },
      { "(row * 32 + column) / 4", "same(np.arange(x.size) % 1024 / 4)" },
      { "-x:mad(x, -row)", "same(row - x * x)" },
      { "x:lt(0):where(0, x * x * (3 - 2 * x))", "same(np.where(x < 0, 0, x * x * (3 - 2 * x)))" },
    })
  end)

  local function comparisons(operands)
    local cases = {}
    for lua, numpy in pairs(operands) do
      local packed = "x:lt(Y):where(1, 0) + 2 * x:le(Y) + 4 * x:gt(Y) + 8 * x:ge(Y)"
      local wanted = "same((wide < Y) + 2 * (wide <= Y) + 4 * (wide > Y) + 8 * (wide >= Y))"
      table.insert(cases, { (packed:gsub("Y", lua)), (wanted:gsub("Y", numpy)) })
    end
    return cases
  end

  it("compare floats as IEEE 754 does, with NaN, infinities, -0 and tiny differences", function()
    local inputs = "x = (np.arange(2**16) << 16).astype(np.uint32).view(np.float32)\n"
    local operands = {
      ["0"] = "0",
      ["-0.0"] = "0",
      ["math.huge"] = "np.inf",
      ["-math.huge"] = "-np.inf",
      ["0 / 0"] = "np.nan",
      ["0x1.8p-126"] = "1.5 * 2.0**-126",
      ["x"] = "wide",
      ["-x"] = "-wide",
    }
    local cases = comparisons(operands)
    for lua, numpy in pairs(operands) do
      local wanted = ("same((wide == %s) + 2 * (wide != %s))"):format(numpy, numpy)
      table.insert(cases, { ("x:eq(%s) + 2 * x:ne(%s)"):format(lua, lua), wanted })
    end
    judge(inputs, cases)
  end)

  for dtype, view in pairs { int32 = "", uint32 = "x = x.view(np.uint32)\n" } do
    it("order all of " .. dtype .. " by value, and match its bits", function()
      local cases = comparisons {
        ["0"] = "0",
        ["-2000000000"] = "-2e9",
        ["0x80000000"] = "2.0**31",
        ["~x"] = "~x",
        ["row - 9"] = "row - 9",
      }
      table.insert(cases, { "x:eq(0xFFFFFFFF) + x:eq(-1)", "same(2 * (x.view(np.int32) == -1))" })
      judge(padded(INTEGERS) .. view, cases)
    end)

    it("compute with all of " .. dtype, function()
      judge(padded(INTEGERS) .. view .. "n, u = x.astype(np.int64), x.view(np.uint32)\n", {
        { "7 - x + row - 100000", "same(row - n - 99993)" },
        { "-x - column", "same(-n - column)" },
        { "x * -12345", "same(n * -12345)" },
        { "0 * x", "same(n * 0)" },
        { "x * (x ~ 0x5A5A5A5A)", "same(u * (u ^ np.uint32(0x5A5A5A5A)))" },
        { "x // 8", "same(n // 8)" },
        { "x // 1", "same(n)" },
        { "x // 7", "same(n // 7)" },
        { "x // 0x7FFFFFFF", "same(n // 0x7FFFFFFF)" },
        { "x % 16", "same(n % 16)" },
        { "x % 1000", "same(n % 1000)" },
        { "~x & 0xFF00FF00 | row", "same(~n & 0xFF00FF00 | row)" },
        { "x << 5 ~ x >> 3", "same(u << 5 ^ u >> 3)" },
        { "x << row ~ x >> column", "same(n << row ^ u >> column)" },
        { "x:abs()", "same(np.abs(n))" },
        { "x:sign()", "same(np.sign(n))" },
        { "x:clamp(5, 2000000000)", "same(np.clip(n, 5, 2000000000))" },
        { "x:max(~x)", "same(np.maximum(x, ~x))" },
        { "x:leading_zeros()", "same(32 - np.frexp(u.astype(float))[1])" },
        { "x:eq(1):where(9, x:floor())", "same(np.where(n == 1, 9, n))" },
        { "x:to_float()", "same(x)", "float32" },
        {
          "(x & 0x3FFFFFFF | 1 << 23):as_float()",
          "same((u & 0x3FFFFFFF | 1 << 23).view(np.float32))",
          "float32",
        },
      })
    end)
  end
end)
