-- The simulator skips a wrapper's function when it knows what that would issue, and turns SFPU code
-- on bfloat16 into a lookup table. Neither shortcut may change a result.
local sfpi = require "spec.support.sfpi"
local support = require "spec.support"

local function under(settings, action)
  support.with_settings(settings, { threads = 2, profile = false, check = "basic" }, action)
end

local PRELUDE = [[
float bias;
uint32_t calls;
inline void add(float term) { EACH_VECTOR dst_reg[0] = dst_reg[0] + term; }
inline void add_bias() { add(bias); }]]

-- Each row is a case, and what it adds to slot 0.
-- stylua: ignore
local CALLS = {
  { "the same call", "UNARY(add, 0, VectorMode::RC, 2.0f);", "2" },
  { "a changed argument", "UNARY(add, 0, VectorMode::RC, float(round % 3));", "round % 3" },
  { "a changed mode", "UNARY(add, 0, round % 2 ? VectorMode::R : VectorMode::RC, 1.0f);",
    "(round % 2 == 0 or face < 2) and 1 or 0" },
  { "a changed slot", "UNARY(add, round % 2, VectorMode::RC, 1.0f);", "1 - round % 2" },
  { "a changed function", "UNARY(round % 2 ? add_bias : [] { add(5); }, 0);", "5 - round % 2 * 5" },
  { "a captured reference", "float term = round / 2; UNARY([&] { add(term); }, 0);", "round // 2" },
  { "a pointer's target",
    "static float terms[2]; terms[1] = round; const float *p = terms; UNARY([=] { add(p[1]); }, 0);", "round" },
  { "one byte of a word",
    "static volatile uint8_t bytes[4]; bytes[2] = round % 2; UNARY([] { add(bytes[2]); }, 0);", "round % 2" },
  { "a copy by memcpy",
    "static float from[40]; from[39] = round; UNARY([=] { float to[40]; memcpy(to, from, 160 - arg); add(to[39]); }, 0);",
    "round" },
  { "more words than are noted",
    "static int many[200]; many[199] = round; UNARY([] { int sum = 0; for (volatile int &n : many) sum += n; add(sum); }, 0);",
    "round" },
  { "a global", "bias = round % 2; UNARY(add_bias, 0);", "round % 2" },
  { "a constant of the SFPU's",
    "vConstFloatPrgm0 = float(round); UNARY([] { EACH_VECTOR dst_reg[0] = dst_reg[0] + vConstFloatPrgm0; }, 0);", "round" },
  { "a vector from outside",
    "vFloat term = float(round); UNARY([&] { EACH_VECTOR dst_reg[0] = dst_reg[0] + term; }, 0);", "round" },
  { "a core's own value", "UNARY(add, 0, VectorMode::RC, float(core));", "core" },
  { "a core's coordinate", "UNARY([] { add(get_absolute_logical_x()); }, 0);", "core" },
  { "a runtime argument", "UNARY([] { add(get_arg_val<uint32_t>(2)); }, 0);", "core" },
  { "a word of L1",
    "auto *word = (volatile uint32_t *)0x100000; *word = round + core; UNARY([=] { add(*word); }, 0);", "round + core" },
  { "a counter", "UNARY([] { add(calls++); }, 0);", "4 * round + face" },
  { "a flag that it sets", "calls = 0; UNARY([] { calls = 3; }, 0); UNARY(add, 0, VectorMode::RC, float(calls));", "3" },
  { "a wrapper within it", "UNARY([] { UNARY(add, 0, VectorMode::RC, 1.0f); }, 1, VectorMode::None);", "1" },
}

for name, around in pairs {
  ["that names no thread"] = "%s",
  ["with threads"] = "MATH([&] { %s }());",
} do
  local prelude = around == "%s" and PRELUDE or "#ifdef TRISC_MATH\n" .. PRELUDE .. "\n#endif"
  local kernel =
    sfpi.kernel { prelude = "#include <cstring>\n" .. prelude, around = around, fp32_dst = true }
  describe("in a kernel " .. name .. ", a wrapper follows", function()
    for _, row in ipairs(CALLS) do
      local case, term = kernel:add(row[2]), load("local round, core, face = ... return " .. row[3])
      it(row[1], function()
        local figures = {}
        for run = 1, 4 do
          under({ threads = run % 2 + 1, profile = run > 2 }, function()
            local result = kernel:run(case, { value = sfpi.eighths, cores = 3, rounds = 4 })
            figures[run] = { result.report.instructions, result.report.cycles, result.bytes }
            if run == 1 then
              result:check(function(x, _, _, i, round, core)
                return x + term(round, core, i // 256)
              end)
            end
          end)
        end
        assert.same(figures[1], figures[2])
        assert.same(figures[3], figures[4])
        assert.same({ figures[1][1], figures[1][3] }, { figures[3][1], figures[3][3] })
      end)
    end

    local many =
      kernel:add "for (int i = 0; i < 1200; i++) UNARY(add, 0, VectorMode::RC, float(i));"
    it("more calls than it can keep", function()
      kernel:run(many, { value = sfpi.eighths, cores = 2 }):check(function(x)
        return x + 1199 * 600
      end)
    end)

    it("and counts the instructions that it skips", function()
      local cores = kernel:run(1, { value = sfpi.eighths, cores = 2 }).report.per_core
      assert.equal(cores[1].instructions, cores[2].instructions)
    end)
  end)
end

describe("after 64 tiles of bfloat16", function()
  local kernel = sfpi.kernel {}
  local ROUNDS = 70

  -- Every kind of value, with NaNs and denormals.
  local function patterns(i, slot)
    return (i * 64 + i % 64 + slot * 12345) % 65536
  end

  local function run(case, value, check)
    local result
    under({ threads = 1, check = check or "pedantic" }, function()
      result = kernel:run(case, { value = value, rounds = ROUNDS })
    end)
    return result
  end

  local function frame(result, round)
    return result.bytes:sub(round * 6144 + 1, (round + 1) * 6144)
  end

  -- What comes out when no case runs.
  local untouched
  lazy_setup(function()
    untouched = frame(kernel:run(0, { value = patterns }), 0)
  end)

  local function on_vectors(statements)
    return ("UNARY([] { EACH_VECTOR { vFloat x = dst_reg[0]; %s } }, 0);"):format(statements)
  end

  -- stylua: ignore
  for _, row in ipairs {
    { "a polynomial with branches",
      on_vectors "v_if(x < 0.3f) { x = x * x * 0.7f - x; } v_else { x = setexp(x, 127) + 0.1f; } v_endif; dst_reg[0] = x;" },
    { "a store under a mask", on_vectors "v_if(x > 1.0f) { dst_reg[0] = -x; } v_endif;" },
    { "a table and a rounding",
      on_vectors "dst_reg[0] = reinterpret<vFloat>(float_to_fp16b(lut(x, 0x1020, 0x8030, 0xFF08), 0));" },
    { "the FPU's result",
      "mul_tiles_init(0, 0), mul_tiles(0, 0, 0, 1, 3), copy_dest_values_init(), copy_dest_values(3, 0), copy_tile_init(0);"
        .. on_vectors "dst_reg[0] = x * 1.3f + 1.0f;" },
    { "a built-in op's result", "exp_tile_init(), exp_tile(0);" .. on_vectors "dst_reg[0] = x * 1.7f + 1.0f;" },
    { "a fill of an empty slot",
      "UNARY([] { EACH_VECTOR dst_reg[0] = 2.0f; }, 4); copy_dest_values_init(), copy_dest_values(4, 0);" },
    { "the lane's number", on_vectors "dst_reg[0] = x + int32_to_float(vConstTileId, 0);" },
    { "a neighbouring lane", on_vectors "dst_reg[0] = vFloat(subvec_shflror1(x));" },
    { "a neighbouring vector", on_vectors "dst_reg[0] = x + dst_reg[vector % 2 ? -1 : 1];" },
    { "a second slot", on_vectors "dst_reg[0] = x * dst_reg[32];" },
    { "another slot's store", on_vectors "dst_reg[0] = x * 3.0f, dst_reg[32] = x;" },
    { "the vector's number", on_vectors "dst_reg[0] = x + float(vector);" },
    { "half of the faces", "UNARY([] { EACH_VECTOR dst_reg[0] = -dst_reg[0]; }, 0, VectorMode::C);" },
    { "a constant that differs by lane",
      "TTI_SFPCAST(15, 0, 0); TTI_SFPCONFIG(0, 12, 0);" .. on_vectors "dst_reg[0] = x + vConstFloatPrgm0;" },
    { "a register that it leaves behind",
      on_vectors "dst_reg[0] = -x, l_reg[LRegs::LReg1] = x;"
        .. "UNARY([] { dst_reg[0] = vFloat(l_reg[LRegs::LReg1]); TTI_SFPLOADI(1, 0, 0); }, 1, VectorMode::None);" },
  } do
    local case = kernel:add(row[2])
    it("code gives the same as in the first round, with " .. row[1], function()
      local result = run(case, patterns)
      assert.same({}, result.warnings)
      assert.is_true(frame(result, 0) == frame(result, ROUNDS - 1))
      assert.is_true(frame(result, 0) ~= untouched)
    end)
  end

  local constants = kernel:add(
    "vConstFloatPrgm2 = round < 67 ? 2.0f : 4.0f;"
      .. on_vectors "dst_reg[0] = x * vConstFloatPrgm2;"
  )
  it("a changed constant counts", function()
    run(constants, sfpi.eighths):check(function(x, _, _, _, round)
      return x * (round < 67 and 2 or 4)
    end)
  end)

  local random =
    kernel:add(on_vectors "dst_reg[0] = reinterpret<vFloat>(float_to_fp16b(x * 1.37f));")
  it("random numbers are still drawn", function()
    local result = run(random, sfpi.eighths)
    assert.is_true(frame(result, ROUNDS - 2) ~= frame(result, ROUNDS - 1))
  end)

  local unset = kernel:add(
    "if (round == 68) UNARY([] { dst_reg[0] = 9.0f; }, 0);"
      .. on_vectors "vFloat y; v_if(x < 8.0f) { y = -x; } v_endif; dst_reg[0] = y;"
  )
  it("a value that leaves its lane unset is still found", function()
    local warnings = run(unset, sfpi.eighths, "basic").warnings
    assert.same({ 1, "uninitialized" }, { #warnings, warnings[1].code })
  end)
end)
