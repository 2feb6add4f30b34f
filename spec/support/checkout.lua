-- A tiny stand-in for a tt-metal checkout. Its exp_tile gives FACTOR * x + 5 and its abs_tile gives
-- x + 1, so a result shows whose code has run.
local API = "tt_metal/include/"
local WRAPPERS = "tt_metal/hw/ckernels/wormhole_b0/metal/llk_api/"
local LLK = "tt_metal/third_party/tt_llk/tt_llk_wormhole_b0/common/inc/"

local checkout = { factor_file = LLK .. "sfpu/factor.h", llk_file = LLK .. "ckernel_sfpu.h" }

local FILES = {
  [API .. "compute_kernel_api.h"] = [[
#include "chlkc_list.h"
#ifdef TRISC_MATH
#include "llk_math_unary_sfpu_api.h"
#define MATH(x) x
#else
#define MATH(x)
#endif
#define MAIN some_other_main()
namespace ckernel {
ALWI void abs_tile_init() {}
ALWI void abs_tile(uint32_t slot) {
  MATH((_llk_math_eltwise_unary_sfpu_params_<APPROX>(sfpu::add_one, slot)));
}
ALWI void dbg_halt() { MATH(dbg_thread_halt<MathThreadId>()); }
template <PoolType, DataFormat> void sfpu_reduce_init() = delete;
}]],
  [API .. "compute_kernel_api/eltwise_unary/exp.h"] = [[
#include "compute_kernel_api/common_globals.h"
namespace ckernel {
ALWI void exp_tile_init() {
  MATH((llk_math_eltwise_unary_sfpu_init<SfpuType::novel, APPROX>(sfpu::load_five)));
}
template <int kind = 0> ALWI void exp_tile(uint32_t slot, uint vectors = p_sfpu::IN_A_FACE) {
  MATH((_llk_math_eltwise_unary_sfpu_params_<APPROX>(sfpu::line<kind>, slot, RC, vectors)));
}
}]],
  [API .. "compute_kernel_api/softmax.h"] = '#include "compute_kernel_api/eltwise_unary/exp.h"',
  [WRAPPERS .. "llk_math_unary_sfpu_api.h"] = '#include "llk_math_common_api.h"',
  [WRAPPERS .. "llk_math_common_api.h"] = "#error this drives the FPU",
  [WRAPPERS .. "llk_sfpu_types.h"] = [[
enum class SfpuType { novel, topk_local_sort, typecast, mul_int32, mul_uint16, where };]],
  [WRAPPERS .. "llk_sfpu/llk_math_eltwise_binary_sfpu_init.h"] = "",
  [WRAPPERS .. "llk_sfpu/llk_math_eltwise_unary_sfpu_init.h"] = [[
#include "llk_math_eltwise_unary_sfpu.h"
template <SfpuType op, bool> void llk_math_eltwise_unary_sfpu_init(void (&load)()) {
  _llk_math_eltwise_unary_sfpu_init_<op>(), load();
}]],
  [LLK .. "ckernel.h"] = "#error this drives the registers",
  [LLK .. "ckernel_instr_params.h"] = [[
namespace ckernel {
struct p_setrwc { enum { CR_D = 4, SET_D = 4, SET_ABD_F = 15 }; };
struct p_sfpu { enum { IN_A_FACE = 8 }; };
}]],
  [checkout.llk_file] = '#include "ckernel.h"\n#include "sfpu/functions.h"',
  [checkout.factor_file] = "#define FACTOR 2.0f",
  [LLK .. "sfpu/functions.h"] = [[
#include "factor.h"
#include "sfpi.h"
namespace ckernel::sfpu {
inline void load_five() { vConstFloatPrgm0 = 5.0f; }
template <int kind> __attribute__((noinline)) void line(uint32_t vectors) {
  if constexpr (kind != 0) static_assert(false, "no such kind");
#pragma GCC unroll 0
  for (; vectors > 0; vectors--, dst_reg++) dst_reg[0] = dst_reg[0] * FACTOR + vConstFloatPrgm0;
}
template <int vectors = 8> void add_one() {
  for (int i = 0; i < vectors; i++, dst_reg++) dst_reg[0] = dst_reg[0] + 1.0f;
}
template <PoolType, DataFormat> void _init_reduce_(uint32_t) { vConstFloatPrgm0 = 7.0f; }
}]],
}

---@param write fun(name: string, text: string)
function checkout.write(write)
  for name, text in pairs(FILES) do
    write(name, "#pragma once\n" .. text .. "\n")
  end
end

return checkout
