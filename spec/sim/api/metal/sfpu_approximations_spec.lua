-- The chip's approximations, against the formulas and register values of its kernels.
local sfpu = require "spec.support.sfpu"

local bits, float, range = sfpu.bits, sfpu.float, sfpu.range
local abs, floor, pi = math.abs, math.floor, math.pi

local function check(calls, xs, formula, tolerance, options)
  sfpu.expect(calls, xs, sfpu.run(calls, xs, options), formula, tolerance)
end

local function sign(x)
  return x < 0 and -1 or 1
end

-- The coefficients start with the highest.
local function horner(x, ...)
  local sum = 0
  for _, coefficient in ipairs { ... } do
    sum = sum * x + coefficient
  end
  return sum
end

-- The mantissa from 1 to 2, and the exponent.
local function split(x)
  return float(bits(x) & 0x7FFFFF | 0x3F800000), (bits(x) >> 23 & 0xFF) - 127
end

local function bfloat16s(low, high)
  local list = range(low, high)
  for i, x in ipairs(list) do
    list[i] = float(bits(x) & 0xFFFF0000)
  end
  return list
end

describe("a lookup table", function()
  local function from_8_bits(x)
    return x == 0xFF and 0 or (x >> 7 == 1 and -1 or 1) * (1 + (x & 15) / 16) / 2 ^ (x >> 4 & 7)
  end

  local function from_16_bits(x)
    local exponent = x >> 10 & 31
    return exponent == 31 and 0
      or (x >> 15 & 1 == 1 and -1 or 1) * (1 + (x & 1023) / 1024) * 2 ^ (exponent - 15)
  end

  local function three_lines(x, registers)
    local word = registers[math.min(floor(abs(x)), 2) + 1]
    return sign(x) * (from_8_bits(word >> 8) * abs(x) + from_8_bits(word & 0xFF))
  end

  local function gelu(x)
    local slopes, intercepts =
      { 0x37E7322B, 0x38E138F3, 0x38003852 }, { 0xB12286D8, 0xB437B479, 0x7C00AFA4 }
    local line = abs(x) < 2 and floor(2 * abs(x)) or abs(x) < 3 and 4 or 5
    local function entry(registers)
      return from_16_bits(registers[line // 2 + 1] >> 16 * (line % 2) & 0xFFFF)
    end
    return x / 2 + entry(slopes) * abs(x) + entry(intercepts)
  end

  local XS = range(-4, 4, 257)

  it("is gelu_tile's default", function()
    check("gelu_tile_init() gelu_tile(0)", XS, gelu)
  end)

  it("gives sigmoid and tanh on request", function()
    check("sigmoid_tile_init(true) sigmoid_tile(4, true, 0)", XS, function(x)
      return three_lines(x, { 0x3DFF, 0x21D8, 0xFF10 }) + 0.5
    end)
    check("tanh_tile_init(true) tanh_tile(true, 0)", XS, function(x)
      return three_lines(x, { 0x1DFF, 0x481A, 0xFF00 })
    end)
  end)

  it("is truncated in a 16-bit DST", function()
    check("gelu_tile_init() gelu_tile(0)", XS, function(x)
      return float(bits(gelu(x)) & 0xFFFF0000)
    end, 1e-9, { format = "bfloat16" })
  end)
end)

describe("the approximate exp", function()
  local FULL = "exp_tile(true, %s, %s, %s, 8, 0, 4, %d)"

  local function fast(x)
    return float(floor(abs(float(bits(256 / math.log(2) * x + 32500.818359375))) + 0.5) << 15)
  end

  local function linear(x)
    return float(bits(x * float(bits(1.442695)) + 192) + 0xBD3F0000 << 7)
  end

  local function check_ratio(calls, xs, formula)
    local got = sfpu.run(calls, xs)
    for i, x in ipairs(xs) do
      local text = ("%s of %.9g is %.9g, not %.9g"):format(calls, x, got[i], formula(x))
      assert(abs(got[i] / formula(x) - 1) < 1e-4, text)
    end
  end

  it("is a line through the result's bits", function()
    check_ratio("exp_tile_init(true) exp_tile(true, 0)", range(-86, 86, 173), fast)
    local calls = "exp_tile_init(true, false, 1.0) " .. FULL:format(false, false, false, 0)
    check_ratio(calls, range(-41, 88), linear)
  end)

  it("takes its scale from the init if it is fast, and otherwise from the call", function()
    local calls = "exp_tile_init(true, true, 0.125) " .. FULL:format(true, true, false, 0x4000)
    check_ratio(calls, range(-640, 640, 161), function(x)
      return fast(x / 8)
    end)
    calls = "exp_tile_init(true, false, 0.125) " .. FULL:format(false, true, false, 0x4000)
    check_ratio(calls, range(-20, 20), function(x)
      return linear(2 * x)
    end)
  end)

  it("has the chip's bounds", function()
    local xs = { -math.huge, -1000, -43, 89, 100 }
    local got = sfpu.run("exp_tile_init(true) exp_tile(true, 0)", xs)
    assert.same({ 0, 0, fast(-43) }, { got[1], got[2], got[3] })
    assert(got[4] ~= got[4] and got[5] ~= got[5])
    local init = "exp_tile_init(true, false, 1.0) "
    got = sfpu.run(init .. FULL:format(false, false, false, 0), xs)
    assert.same({ 0, 0, 0, math.huge, math.huge }, got)
    got = sfpu.run(init .. FULL:format(false, false, true, 0), xs)
    assert.same({ 0, 0, 0, linear(89), linear(100) }, got)
  end)

  it("gives expm1 on request", function()
    check("expm1_tile_init(true) expm1_tile(true, 0)", range(-5, 5), function(x)
      if abs(x) < 0.3984375 then
        return horner(x, 0.166, 0.5, 1, 0)
      end
      local power = x / math.log(2)
      local fraction = power % 1 * 2 ^ 23
      return 2 ^ floor(power) * horner(fraction, 4.79175014e-15, 7.83963549e-8, 1.0017248) - 1
    end, 2e-5)
  end)
end)

describe("a polynomial", function()
  it("is the default of erf_tile and erfc_tile", function()
    local function erf(x)
      local size = abs(x)
      local near = horner(size, 0.16634219, -0.476685015, 0.0275416549, 1.12544048, 6.61338118e-5)
      local far = horner(size, -0.03170029, 0.31310241, -1.1603072, 1.91684792, -0.19469693)
      return sign(x) * (size >= 3 and 1 or size >= 1 and far or near)
    end
    check("erf_tile_init() erf_tile(0)", range(-4, 4, 257), erf)
    check("erfc_tile_init() erfc_tile(0)", range(-4, 4, 257), function(x)
      return 1 - erf(x)
    end, 2e-6)
  end)

  it("is all that asin_tile and acos_tile have", function()
    local function asin(x)
      local sum = x * horner(x * x, 0.02237216, 0.03038194, 0.044642857, 0.075, 0.166666666, 1)
      return abs(x) > 1 and sfpu.NAN or sum
    end
    check("asin_tile_init() asin_tile(0)", range(-2, 2, 129), asin)
    check("acos_tile_init() acos_tile(0)", range(-2, 2, 129), function(x)
      return pi / 2 - asin(x)
    end)
  end)

  it("is all that i0_tile and i1_tile have", function()
    -- stylua: ignore
    check("i0_tile_init() i0_tile(0)", range(-30, 30), function(x)
      return horner(x * x, 1.5e-22, 7.24e-20, 2.9e-17, 9.39e-15, 2.4e-12, 4.71e-10, 6.78e-8,
        6.781684028e-6, 4.340277778e-4, 0.015625, 0.25, 1)
    end, 3e-3)
    -- stylua: ignore
    check("i1_tile_init() i1_tile(0)", range(-30, 30), function(x)
      return x * horner(x * x, 1.24695e-23, 6.58387e-21, 2.8969e-18, 1.04289e-15, 3.00351e-13,
        6.72786e-11, 1.13028e-8, 1.35634e-6, 1.08507e-4, 5.20833e-3, 0.125, 0.5)
    end, 1e-5)
  end)

  it("gives the fast logarithms of a 16-bit DST, which test for zero alone", function()
    local function log(x)
      local m, exponent = split(x)
      m = m * sign(x)
      local series =
        horner(m, 0.042240113, -0.37066874, 1.3681391, -2.8002324, 3.7675004, -2.0069785)
      return x == 0 and -math.huge or exponent * math.log(2) + series
    end
    local xs, narrow = bfloat16s(-3, 40), { format = "bfloat16" }
    xs[1], xs[2] = 0.0, math.huge
    check("log_tile_init() log_tile(true, 0)", xs, log, 2 ^ -8, narrow)
    check("log_with_base_tile_init() log_with_base_tile(true, 0, 3.0)", xs, function(x)
      return 3 * log(x)
    end, 2 ^ -8, narrow)
    check("log1p_tile_init() log1p_tile(true, 0)", xs, function(x)
      return abs(x) < 2 ^ -7 and x or log(x + 1)
    end, 2 ^ -8, narrow)
    check("log_tile_init() log_tile(true, 0)", xs, function(x)
      return math.log(x)
    end)
  end)
end)

describe("the option approx", function()
  local APPROX = { approx = true }

  local function reciprocal(x)
    local m, exponent = split(x)
    local y = horner(-m, 0.3232325, 1.454546, 2.1212125)
    return sign(x) * y * (2 - m * y) / 2 ^ exponent
  end

  local function legacy_reciprocal(x)
    local m, exponent = split(x)
    local y = 1.442695
    for _ = 1, 2 do
      y = y * (2 - m / 2 * y)
    end
    return sign(x) * y / 2 ^ (exponent + 1)
  end

  local function inverse_root(x)
    local y = float(0x5F0B3892 - (bits(x) >> 1))
    return y * (1.89099014875 - x * y * y)
  end

  local function log(x)
    local m, exponent = split(x)
    return exponent * 0.692871 + horner(m, 0x2.44734p-4, -0xD.E712Ap-4, 0x2.4F5388p0, -0x1.952992p0)
  end

  it("shortens the reciprocals", function()
    local xs = range(-9.5, 10)
    check("recip_tile_init() recip_tile(0)", xs, legacy_reciprocal, nil, APPROX)
    check("recip_tile_init(false) recip_tile(false, 0, 4)", xs, reciprocal, nil, APPROX)
    check("rdiv_tile_init() rdiv_tile(0, 3.0)", xs, function(x)
      return 3 * reciprocal(x)
    end, nil, APPROX)
    check("softsign_tile_init() softsign_tile(0)", xs, function(x)
      return x * reciprocal(abs(x) + 1)
    end, nil, APPROX)
  end)

  it("shortens the roots", function()
    local xs = range(0.01, 20)
    check("rsqrt_tile_init() rsqrt_tile(0)", xs, inverse_root, nil, APPROX)
    check("sqrt_tile_init() sqrt_tile(0)", xs, function(x)
      return x * inverse_root(x)
    end, nil, APPROX)
    check("rsqrt_tile_init(true) rsqrt_tile(true, false, 0)", xs, function(x)
      return legacy_reciprocal(float(bits(x) + 0x3F800000 >> 1))
    end, nil, APPROX)
    local got = sfpu.run("rsqrt_tile_init() rsqrt_tile(0)", { 0.0, math.huge, -1 }, APPROX)
    assert.same({ math.huge, 0, true }, { got[1], got[2], got[3] ~= got[3] })
  end)

  it("shortens the sine, the cosine and the tangent", function()
    local function sine(turns)
      local whole = floor(turns + 0.5)
      local rest = turns - whole
      return (-1) ^ whole * rest * horner(rest * rest, 0x1.29CF02p1, -0x1.4954D4p2, 0x1.92149p1)
    end
    check("sin_tile_init() sin_tile(0)", range(-7, 7), function(x)
      return sine(x / pi)
    end, nil, APPROX)
    check("cos_tile_init() cos_tile(0)", range(-7, 7), function(x)
      return sine(x / pi + 0.5)
    end, nil, APPROX)
    check("tan_tile_init() tan_tile(0)", range(pi - 0.99, pi + 0.99), function(x)
      x = x - pi
      return x * horner(x * x, 0.07407404, -0.0031158808, 0.1559396, 0.33035427, 1.0000609)
    end, nil, APPROX)
    check("tan_tile_init() tan_tile(0)", range(-1.45, -1.01), math.tan, 2e-3, APPROX)
  end)

  it("shortens the inverse hyperbolic functions", function()
    check("asinh_tile_init() asinh_tile(0)", range(-5, 5), function(x)
      return sign(x) * log(abs(x) + (x * x + 1) * inverse_root(x * x + 1))
    end, nil, APPROX)
    check("acosh_tile_init() acosh_tile(0)", range(1.1, 9), function(x)
      return log(x + (x * x - 1) * inverse_root(x * x - 1))
    end, nil, APPROX)
    check("atanh_tile_init() atanh_tile(0)", range(-0.9, 0.9), function(x)
      return log((1 + x) * reciprocal(1 - x)) / 2
    end, nil, APPROX)
  end)

  it("changes neither a call that has a flag of its own, nor the contract", function()
    check("exp_tile_init() exp_tile(0)", range(-5, 5), math.exp, nil, APPROX)
    local calls = "k.compute.sfpu_sqrt_init() k.compute.sfpu_sqrt_dest(0)"
    check(calls, range(0, 9), math.sqrt, nil, APPROX)
    check("k.compute.sfpu_asin_init() k.compute.sfpu_asin_dest(0)", range(-1, 1), math.asin)
  end)
end)
