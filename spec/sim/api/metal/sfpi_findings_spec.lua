-- Mistakes in SFPU code. Each case is faulty if `arg` is 1, and is found at the line marked HERE.
local findings = require "spec.support.findings"
local sfpi = require "spec.support.sfpi"
local support = require "spec.support"

local kernel = sfpi.kernel {
  prelude = [[
    #define ONCE(...) UNARY([&] { __VA_ARGS__; }, 0, VectorMode::None)
    inline void twice() { EACH_VECTOR dst_reg[0] = dst_reg[0] * 2.0f; } // TWICE]],
}

local function run(case, arg, settings)
  return findings.under(settings, function()
    return kernel:run(case, { value = sfpi.eighths, arg = arg })
  end)
end

-- The finding is an error, and `allow` makes it a warning, unless `given` has one of these fields:
--   warns          it is always a warning
--   fatal          it is an error in spite of `allow`
--   never_allowed  `allow` does not take its code
-- `given` may also have the level of `check`, and the mark that the finding is `at` in place of HERE.
local function finds(name, code, says, statements, given)
  given = given or {}
  local case = kernel:add(statements)
  local function check(finding)
    assert.equal(code, finding.code, finding.message)
    assert.matches(says, finding.message, 1, true)
    local line = kernel:line_of(case, given.at or "HERE")
    assert.equal("math.cpp:" .. line, finding.file .. ":" .. finding.line, finding.message)
  end
  it(name, function()
    assert.same({}, run(case, 0, { check = "strict" }).warnings)
    local function attempt(allow, is_error)
      findings.under({ check = given.check, allow = allow }, function()
        local ran, outcome = pcall(kernel.run, kernel, case, { value = sfpi.eighths, arg = 1 })
        assert.equal(is_error, not ran, tostring(outcome))
        check(ran and outcome.warnings[1] or outcome)
        assert(not given.warns or #outcome.warnings == 1, "there is more than one warning")
      end)
    end
    attempt("none", not given.warns)
    if not given.warns and not given.never_allowed then
      attempt(code, given.fatal or false)
    end
  end)
end

local WARNS, FATAL, NEVER = { warns = true }, { fatal = true }, { never_allowed = true }

-- stylua: ignore start
describe("SFPU code that is not simulated", function()
  finds("has another unit's word", "illegal_instruction", "0x26000000 is not simulated", [[
    INSTRUCTION_WORD(arg ? 0x26000000 : TT_OP_NOP); // HERE
    TTI_SFPNOP;]], NEVER)
  finds("has an undefined mode", "illegal_instruction", "0x71030000 asks for a mode", [[
    TT_SFPLOADI(0, 2 + arg, 0); // HERE
    TTI_SFPNOP;]], NEVER)
  finds("gives lanes different macros", "illegal_instruction", "word 4 of the load macros", [[
    TT_SFPMOV(0, arg ? 15 : 9, 0, 0);
    TTI_SFPCONFIG(0, 4, 0); // HERE]], NEVER)
  finds("records SFPI", "illegal_instruction", "still awaits 1 instruction,", [[
    lltt::record(0, 1 + arg);
    TTI_SFPNOP;
    vConstIntPrgm0 = 1; // HERE]], NEVER)
  finds("sets a constant that is fixed", "illegal_instruction", "no such operation, register or mode", [[
    if (arg) vConst1 = 2.0f; // HERE]], NEVER)
end)

describe("SFPU code that lacks its init", function()
  finds("replays nothing", "missing_init", "word 1 of the replay buffer", [[
    lltt::record(0, 1);
    TTI_SFPNOP;
    lltt::replay(0, 1 + arg); // HERE]], FATAL)
  finds("runs an unset macro", "missing_init", "word 5 of the load macros", [[
    TTI_SFPCONFIG(0, 4, 1);
    ONCE(TT_SFPLOADMACRO(4 * arg, 0, ADDR_MOD_3, 0)); // HERE]])
  finds("reads an unset constant", "missing_init", "assign vConstFloatPrgm1", [[
    if (!arg) vConstFloatPrgm1 = 1.0f;
    UNARY([] {
      vFloat x = dst_reg[0];
      x *= vConstFloatPrgm1; // HERE
      dst_reg[0] = x;
    }, 0);]])
  finds("takes an unset step", "missing_init", "ADDR_MOD_2 steps", [[
    if (!arg) _llk_math_eltwise_unary_sfpu_init_<SfpuType::typecast>();
    ONCE(TTI_SFPLOAD(0, 0, ADDR_MOD_2, 0)); // HERE]])
  finds("reads a constant that a built-in init has replaced", "missing_init", "LReg 12", [[
    vConstFloatPrgm0 = 1.0f;
    if (arg) recip_tile_init<false>();
    else abs_tile_init(), abs_tile(0);
    ONCE(dst_reg[0] = vConstFloatPrgm0); // HERE]])
  finds("replaces a built-in op's constants", "missing_init", "constants in the SFPU were replaced", [[
    recip_tile_init<false>();
    if (arg) vConstFloatPrgm0 = 1.0f;
    UNARY(twice, 0);
    recip_tile<false>(0); // HERE]])
  finds("overwrites a built-in op's table", "missing_init", "table in the SFPU's registers", [[
    tanh_tile_init<true>();
    UNARY(twice, 0);
    if (!arg) tanh_tile_init<true>();
    tanh_tile<true>(0); // HERE]])
end)

describe("SFPU code that misuses DST", function()
  finds("starts past its end", "dst_overflow", "slot 16 does not exist", [[
    UNARY(twice, arg ? 16 : 7, VectorMode::RC); // HERE]], FATAL)
  finds("reaches past its end", "dst_overflow", "slot 20 does not exist", [[
    UNARY([=] {
      dst_reg[32 * (arg ? 20 : 7)] = 1.0f; // HERE
    }, 0);]], FATAL)
  finds("steps into the other half", "dst_overflow", "slot 8 does not exist", [[
    UNARY([=] {
      for (uint32_t i = 0; i < 32 + arg; i++, dst_reg++) dst_reg[0] = 1.0f; // HERE
    }, 7, VectorMode::None);]], WARNS)
  finds("does not hold it", "dst_protocol", "does not hold DST", [[
    if (arg) tile_regs_commit();
    UNARY(twice, 0);
    if (arg) tile_regs_wait(), tile_regs_release(), tile_regs_acquire();]], { at = "TWICE" })
  finds("has no wrapper", "dst_protocol", "nothing has chosen the slot", [[
    UNARY(twice, 0);
    addr_mod_t{}.set(ADDR_MOD_3);
    if (arg) twice();]], { at = "TWICE" })
  finds("loads too many bits, unless it only steps", "format_mismatch", "32 bits of each", [[
    ONCE(TT_SFPLOAD(arg ? 7 : 8, 4, ADDR_MOD_3, 0)); // HERE]], FATAL)
  finds("moves too many bits", "format_mismatch", "32 bits of each element of a 16-bit DST", [[
    UNARY([=] {
      if (arg) dst_reg[0] = vInt(1); // HERE
      else dst_reg[0] = vFloat(1);
    }, 0);]], FATAL)
end)

describe("SFPU code that mistakes its flags", function()
  finds("pushes too many", "lane_flags", "already has its 8 entries", [[
    for (uint32_t i = 0; i < 8 + arg; i++) TTI_SFPPUSHC(0, 0, 0, 0); // HERE
    for (uint32_t i = 0; i < 8 + arg; i++) TTI_SFPPOPC(0, 0, 0, 0);]], FATAL)
  finds("pops too many", "lane_flags", "which is empty", [[
    if (!arg) TTI_SFPPUSHC(0, 0, 0, 0);
    TTI_SFPPOPC(0, 0, 0, 0); // HERE]], FATAL)
  finds("leaves a push open", "lane_flags", "left 4 deep", [[
    UNARY([=] {
      TTI_SFPPUSHC(0, 0, 0, 0); // HERE
      if (!arg) TTI_SFPPOPC(0, 0, 0, 0);
    }, 0);]])
  finds("leaves lanes off when the kernel ends", "lane_flags", "leaves 31 of the 32 lanes", [[
    TTI_SFPSETCC(0, p_sfpu::LTILEID, 0, 6); // HERE
    if (!arg) TTI_SFPENCC(0, 0, 0, 0);]])
end)

describe("SFPU code that mistakes its registers", function()
  local unset = [[
    UNARY([=] {
      vFloat y;
      v_if(vInt(vConstTileId) < 10) { y = 1.0f; }
      v_else { if (!arg) y = 2.0f; }
      v_endif;
      dst_reg[0] = y; // HERE
    }, 0);]]
  finds("stores unset lanes", "uninitialized", "27 of the lanes", unset, WARNS)
  finds("stores unset lanes, under strict", "uninitialized", "27 of the lanes", unset, { check = "strict" })
  finds("branches on unset lanes", "uninitialized", "chosen by lanes that have none", [[
    UNARY([=] {
      vFloat y;
      if (!arg) y = 1.0f;
      v_if(y > 0.0f) { dst_reg[0] = 1.0f; } v_endif; // HERE
    }, 0);]], WARNS)
  finds("stores a register that a built-in op has used", "uninitialized", "32 of the lanes", [[
    TTI_SFPLOADI(3, 0, 0);
    if (arg) exp_tile_init(), exp_tile(0);
    ONCE(TTI_SFPSTORE(3, 0, ADDR_MOD_3, 0)); // HERE]], WARNS)
  finds("reads a product too soon", "race", "reads LReg 2 straight after", [[
    TTI_SFPMUL(10, 10, 9, 2, 0);
    if (!arg) TTI_SFPNOP;
    TTI_SFPMOV(0, 2, 3, 0); // HERE]], WARNS)
  local crowd = [[
    UNARY([=] {
      vFloat all[200];
      for (uint32_t i = 0; i < (arg ? %d : 8); i++) all[i] = dst_reg[i %% 8]; // HERE
      for (uint32_t i = 0; i < (arg ? %d : 8); i++) dst_reg[i %% 8] = all[i];
    }, 0);]]
  finds("needs more than the chip has", "contract", "9 vectors are alive", crowd:format(9, 9), WARNS)
  finds("needs more than the machine has", "bad_argument", "more than 166", crowd:format(200, 200), NEVER)
  finds("keeps too many vectors", "bad_argument", "only 64 outlast", [[
    vFloat kept[65];
    for (uint32_t i = 0; i < 64 + arg; i++) ONCE(kept[i] = dst_reg[0]);
    for (uint32_t i = 0; i < 64 + arg; i++) ONCE(dst_reg[0] = kept[i]); // HERE]], NEVER)
end)
-- stylua: ignore end

describe("SFPU code outside a wrapper", function()
  local TILE = "for (int face = 0; face < 4; face++) twice();"
  for slot, before in pairs {
    [0] = "UNARY([] { dst_reg[32] = dst_reg[32]; }, 0);",
    [1] = "UNARY([] {}, 0); copy_tile(0, 1, 1);",
    [2] = "",
  } do
    local case = kernel:add(before .. TILE)
    it("runs on in the slot that was left, which is " .. slot, function()
      local result = run(case, 0, { allow = "dst_protocol,missing_init" })
      assert.equal("dst_protocol", result.warnings[1].code)
      result.warnings = {}
      for other = 0, 2 do
        result:check(function(...)
          return select(other + 1, ...) * (other == slot and 2 or 1)
        end, other)
      end
    end)
  end
end)

describe("a vector without a value", function()
  local case = kernel:add [[UNARY([] { EACH_VECTOR {
    vFloat x = dst_reg[32], y;
    v_if(x < 0.0f) { y = x; } v_endif;
    dst_reg[0] = y;
  } }, 0);]]
  it("takes every lane of the first that it is assigned, as in SFPI's own header", function()
    run(case, 0, { check = "strict" }):check(function(_, x)
      return x
    end)
  end)
end)

describe("a scalar from L1 that nothing wrote", function()
  for name, thread in pairs { ["one thread"] = "", ["three threads"] = "MATH" } do
    local own = sfpi.kernel {}
    local case = own:add(([[
      auto *tile = (volatile float *)get_tile_address(0, 2);
      float x = round < 2 ? get_arg_val<float>(3) : tile[500]; // the same bits
      %s((UNARY([](float x) { EACH_VECTOR dst_reg[0] = x; }, 0, RC, x))); // HERE
      fill_tile_init(), fill_tile(2, 0.0f);]]):format(thread))
    it("is found in a call that is already known, with " .. name, function()
      findings.under({ check = "strict" }, function()
        own:run(case, { value = sfpi.eighths, filled = 2816, rounds = 2 })
        local failure = support.fails("uninitialized", function()
          own:run(case, { value = sfpi.eighths, filled = 2816, rounds = 3 })
        end)
        assert.equal(own:line_of(case, "HERE"), failure.line)
      end)
    end)
  end
end)

describe("an element of L1 that nothing wrote", function()
  -- The last face of slot 2 has such elements. With `arg` 1 they reach the result.
  local function reaches_host(name, statements, rounds)
    local case = kernel:add(statements)
    it(name, function()
      local function attempt(arg)
        return kernel:run(case, { value = sfpi.eighths, arg = arg, filled = 2816, rounds = rounds })
      end
      findings.under({ check = "strict" }, function()
        assert.same({}, attempt(0).warnings)
        support.fails("uninitialized", function()
          attempt(1)
        end)
      end)
    end)
  end
  local CLEAR = "UNARY([] { EACH_VECTOR dst_reg[0] = 0.0f; }, 2);"

  reaches_host("stays unless it is overwritten", "UNARY(twice, 2); if (!arg) " .. CLEAR)
  reaches_host(
    "is followed through arithmetic",
    "UNARY([] { EACH_VECTOR dst_reg[0] = dst_reg[0] * dst_reg[64]; }, 0, arg ? RC : C);" .. CLEAR
  )
  reaches_host(
    "is followed through a branch",
    "UNARY([] { EACH_VECTOR { v_if(dst_reg[64] > 0.0f) { dst_reg[0] = 1.0f; } v_endif; } }, 0, arg ? RC : C);"
      .. CLEAR
  )
  reaches_host(
    "is followed by the lane",
    [[UNARY([=] { EACH_VECTOR {
        vFloat z = dst_reg[0];
        v_if(vInt(vConstTileId) >= 2 * arg) { z = 1.0f; } v_endif;
        dst_reg[0] = z;
      } }, 2);]]
  )
  reaches_host(
    "is followed once the code has become a table",
    "if (round < 68) copy_tile(0, 0, 2); UNARY(twice, 2); if (!arg) " .. CLEAR,
    70
  )
end)
