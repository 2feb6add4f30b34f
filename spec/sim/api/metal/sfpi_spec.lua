-- SFPU code among the rest of a kernel: wrappers, formats, built-in calls, and vectors that last.
local compute = require "spec.support.compute"
local sfpi = require "spec.support.sfpi"
local support = require "spec.support"
local tanto = require "tanto"

local PRELUDE = [[
inline void twice() { EACH_VECTOR dst_reg[0] = dst_reg[0] * 2.0f; }
inline void indexed(float term) { for (int i = 0; i < 8; i++) dst_reg[i] = dst_reg[i] + term; }
inline void difference(uint32_t a, uint32_t b, uint32_t out, float scale) {
  EACH_VECTOR dst_reg[32 * out] = (dst_reg[32 * a] - dst_reg[32 * b]) * scale;
}
inline void choose(uint32_t a, uint32_t b, uint32_t c, uint32_t out) {
  EACH_VECTOR {
    vFloat result = dst_reg[32 * c];
    v_if(dst_reg[32 * a] < 0.0f) { result = dst_reg[32 * b]; } v_endif;
    dst_reg[32 * out] = result;
  }
}]]
local narrow = sfpi.kernel { prelude = PRELUDE }
local wide = sfpi.kernel { prelude = PRELUDE, fp32_dst = true }

local function quarters(i, slot)
  return (sfpi.eighths(i, slot) * 4 // 1) / 4
end

-- `run` may also name the `slot` to check.
local function gives(name, kernel, statements, run, formula)
  -- A kernel is compiled anew for other formats, and so then holds this case alone.
  if run.format or run.out then
    kernel = sfpi.kernel(kernel.given)
  end
  local case = kernel:add(statements)
  run.value = run.value or quarters
  it(name, function()
    support.with_settings({ check = "strict" }, { check = "basic" }, function()
      kernel:run(case, run):check(formula, run.slot)
    end)
  end)
end

describe("a wrapper", function()
  for mode, faces in ("RC=0123 R=01 C=02 None=0 RC_custom=0"):gmatch "(%S+)=(%d+)" do
    local calls = "UNARY(twice, 1, VectorMode::%s); UNARY(indexed, 1, VectorMode::%s, 3.0f);"
    gives(
      "visits the faces of " .. mode,
      narrow,
      calls:format(mode, mode),
      { slot = 1 },
      function(_, y, _, i)
        return faces:find(i // 256) and 2 * y + 3 or y
      end
    )
  end

  gives("leaves other slots alone", narrow, "UNARY(twice, 1);", { slot = 2 }, function(_, _, z)
    return z
  end)

  gives(
    "passes two slots and a result",
    wide,
    "_llk_math_eltwise_binary_sfpu_params_<true>(difference, 2, 0, 1, VectorMode::RC, 0.5f);",
    { slot = 1 },
    function(x, _, z)
      return (z - x) / 2
    end
  )

  gives(
    "passes three slots and a result",
    narrow,
    "_llk_math_eltwise_ternary_sfpu_params_<true>(choose, 1, 2, 0, 0, VectorMode::C);",
    {},
    function(x, y, z, i)
      return i // 256 % 2 == 0 and y < 0 and z or x
    end
  )

  gives(
    "can be written out",
    narrow,
    [[llk_math_eltwise_unary_sfpu_init<SfpuType::unused, false>([](float x) { vConstFloatPrgm1 = x; }, 4.0f);
      _llk_math_eltwise_unary_sfpu_start_<DST_SYNC_MODE>(2);
      _llk_math_eltwise_unary_sfpu_inc_dst_face_addr_();
      EACH_VECTOR dst_reg[0] = dst_reg[0] * vConstFloatPrgm1;
      _llk_math_eltwise_unary_sfpu_done_();]],
    { slot = 2, rounds = 2 },
    function(_, _, z, i)
      return i // 256 == 1 and 4 * z or z
    end
  )

  gives(
    "shows its function's literal arguments to the compiler",
    wide,
    [[auto face = [](float scale) { EACH_VECTOR dst_reg[0] = dst_reg[0] * scale - vFloat(3.0000002f); };
      UNARY(face, 0, VectorMode::R, 3.0f);
      UNARY(face, 1, VectorMode::R, arg + 3.0f);
      _llk_math_eltwise_binary_sfpu_params_<true>(difference, 0, 1, 0, VectorMode::R, 1.0f);]],
    {
      value = function()
        return 1 + 2 ^ -23
      end,
    },
    function(x, _, _, i)
      return i < 512 and 2 ^ -23 or x
    end
  )
end)

describe("the chip's words", function()
  gives(
    "mix with SFPI, replay, and step by an addr_mod_t",
    wide,
    [[addr_mod_t{.dest = {.incr = 2}}.set(ADDR_MOD_6);
      lltt::record(4, 4);
      TTI_SFPLOAD(p_sfpu::LREG0, 0, ADDR_MOD_3, 0);
      TTI_SFPMAD(p_sfpu::LREG0, p_sfpu::LREG2, p_sfpu::LCONST_1, p_sfpu::LREG1, 0);
      TTI_SFPNOP;
      TT_SFPSTORE(p_sfpu::LREG1, 0, ADDR_MOD_2, 64 * arg);
      UNARY([] {
        for (int i = 0; i < 8; i++) l_reg[LRegs::LReg2] = vFloat(dst_reg[32]), lltt::replay(4, 4);
      }, 0);]],
    { arg = 2, slot = 2, rounds = 2 },
    function(x, y)
      return x * y + 1
    end
  )

  gives(
    "finish a load macro's work after the wrapper's last word",
    narrow,
    [[TTI_SFPMULI(0x4040, 12, 0);
      TTI_SFPLOADI(0, 0, 0x1300); TTI_SFPLOADI(0, 10, 0x0400); TTI_SFPCONFIG(0, 4, 0);
      TTI_SFPCONFIG(0, 8, 1);
      UNARY([] { for (int i = 0; i < 32; i++) TT_SFPLOADMACRO(i % 4, 0, ADDR_MOD_3, 2 * i); }, 0, VectorMode::None);]],
    { rounds = 2 },
    function(x)
      return 3 * x
    end
  )
end)

describe("a slot that SFPU code writes", function()
  local function scaled(x)
    return x * (1 + 2 ^ -8 + 2 ^ -11)
  end
  local function powers(i)
    return (-2.0) ^ (i % 9 - 4)
  end
  local scale = "UNARY([] { EACH_VECTOR dst_reg[0] = dst_reg[0] * (1 + 0x1p-8f + 0x1p-11f); }, 0);"
  for _, format in ipairs { "bfloat16", "float16" } do
    gives("is truncated to " .. format, narrow, scale, { format = format, value = powers }, scaled)
  end
  gives("keeps a float32", wide, scale, { value = powers }, scaled)
  gives(
    "is rounded when it is packed",
    wide,
    scale,
    { value = powers, out = "bfloat16" },
    function(x)
      return compute.bfloat16(scaled(x))
    end
  )
  gives("is widened when it is packed", narrow, "UNARY(twice, 0);", { out = "float32" }, function(x)
    return 2 * x
  end)

  local function counts(i, slot)
    return (i * 61 + slot * 7) % 30000
  end
  local add_uint16 = [[UNARY([] { EACH_VECTOR {
    vUInt a = __builtin_rvtt_sfpload(6, 3, 0), b = __builtin_rvtt_sfpload(6, 3, 64);
    __builtin_rvtt_sfpstore((a + b).get(), 6, 3, 0);
  } }, 0, VectorMode::R);]]
  for name, kernel in pairs { ["16"] = narrow, ["32"] = wide } do
    for slot = 0, 1 do
      local run = { format = "uint16", value = counts, slot = slot }
      gives(
        ("holds uint16 in %s bits, in slot %d"):format(name, slot),
        kernel,
        add_uint16,
        run,
        function(x, y, _, i)
          return slot == 1 and y or i < 512 and x + y or x
        end
      )
    end
  end

  -- Format 13 converts between two's complement and the sign and magnitude of an int8.
  local function byte_of(n)
    return n < 0 and 0x80 - n or n
  end
  local function small(i, slot)
    return i * (slot + 1) % 127 - 63
  end
  gives(
    "holds int8 in 16 bits",
    narrow,
    [[UNARY([] { EACH_VECTOR {
      vInt a = __builtin_rvtt_sfpload(13, 3, 0), b = __builtin_rvtt_sfpload(13, 3, 64);
      __builtin_rvtt_sfpstore((a + b).get(), 13, 3, 0);
    } }, 0);]],
    {
      format = "int8",
      value = function(i, slot)
        return byte_of(small(i, slot))
      end,
    },
    function(_, _, _, i)
      return byte_of(small(i, 0) + small(i, 1))
    end
  )

  -- The ISA documentation lays an int8 out as a sign, 10 bits of magnitude and the number 16, and a
  -- bfloat16 as a sign, a fraction and an exponent.
  gives(
    "keeps all the bits of int8 stores, and of the floats beside them",
    narrow,
    [[UNARY([] { EACH_VECTOR {
      __builtin_rvtt_sfpstore(float_to_uint8(dst_reg[0] * 4.0f, 0).get(), 5, 3, 0);
    } }, 0, VectorMode::R);]],
    {},
    function(x, _, _, i)
      local cell = math.abs(4 * x) << 5 | 16
      return i < 512 and (cell & 0xFF) << 7 | cell >> 8 or x
    end
  )

  local failing = narrow:add [[UNARY([] { EACH_VECTOR {
    __builtin_rvtt_sfpstore(float_to_uint8(dst_reg[0], 0).get(), 5, 3, 0);
  } }, 0); ASSERT(arg);]]
  it("shows the values of int8 stores in a post-mortem", function()
    support.fails("assertion", function()
      narrow:run(failing, {
        value = function(i)
          return i % 2 * 7.0
        end,
      })
    end)
    local slot = tanto.inspect():core(0, 0):dst(0)
    assert.same({ 0, 7 }, { slot:get(1, 1), slot:get(1, 2) })
  end)

  gives(
    "becomes uint16 from floats",
    narrow,
    [[for (int slot = 0; slot < 3; slot++) UNARY([] { EACH_VECTOR {
        __builtin_rvtt_sfpstore(float_to_uint16(dst_reg[0] * 1000.0f, 0).get(), 6, 3, 0);
      } }, slot);]],
    { out = "uint16" },
    function(x)
      return math.tointeger(math.abs(x) * 1000)
    end
  )

  gives(
    "goes on to built-in ops, and back",
    narrow,
    "UNARY(twice, 0); abs_tile_init(); abs_tile(0); UNARY(indexed, 0, VectorMode::RC, 1.0f);"
      .. "add_binary_tile_init(); add_binary_tile(0, 1, 0);",
    { rounds = 2 },
    function(x, y)
      return math.abs(2 * x) + 1 + y
    end
  )

  gives(
    "is whatever the next call takes it for",
    wide,
    [[UNARY([] { EACH_VECTOR dst_reg[0] = reinterpret<vFloat>(vUInt(dst_reg[0]) | 0x40000000); }, 0);
      bitwise_xor_tile_init(), bitwise_xor_tile(0, 0x40000001);]],
    { format = "int32", value = counts },
    function(x)
      return x ~ 1
    end
  )

  gives(
    "is floats to a float op, though it was stored as integers",
    wide,
    "UNARY([] { EACH_VECTOR dst_reg[0] = vUInt(dst_reg[0]) ^ 0x80000000; }, 0); relu_tile_init(), relu_tile(0);",
    {},
    function(x)
      return math.max(0.0, -x)
    end
  )

  gives(
    "is an operand of the FPU",
    narrow,
    [[UNARY(twice, 0);
      binary_dest_reuse_tiles_init<ELWADD, EltwiseBinaryReuseDestType::DEST_TO_SRCA>(0);
      binary_dest_reuse_tiles<ELWADD, EltwiseBinaryReuseDestType::DEST_TO_SRCA>(0, 1, 0);]],
    {},
    function(x, y)
      return 2 * x + y
    end
  )

  gives(
    "is zero where nothing was stored",
    narrow,
    "UNARY(indexed, 5, VectorMode::R, 1.0f);"
      .. "_llk_math_eltwise_binary_sfpu_params_<true>(difference, 5, 6, 0, VectorMode::RC, 2.0f);",
    { rounds = 2 },
    function(_, _, _, i)
      return i < 512 and 2.0 or 0.0
    end
  )
end)

describe("a vector", function()
  gives(
    "outlasts wrappers and other calls",
    wide,
    [[vFloat sum = 0.0f, one = 1.0f;
      for (uint32_t slot = 0; slot < 3; slot++) {
        UNARY([&] { EACH_VECTOR sum += dst_reg[0]; }, slot);
        copy_tile(0, slot, slot);
      }
      UNARY([&] { EACH_VECTOR dst_reg[0] = sum + one; }, 0);]],
    { rounds = 2 },
    function(_, _, _, i)
      local sum = 1
      for at = i % 64 // 2 * 2, 3071, 64 do
        sum = sum + quarters(at % 1024, at // 1024) + quarters(at % 1024 + 1, at // 1024)
      end
      return sum
    end
  )

  -- A trace's handles are used again after 1024 traces.
  gives(
    "outlasts any number of them, in a static variable too",
    wide,
    [[static vFloat step;
      vFloat total = 0.0f;
      step = 0.5f;
      for (int i = 0; i < 1500; i++) UNARY([&] { total += step; }, 0, VectorMode::None);
      UNARY([&] { EACH_VECTOR dst_reg[0] = total + step; }, 0);]],
    {},
    function()
      return 750.5
    end
  )

  gives(
    "lasts through a very long trace, within a branch",
    wide,
    [[UNARY([] { EACH_VECTOR {
        vFloat x = dst_reg[0], y = dst_reg[32];
        v_if(x < 0.0f) { for (int i = 0; i < 3000; i++) y = y * vConst1 + x; }
        v_else { y = x; }
        v_endif;
        dst_reg[0] = y;
      } }, 0);]],
    {},
    function(x, y)
      return x < 0 and y + 3000 * x or x
    end
  )

  gives(
    "takes none of the chip's registers after its last use",
    wide,
    [[_llk_math_eltwise_unary_sfpu_start_<DST_SYNC_MODE>(0);
      vFloat halves[2][16];
      for (uint32_t first = 0; first < 32; first += 4) {
        vFloat *four = &halves[first / 16][first % 16];
        for (uint32_t i = arg; i < 4; i++) four[i] = dst_reg[first + i];
        for (uint32_t i = arg; i < 4; i++) dst_reg[first + i] = four[i] * 2.0f;
      }
      _llk_math_eltwise_unary_sfpu_done_();]],
    {},
    function(x)
      return 2 * x
    end
  )

  gives(
    "may be one of 64 that outlast a wrapper",
    wide,
    [[vFloat kept[64];
      for (int i = 0; i < 64; i++) UNARY([&] { kept[i] = dst_reg[i]; }, 0, VectorMode::None);
      for (int i = 0; i < 32; i++) UNARY([&] { dst_reg[i] = kept[i] - kept[32 + i]; }, 2, VectorMode::None);]],
    { slot = 2, rounds = 3 },
    function(x, y)
      return x - y
    end
  )
end)

describe("the random number generator", function()
  local kernel = sfpi.kernel { fp32_dst = true }
  local case = kernel:add [[rand_tile_init(arg);
    UNARY([] { TTI_SFPMOV(0, 9, 0, 8); TTI_SFPSTORE(0, 4, ADDR_MOD_3, 0); }, 0, VectorMode::None);]]
  it("takes the seed of a built-in init", function()
    local x = 77
    for _ = 1, 34 do
      x = ~(x ~ x >> 1 ~ x >> 21 ~ x >> 31) << 31 & 0x80000000 | x >> 1
    end
    local result = kernel:run(case, { format = "uint32", value = quarters, arg = 77, rounds = 2 })
    assert.same({ x, x }, { result:at(62, 0, 0), result:at(62, 0, 1) })
  end)
end)

describe("the timing model", function()
  local function cycles_of(case, arg)
    local report
    support.with_settings({ profile = true }, { profile = false }, function()
      report = wide:run(case, { value = quarters, arg = arg, rounds = 2 }).report
    end)
    for _, kernel in ipairs(report.kernels) do
      if kernel.kernel == "math" then
        return kernel.threads.math.busy / 2, report
      end
    end
  end

  local words = wide:add "UNARY([=] { for (uint32_t i = 0; i < arg; i++) TTI_SFPNOP; }, 0);"
  it("gives a word one cycle, whatever issuing it took here", function()
    assert.equal(4 * 100, cycles_of(words, 110) - cycles_of(words, 10))
  end)

  local reads = wide:add [[UNARY([] {
    for (uint32_t i = get_arg_val<uint32_t>(3); i > 0; i--) TTI_SFPNOP;
    (void)*(volatile uint32_t *)get_read_ptr(0);
  }, 0);]]
  it("does so too in code that reads L1", function()
    assert.equal(4 * 100, cycles_of(reads, 110) - cycles_of(reads, 10))
  end)

  local chain = wide:add [[UNARY([=] { EACH_VECTOR {
    vFloat x = dst_reg[0];
    for (uint32_t i = 0; i < arg; i++) x = x * x + vConst1;
    dst_reg[0] = x;
  } }, 0);]]
  it("gives two to a multiply-add whose result is needed at once", function()
    local cycles, report = cycles_of(chain, 5)
    assert.equal(32 * 2 * 4, cycles - cycles_of(chain, 1))
    assert.equal(2, report.tiles.sfpu)
  end)
end)
