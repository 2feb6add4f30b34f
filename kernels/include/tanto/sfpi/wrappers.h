// The LLK's wrappers, which call a function for each face of a tile, and their inits.
#pragma once

#include <tanto/sfpi/addresses.h>
#ifndef TANTO_CHECKOUT
#include <tanto/sfpi/parameters.h>
#endif

// See tanto/metal/start.s.
extern "C" void tanto_sfpu_call(const void *context, void (*function)(const void *),
                                bool is_literal);

namespace _sim {
ALWI void skip_face() {
  using rwc = ckernel::p_setrwc;
  for (int half = 0; half < 2; half++) TT_SETRWC(0, rwc::CR_D, 8, 0, 0, rwc::SET_D);
}

template <typename Face> ALWI void each_face(int mode, const Face &face) {
  using namespace ckernel;
  int faces = mode == RC ? 4 : mode == R || mode == C ? 2 : 1;
#pragma nounroll
  for (int i = 0; i < faces; i++) {
    face();
    skip_face();
    if (mode == C) skip_face();
  }
}

// Tenstorrent's compiler inlines the function, and so sees the constants that it is given.
template <typename Function, typename... Args> ALWI bool are_literal(const Args &...args) {
  auto is_literal = [](auto &arg) __attribute__((always_inline)) {
    if constexpr (std::is_arithmetic_v<std::decay_t<decltype(arg)>>) return TANTO_IS_LITERAL(arg);
    else return false;
  };
  using Callable = std::decay_t<Function>;
  return (std::is_pointer_v<Callable> || std::is_empty_v<Callable>)&&(is_literal(args) && ...);
}

template <typename Face> ALWI void on_faces(uint32_t slot, int mode, bool is_literal, Face face) {
  const struct Call {
    int mode;
    Face face;
  } call{mode, face};
  sfpu_start(slot);
  tanto_sfpu_call(
      &call, [](const void *p) { each_face(((Call *)p)->mode, ((Call *)p)->face); }, is_literal);
  sfpu_done();
}

// Step 7 stays where it is. Some operations get a step 6 that moves on by so many rows.
ALWI void init_wrapper(int16_t rows) {
  INSTRUCTION_WORD(TT_OP_SFPCONFIG(0, 15, 1));
  ckernel::addr_mod_t{}.set(ckernel::ADDR_MOD_7);
  if (rows) ckernel::addr_mod_t{.dest = {rows}}.set(ckernel::ADDR_MOD_6);
  TT_SETRWC(0, 0, 0, 0, 0, ckernel::p_setrwc::SET_ABD_F);
}
} // namespace _sim

#define TANTO_FACES(slot, ...) \
  _sim::on_faces(slot, mode, _sim::are_literal<Function>(args...), [&] { function(__VA_ARGS__); })

// Function's default is for the bare name of a template, from which only GCC can deduce it.
template <bool approximates, typename Function = void (&)(), typename... Args>
ALWI void _llk_math_eltwise_unary_sfpu_params_(Function &&function, uint32_t slot,
                                               int mode = ckernel::RC, Args &&...args) {
  TANTO_FACES(slot, args...);
}

template <bool approximates, typename Function = void (&)(uint32_t, uint32_t, uint32_t),
          typename... Args>
ALWI void _llk_math_eltwise_binary_sfpu_params_(Function &&function, uint32_t a, uint32_t b,
                                                uint32_t out, int mode = ckernel::RC,
                                                Args &&...args) {
  TANTO_FACES(0, a, b, out, args...);
}

template <bool approximates, typename Function = void (&)(uint32_t, uint32_t, uint32_t, uint32_t),
          typename... Args>
ALWI void _llk_math_eltwise_ternary_sfpu_params_(Function &&function, uint32_t a, uint32_t b,
                                                 uint32_t c, uint32_t out, int mode = ckernel::RC,
                                                 Args &&...args) {
  TANTO_FACES(0, a, b, c, out, args...);
}
#undef TANTO_FACES

#define TANTO_WRAPPER(kind, rows)                                                               \
  template <ckernel::DstSync> ALWI void _llk_math_eltwise_##kind##_sfpu_start_(uint32_t slot) { \
    _sim::sfpu_start(slot);                                                                     \
  }                                                                                             \
  ALWI void _llk_math_eltwise_##kind##_sfpu_inc_dst_face_addr_() { _sim::skip_face(); }         \
  ALWI void _llk_math_eltwise_##kind##_sfpu_done_() { _sim::sfpu_done(); }                      \
  template <SfpuType op> ALWI void _llk_math_eltwise_##kind##_sfpu_init_() {                    \
    _sim::init_wrapper(rows);                                                                   \
  }
TANTO_WRAPPER(unary, op == SfpuType::topk_local_sort ? 32 : op == SfpuType::typecast ? 2 : 0)
TANTO_WRAPPER(binary, op == SfpuType::mul_int32 || op == SfpuType::mul_uint16 ? 2 : 0)
TANTO_WRAPPER(ternary, op == SfpuType::where ? 2 : 0)
#undef TANTO_WRAPPER

#define TANTO_INITS(kind)                                                                     \
  template <SfpuType op, bool approximates> ALWI void llk_math_eltwise_##kind##_sfpu_init() { \
    _llk_math_eltwise_##kind##_sfpu_init_<op>();                                              \
  }                                                                                           \
  template <SfpuType op, bool approximates, typename Function, typename... Args>              \
  ALWI void llk_math_eltwise_##kind##_sfpu_init(Function &&function, Args &&...args) {        \
    _llk_math_eltwise_##kind##_sfpu_init_<op>();                                              \
    function(std::forward<Args>(args)...);                                                    \
  }
namespace ckernel {
TANTO_INITS(ternary)
#ifndef TANTO_CHECKOUT
TANTO_INITS(unary)
TANTO_INITS(binary)
#endif
} // namespace ckernel
#undef TANTO_INITS

#ifdef TANTO_CHECKOUT
#include <llk_sfpu/llk_math_eltwise_binary_sfpu_init.h>
#include <llk_sfpu/llk_math_eltwise_unary_sfpu_init.h>
#endif
