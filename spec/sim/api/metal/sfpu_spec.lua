-- Metal's elementwise SFPU calls on floats: their parameters, faces, inits and edge values.
local compute = require "spec.support.compute"
local sfpu = require "spec.support.sfpu"
local support = require "spec.support"

local INF, NAN, MINUS_NAN = math.huge, sfpu.NAN, sfpu.MINUS_NAN
local MINUS_0 = sfpu.float(0x80000000)
local NARROW = { format = "bfloat16" }

local function filled(value)
  return sfpu.range(value, value, 1024)
end

describe("a call in C++", function()
  local function sigmoid(x)
    return 1 / (1 + math.exp(-x))
  end

  it("takes the parameters that Metalium's has", function()
    -- stylua: ignore
    local cases = {
      { "celu_tile_init(), celu_tile(0, bits(8), bits(0.25))",
        function(x) return x > 0 and x or 8 * (math.exp(x / 4) - 1) end },
      { "fmod_tile_init(bits(-4), bits(-0.25)), fmod_tile(0, bits(-4), bits(-0.25))",
        function(x) return math.fmod(x, -4) end },
      { "remainder_tile_init(bits(-4), bits(-0.25)), remainder_tile(0, bits(-4), bits(-0.25))",
        function(x) return x % -4 end },
      { "remainder_tile_init(), remainder_tile(0, bits(3))", function(x) return x % 3 end },
      { "softplus_tile_init(), softplus_tile(0, bits(0.25), bits(3), bits(2))",
        function(x) return x >= 8 and x or 3 * math.log(1 + math.exp(x / 4)) end },
      { "selu_tile_init(), selu_tile(0, bits(2), bits(3))",
        function(x) return x > 0 and 2 * x or 6 * (math.exp(x) - 1) end },
      { "rdiv_tile_init(), rdiv_tile<RoundingMode::Floor>(0, bits(50))",
        function(x) return 50 // x end },
      { "rdiv_tile<RoundingMode::Trunc>(0, bits(50))",
        function(x) return x < 0 and -(50 // -x) or 50 // x end },
      { "addcmul_tile_init(), addcmul_tile<DataFormat::Float32>(0, 1, 1, 0, bits(3))",
        function(x) return x + 3 * x * x end },
      { "leaky_relu_tile_init(), leaky_relu_tile(0)", function(x) return math.max(x, 0) end },
      { "identity_tile_init(), identity_tile(0)", function(x) return x end },
      { "hardtanh_tile_init(), hardtanh_tile(0, bits(-2), bits(3))",
        function(x) return math.min(math.max(x, -2), 3) end },
      { "rpow_tile_init(), rpow_tile(0, bits(1.5), VectorMode::RC)",
        function(x) return 1.5 ^ x end },
      { "power_iterative_tile_init(), power_iterative_tile(0, bits(3.75))",
        function(x) return x ^ 3 end },
      { "power_iterative_tile(0, bits(-2))", function() return 1 end },
      { "power_tile_init(), power_iterative_tile(0, bits(2)), power_tile(0, bits(1.5))",
        function(x) return math.abs(x) ^ 3 end },
      { "power_iterative_tile(0, 2)", function() return 1 end },
      { "power_tile(0, 3)", function() return 1 end },
      { "rounding_op_tile_init(), round_tile(0, -1)",
        function(x) return math.abs(x) <= 5 and 0 or 10 * math.floor(x / 10 + 0.5) end },
      { "binop_with_scalar_tile_init(), mul_unary_tile(0, bits(1.0 / 7)), round_tile(0, 2)",
        function(x) return math.floor(x / 7 * 100 + 0.5) / 100 end },
      { "exp_tile_init<false, true, bits(4)>(), exp_tile<false, true, true>(0, RC, 0x3F00)",
        function(x) return math.exp(x / 2) end },
      { "sigmoid_tile_init<0u>(), sigmoid_tile<VectorMode::RC, 0u>(0)", sigmoid },
      { "tanh_tile_init(), tanh_tile(0)", function(x) return 2 * sigmoid(2 * x) - 1 end },
      { "gelu_tile_init<false>(), gelu_tile<false>(0)",
        function(x) return x * sigmoid((8 / math.pi) ^ 0.5 * (x + 0.044715 * x ^ 3)) end },
      { "recip_tile_init<false>(), recip_tile<false>(0)", function(x) return 1 / x end },
      { "logsigmoid_tile_init(), logsigmoid_tile(0, 1, 0)",
        function(x) return x > 4 and -x or math.log(sigmoid(x)) end },
      { "cbrt_tile_init(), cbrt_tile(0)", function(x) return math.abs(x) ^ (1 / 3) end },
    }
    local xs, pieces = sfpu.range(-12, 12, 49), {}
    for i, case in ipairs(cases) do
      pieces[i] = case[1]
    end
    local results, report = sfpu.run_metal(pieces, xs)
    for i, got in ipairs(results) do
      sfpu.expect(pieces[i], xs, got, cases[i][2])
    end
    assert.equal(2, #report.warnings)
    assert.matches("the exponent is the integer 2", report.warnings[1].message)
  end)

  it("has the flags and defaults of Metalium's, and is the same call in Lua", function()
    local pieces, in_lua = {}, {}
    -- stylua: ignore
    for i, pair in ipairs {
      { "gelu_tile_init(), gelu_tile(0)",
        "gelu_tile_init(true) gelu_tile(true, 0)" },
      { "erf_tile_init(), erf_tile(0)",
        "erf_tile_init(true) erf_tile(true, 0)" },
      { "erfc_tile_init(), erfc_tile(0)",
        "erfc_tile_init(true) erfc_tile(true, 0)" },
      { "expm1_tile_init(), expm1_tile(0)",
        "expm1_tile_init(false) expm1_tile(false, 0)" },
      { "tanh_tile_init<1u>(), tanh_tile<1u>(0)",
        "tanh_tile_init(true) tanh_tile(true, 0)" },
      { "sigmoid_tile_init<true>(), sigmoid_tile<R, true>(0)",
        "sigmoid_tile_init(true) sigmoid_tile(1, true, 0)" },
      { "exp_tile_init<true>(), exp_tile<true>(0)",
        "exp_tile_init(true) exp_tile(true, 0)" },
      { "exp_tile_init<true, false>(), exp_tile<true, false, true, true, 3>(0, C, 0x4100)",
        "exp_tile_init(true, false, 1.0) exp_tile(true, false, true, true, 3, 0, 2, 0x4100)" },
      { "log_tile_init<true>(), log_tile<true>(0)",
        "log_tile_init() log_tile(true, 0)" },
      { "log1p_tile_init(), log1p_tile(0)",
        "log1p_tile_init() log1p_tile(false, 0)" },
      { "sqrt_tile_init(), sqrt_tile<true>(0)",
        "sqrt_tile_init() sqrt_tile(true, 0)" },
      { "rsqrt_tile_init<true>(), rsqrt_tile<true>(0)",
        "rsqrt_tile_init(true) rsqrt_tile(true, false, 0)" },
      { "recip_tile_init(), recip_tile(0, R)",
        "recip_tile_init(true) recip_tile(true, 0, 1)" },
      { "binary_min_tile_init(), binary_min_tile(0, 1, 0, C)",
        "binary_min_tile_init() binary_min_tile(0, 1, 0, 2)" },
      -- Rounding leaves a bfloat16 as it is.
      { "init_prng_seed(1), rounding_op_tile_init(), stochastic_round_tile(0)",
        "" },
    } do
      pieces[i], in_lua[i] = table.unpack(pair)
    end
    local xs, options = sfpu.range(-16, 15.96875, 1024), { format = "bfloat16", ys = { 1 } }
    for i, got in ipairs((sfpu.run_metal(pieces, xs, options))) do
      local wanted = sfpu.run(in_lua[i], xs, options)
      sfpu.expect(pieces[i], xs, got, function(_, at)
        return wanted[at]
      end)
    end
  end)

  it("must name a format of DST's width, where it addresses DST by one", function()
    local pieces = {
      "where_tile_init(), where_tile<DataFormat::Float16_b>(0, 1, 1, 0)",
      "copy_dest_values_init(), copy_dest_values<DataFormat::Bfp8_b>(1, 0)",
      "addcmul_tile_init(), addcmul_tile<DataFormat::Float16_b>(0, 1, 1, 0, 0)",
      "copy_dest_values<DataFormat::Int32>(1, 0)",
    }
    support.fails("format_mismatch", function()
      sfpu.run_metal(pieces, { 1 })
    end, "16-bit elements in a 32-bit DST")
    local failure = support.fails("format_mismatch", function()
      sfpu.run_metal(pieces, { 1 }, NARROW)
    end, "32-bit elements in a 16-bit DST")
    assert.equal(9, failure.line)
  end)
end)

describe("a VectorMode", function()
  local function faces_of(calls)
    local got, faces = sfpu.run(calls, filled(4), { ys = { 9 } }), ""
    for face = 0, 3 do
      local count = 0
      for i = 1, 256 do
        count = count + (got[256 * face + i] ~= 4 and 1 or 0)
      end
      faces = faces .. (count == 256 and face or count == 0 and "" or "?")
    end
    return faces
  end

  it("chooses the faces that a call computes", function()
    for _, calls in ipairs {
      "recip_tile_init() recip_tile(true, 0, %d)",
      "sigmoid_tile_init() sigmoid_tile(%d, false, 0)",
      "rdiv_tile_init() rdiv_tile(0, 0, 2.0, %d)",
      "rpow_tile_init() rpow_tile(0, 2.0, %d)",
      "binary_max_tile_init() binary_max_tile(0, 1, 0, %d)",
      "exp_tile_init() exp_tile(false, true, false, false, 8, 0, %d, 0)",
      "exp_tile_init(true) exp_tile(true, true, false, false, 1, 0, %d, 0)",
    } do
      for mode, faces in pairs { [0] = "0", [1] = "01", [2] = "02", [4] = "0123", [6] = "0" } do
        assert.equal(faces, faces_of(calls:format(mode)), calls:format(mode))
      end
    end
  end)

  it("leaves zeroes in the rest of an empty slot", function()
    local calls = "binary_max_tile_init() binary_max_tile(0, 1, 2, 1)"
      .. " copy_dest_values_init() copy_dest_values(0, 2)"
    sfpu.expect(calls, filled(4), sfpu.run(calls, filled(4)), function(_, i)
      return i <= 512 and 4 or 0
    end)
  end)

  it("is refined by exp_tile's iterations, each of 4 rows' even or odd columns", function()
    local calls = "exp_tile_init() exp_tile(false, true, false, false, %d, 0, %d, 0)"
    local zeroes = filled(0)
    sfpu.expect("3 vectors", zeroes, sfpu.run(calls:format(3, 2), zeroes), function(_, i)
      local face, row, column = (i - 1) // 256, (i - 1) // 16 % 16, (i - 1) % 16
      return face % 2 == 0 and (row < 4 or row < 8 and column % 2 == 0) and 1 or 0
    end)
    assert.equal("0123", faces_of(calls:format(32, 0)))
    sfpu.expect("16 vectors", zeroes, sfpu.run(calls:format(16, 1), zeroes), function(_, i)
      return ({ 1, math.exp(1), 1, 0 })[(i - 1) // 256 + 1]
    end)
    support.fails("dst_overflow", function()
      sfpu.run(calls:format(0x7FFFFFFF, 4), zeroes)
    end)
  end)
end)

describe("an SFPU init", function()
  it("is missed when what it loaded is gone, or is for another mode", function()
    for calls, text in pairs {
      ["gelu_tile_init() abs_tile_init() abs_tile(1) gelu_tile(0)"] = "table in the SFPU's registers was overwritten by abs_tile()",
      ["tanh_tile_init(true) sqrt_tile_init() tanh_tile(true, 0)"] = "overwritten by sqrt_tile_init()",
      ["tanh_tile_init(true) sigmoid_tile_init(true) tanh_tile(true, 0)"] = "by sigmoid_tile_init()",
      ["exp_tile_init() exp_tile(true, 0)"] = "another mode",
      ["exp_tile_init(true, false, 1.0) exp_tile(true, 0)"] = "another mode",
      ["sigmoid_tile_init(true) sigmoid_tile(0)"] = "another mode",
      ["tanh_tile_init() tanh_tile(true, 0)"] = "another mode",
      ["recip_tile_init() recip_tile(false, 0, 4)"] = "another mode",
      ["power_iterative_tile_init() power_tile(0, 2.5)"] = "another mode",
      ["exp_tile_init(true) where_tile_init() exp_tile(true, 0)"] = "macros in the SFPU were replaced",
      ["where_tile_init() exp_tile_init(true) where_tile(0, 1, 1, 0)"] = "by exp_tile_init()",
      ["sqrt_tile_init() clamp_tile_init() clamp_tile(0, 0.0, 1.0) sqrt_tile(0)"] = "by clamp_tile()",
      ["silu_tile_init() unary_max_tile_init() unary_max_tile(0, 1.0) silu_tile(0)"] = "by unary_max_tile()",
      ["fmod_tile_init(4.0, 0.25) exp2_tile_init() fmod_tile(0, 4.0, 0.25)"] = "constants in the SFPU were replaced",
      ["hardsigmoid_tile_init() exp_tile_init() hardsigmoid_tile(0)"] = "by exp_tile_init()",
      ["sqrt_tile_init() typecast_tile_init(8, 0) sqrt_tile(0)"] = "by typecast_tile_init()",
      ["where_tile_init() typecast_tile_init(0, 9) where_tile(0, 1, 1, 0)"] = "macros",
      ["typecast_tile_init(0, 5) exp2_tile_init() typecast_tile(0, 0, 5)"] = "constants",
      ["typecast_tile_init(0, 9) where_tile_init() typecast_tile(0, 0, 9)"] = "macros",
      ["where_tile_init() mul_int_tile_init(9) where_tile(0, 1, 1, 0)"] = "macros",
      ["where_tile_init() sfpu_reduce_init(2, 0) where_tile(0, 1, 1, 0)"] = "macros",
      ["cumsum_tile_init() welford_init() cumsum_tile(0, 1)"] = "recorded instructions",
      ["cumsum_tile_init() where_tile_init() where_tile(0, 1, 1, 0) cumsum_tile(0, 1)"] = "by where_tile()",
      ["relu_tile_init() sfpu_reduce_init(3, 0) relu_tile(0)"] = "order was reversed",
      ["abs_tile_init() sqrt_tile(0)"] = "another operation",
      ["abs_tile_init() gcd_tile(0, 1, 0)"] = "another operation",
      ["abs_tile_init() typecast_tile(0, 0, 8)"] = "another operation",
    } do
      support.fails("missing_init", function()
        sfpu.run(calls, { 1 })
      end, text)
    end
  end)

  it("lasts through inits and calls that leave it alone, or load the same", function()
    for calls, wanted in pairs {
      ["exp_tile_init(true) sqrt_tile_init() exp_tile(0)"] = math.exp(4),
      ["sqrt_tile_init() recip_tile_init() sqrt_tile(0) recip_tile(0)"] = 0.5,
      ["sigmoid_tile_init() div_binary_tile_init() log_tile_init() sigmoid_tile(0)"] = 0.98201379,
      ["gelu_tile_init(false) abs_tile_init() gelu_tile(0) gelu_tile(0)"] = 4,
      ["sqrt_tile_init() clamp_tile_init() hardtanh_tile(0, 0.0, 2.25) sqrt_tile(0)"] = 1.5,
      ["sqrt_tile_init() tanh_tile_init(true) tanh_tile(true, 1) sqrt_tile(0)"] = 2,
      ["where_tile_init() mul_int_tile_init(8) where_tile(0, 1, 1, 0)"] = 4,
      ["sqrt_tile_init() typecast_tile_init(0, 9) sqrt_tile(0)"] = 2,
      ["tanh_tile_init(true) cumsum_tile_init() tanh_tile(true, 0)"] = 1,
    } do
      assert.near(wanted, sfpu.run(calls, { 4 })[1], 1e-5, calls)
    end
  end)

  it("gets only a warning if it is left out, where the chip can do without it", function()
    for calls, wanted in pairs {
      ["fill_tile_bitcast(0, 3.0)"] = 3,
      ["add_binary_tile_init() gtz_tile(0)"] = 1,
      ["abs_tile_init() exp_tile(0)"] = math.exp(4),
      ["div_binary_tile_init() sigmoid_tile(0)"] = 1 / (1 + math.exp(-4)),
      ["rand_tile(0, 5.0, 0.0)"] = 5,
    } do
      local got, report = sfpu.run(calls, { 4 })
      assert.near(wanted, got[1], 1e-5, calls)
      assert.equal(1, #report.warnings)
      assert.equal("missing_init", report.warnings[1].code)
    end
  end)

  it("keeps its numbers when stateful mode repeats it", function()
    local calls = "fmod_tile_init(4.0, 0.25) sqrt_tile_init() fmod_tile(0, 4.0, 0)"
    assert.same({ 3 }, (sfpu.run(calls, { 7 }, { stateful = true })))
  end)

  it("gives fmod_tile and remainder_tile their divisor and its reciprocal", function()
    local got, report = sfpu.run("fmod_tile_init(4.0, 0.25) fmod_tile(0, 3.0, 1 / 3)", { 7, -9 })
    assert.same({ 3, -1 }, got)
    assert.matches("divides by the 4 that the init loaded", report.warnings[1].message)
    local calls =
      "remainder_tile_init(3.0, 1 / 3) fmod_tile_init(4.0, 0.25) remainder_tile(0, 4.0, 0.0)"
    assert.same({ 3, 3 }, (sfpu.run(calls, { 7, -9 })))
    assert.same({ -3 }, (sfpu.run("fmod_tile_init(4.0, 0.125) fmod_tile(0, 4.0, 0.25)", { 7 })))
  end)
end)

describe("an edge value", function()
  local function shown(list)
    local parts = {}
    for i, x in ipairs(list) do
      parts[i] = x ~= x and "nan" or ("%.6g"):format(x)
    end
    return table.concat(parts, " ")
  end

  -- A text that starts with a call gets that call's init. One that starts with a space has its own.
  local function gives(xs, cases, options)
    for calls, wanted in pairs(cases) do
      local got = sfpu.run(calls:gsub("^([%w_]+)%(", "%1_init() %0"), xs, options)
      assert.equal(wanted, shown(got), calls)
    end
  end

  local EDGES = { MINUS_NAN, -INF, -2, MINUS_0, 0.0, 2, INF, NAN }

  it("is compared with zero by its bits", function()
    gives(EDGES, {
      ["eqz_tile(0)"] = "0 0 0 0 1 0 0 0",
      ["logical_not_unary_tile(0)"] = "0 0 0 0 1 0 0 0",
      ["nez_tile(0)"] = "1 1 1 1 0 1 1 1",
      ["ltz_tile(0)"] = "1 1 1 1 0 0 0 0",
      ["lez_tile(0)"] = "1 1 1 1 1 0 0 0",
      ["gtz_tile(0)"] = "0 0 0 0 0 1 1 1",
      ["gez_tile(0)"] = "0 0 0 0 1 1 1 1",
      ["sign_tile(0)"] = "-1 -1 -1 -1 0 1 1 1",
      ["heaviside_tile(0, 5.0)"] = "0 0 0 0 5 1 1 1",
      ["sqrt_tile(0)"] = "nan nan nan nan 0 1.41421 inf nan",
      ["log_tile(0)"] = "nan nan nan nan -inf 0.693147 inf nan",
      ["log_with_base_tile(0, -1.0)"] = "nan nan nan nan -inf -0.693147 inf nan",
    })
    gives({ 7, 7, 7 }, {
      ["mask_tile(0, 1)"] = "7 0 7",
      [" mask_tile_init() mask_posinf_tile(0, 1)"] = "7 inf 7",
      ["where_tile(1, 0, 1, 0)"] = "7 0 7",
    }, { ys = { MINUS_0, 0.0, NAN } })
  end)

  it("is compared with another number by their difference", function()
    gives(EDGES, {
      ["unary_eq_tile(0, 0.0)"] = "0 0 0 1 1 0 0 0",
      ["unary_eq_tile(0, 1 / 0)"] = "0 0 0 0 0 0 0 0",
      ["unary_ne_tile(0, 2.0)"] = "1 1 1 1 1 0 1 1",
      ["unary_lt_tile(0, 2.0)"] = "1 1 1 1 1 0 0 0",
      ["unary_le_tile(0, 2.0)"] = "1 1 1 1 1 1 0 0",
      ["unary_gt_tile(0, 2.0)"] = "0 0 0 0 0 0 1 1",
      ["unary_ge_tile(0, 2.0)"] = "0 0 0 0 0 1 1 1",
      ["threshold_tile(0, 2.0, 9.0)"] = "9 9 9 9 9 9 inf nan",
      ["relu_max_tile(0, 1.0)"] = "0 0 0 0 0 1 1 1",
      ["relu_max_tile(0, -1.0)"] = "0 0 0 0 0 0 0 0",
      ["hardsigmoid_tile(0)"] = "0 0 0.166667 0.5 0.5 0.833333 1 1",
      ["softshrink_tile(0, -1.0)"] = "nan -inf -3 1 1 3 inf nan",
    })
  end)

  it("is ordered by its sign and magnitude, so that a NaN lies beyond infinity", function()
    gives(EDGES, {
      ["relu_tile(0)"] = "0 0 0 0 0 2 inf nan",
      ["relu_min_tile(0, 1.0)"] = "1 1 1 1 1 2 inf nan",
      ["unary_max_tile(0, 0.0)"] = "0 0 0 0 0 2 inf nan",
      ["unary_min_tile(0, 0.0)"] = "nan -inf -2 -0 0 0 0 0",
      ["binary_max_tile(0, 1, 0)"] = "1 1 1 1 1 2 inf nan",
      ["binary_min_tile(0, 1, 0)"] = "nan -inf -2 -0 0 1 1 1",
      ["clamp_tile(0, -1.0, 1.0)"] = "-1 -1 -1 -0 0 1 1 1",
      ["clamp_tile(0, 3.0, 1.0)"] = "1 1 1 1 1 1 1 1",
    }, { ys = { 1 } })
  end)

  it("is never -0 after arithmetic", function()
    gives({ 0.0, -3 }, {
      ["mul_binary_tile(0, 1, 0)"] = "0 0",
      [" binop_with_scalar_tile_init() mul_unary_tile(0, -1.0)"] = "0 3",
      ["leaky_relu_tile(0, 0.0)"] = "0 0",
      ["negative_tile(0)"] = "-0 3",
    }, { ys = { -1, 0.0 } })
  end)

  it("has the chip's result in a quotient, a product or a power", function()
    gives({ 0.0, MINUS_0, INF }, {
      ["recip_tile(0)"] = "1.70141e+38 -1.70141e+38 0",
      [" recip_tile_init(false) recip_tile(false, 0, 4)"] = "inf -inf 0",
      ["mul_binary_tile(0, 1, 0)"] = "0 nan 0",
    }, { format = "bfloat16", ys = { INF, INF, 0.0 } })
    gives({ 0.0, -2, -2, 0.0 }, {
      ["power_binary_tile(0, 1, 0)"] = "nan -8 nan 1",
      ["power_tile(0, -1.0)"] = "nan -0.5 -0.5 nan",
      ["rpow_tile(0, 0.0)"] = "1 nan nan 1",
      ["div_binary_tile(0, 1, 0)"] = "0 -0.666667 -4 nan",
      ["mul_binary_tile(0, 1, 0)"] = "0 -6 -1 0",
    }, { ys = { -1, 3, 0.5, 0.0 } })
  end)

  it("stays finite when it fills or bounds a 16-bit DST", function()
    gives({ -INF }, {
      [" fill_tile_init() fill_tile_bitcast(0, -3.4028234e38)"] = "-3.38953e+38",
      ["unary_max_tile(0, -3.4028234e38)"] = "-3.38953e+38",
    }, NARROW)
  end)
end)

describe("the SFPU", function()
  local function on_integers(calls, case)
    case = case or {}
    case.format, case.fp32_dst = "int32", true
    case.a = string.pack("<i4", -7):rep(1024)
    case.llk = ("init_sfpu(A, OUT) acquire_dst() copy_tile(A, 0, 0) %s pack_tile(0, OUT) release_dst()"):format(
      calls
    )
    return compute.element(compute.run(case), "int32", 0)
  end

  it("reports a Metal call for floats on integers, which the contract takes", function()
    for _, calls in ipairs {
      "abs_tile_init() abs_tile(0)",
      "mul_binary_tile_init() mul_binary_tile(0, 0, 0)",
      "binary_max_tile_init() binary_max_tile(0, 0, 0)",
      "gtz_tile_init() gtz_tile(0)",
    } do
      support.fails("format_mismatch", function()
        on_integers(calls)
      end, "holds integers")
    end
    assert.equal(49, on_integers "k.compute.sfpu_mul_init() k.compute.sfpu_mul_dest(0, 0, 0)")
  end)

  it("reads integers' bits as floats where that is allowed", function()
    support.with_settings({ allow = { "format_mismatch" } }, { allow = {} }, function()
      assert.equal(sfpu.bits(1), on_integers "isnan_tile_init() isnan_tile(0)")
    end)
  end)

  it("moves bits of any kind", function()
    local fill = "fill_tile_init() fill_tile_bitcast(1, %s) "
    assert.equal(-7, on_integers "identity_tile_init() identity_tile(0)")
    assert.equal(-7, on_integers(fill:format "1.0" .. "mask_tile_init() mask_tile(0, 1)"))
    assert.equal(0, on_integers(fill:format "0.0" .. "mask_tile_init() mask_tile(0, 1, 8)"))
    local least = "fill_tile_init() fill_tile_int(1, 1 << 31) mask_tile_init() mask_tile(0, 1, %d)"
    assert.same({ 0, -7 }, { on_integers(least:format(8)), on_integers(least:format(5)) })
    assert.equal(-7, on_integers(fill:format "0.0" .. "where_tile_init() where_tile(1, 1, 0, 0)"))
    local calls = "binary_bitwise_tile_init() bitwise_and_binary_tile(0, 1, 0)"
    assert.equal(sfpu.bits(1.5), on_integers(fill:format(1.5) .. calls))
  end)

  it("masks integers in the contract's form, where only 0 is false", function()
    local calls = "fill_tile_init() fill_tile_int(1, %d) "
      .. "k.compute.sfpu_mask_init() k.compute.sfpu_mask_dest(0, 1)"
    for mask, wanted in pairs { [0] = 0, [1] = -7, [1 << 31] = -7 } do
      assert.equal(wanted, on_integers(calls:format(mask)))
    end
  end)

  it("masks nothing for a format that the chip's mask_tile does not know", function()
    local got, report = sfpu.run("mask_tile_init() mask_tile(0, 1, 0)", { 7 }, { ys = { 0.0 } })
    assert.same({ 7 }, got)
    assert.matches("masks nothing", report.warnings[1].message)
  end)

  it("draws uniform floats that only the seed decides", function()
    local function draw(calls)
      return (sfpu.run(calls .. " rand_tile(0, 3.0, 2.0)", filled(0)))
    end
    local first, bins = draw "rand_tile_init(7)", { 0, 0, 0, 0 }
    assert.same(first, draw "init_prng_seed(7)")
    local later, other = draw "rand_tile_init(7) rand_tile(0, 3.0, 2.0)", draw "rand_tile_init(8)"
    for i, x in ipairs(first) do
      local bin = (x - 3) * 2 // 1 + 1
      bins[bin] = bins[bin] + 1
      assert(x ~= later[i] and x ~= other[i])
    end
    for _, count in ipairs(bins) do
      assert.near(256, count, 60)
    end
  end)

  it(
    "draws 32 bits into two slots of a 16-bit DST, with the high halves in 8 rows of 16",
    function()
      local calls = "rand_tile_init(7) rand_tile(0, %.10f, 0.0) copy_dest_values(0, %d)"
      for slot = 0, 1 do
        local got, report = sfpu.run(calls:format(sfpu.float(0x40404080), slot), filled(9), NARROW)
        sfpu.expect(calls, got, got, function(_, i)
          return (i - 1) // 16 % 16 < 8 and 3 or 4
        end)
        assert.matches("only the first 8 rows", report.warnings[1].message)
      end
    end
  )

  it("rounds up to bfloat16 as often as the dropped bits are large", function()
    local calls = "init_prng_seed(3) rounding_op_tile_init() stochastic_round_tile(0)"
    local counts = { [-1.0] = 0, [-1 - 2 ^ -7] = 0 }
    for _, x in ipairs((sfpu.run(calls, filled(-1 - 2 ^ -9)))) do
      counts[x] = counts[x] + 1
    end
    assert.near(256, counts[-1 - 2 ^ -7], 60)
  end)
end)
