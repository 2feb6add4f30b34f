// What a checkout's SFPU calls expect of the rest of the LLK, and then the LLK's SFPU functions.
// src/compile/metal/checkout.c has the folders that they come from.
#pragma once

#ifdef TANTO_CHECKOUT
#include <tanto/sfpi/all.h>

// See src/compile/metal/patches.c. In a template, __func__ has no size until it is instantiated.
#define TANTO_REFUSED(never, ...) static_assert(sizeof __func__ == 0, __VA_ARGS__)

namespace ckernel {
enum class ActivationType { Celu, Elu, Gelu, Hardtanh, Hardsigmoid };
// clang-format off
enum class BinaryOp : uint8_t {
  ADD, SUB, MUL, DIV, RSUB, POW, XLOGY, RSHFT, LSHFT, LOGICAL_RSHFT, ADD_TOP_ROW,
};
// clang-format on

constexpr bool is_valid_instruction_mode(InstrModLoadStore mode) {
  return mode == INT32 || mode == INT32_2S_COMP || mode == LO16;
}

template <DataFormat format> constexpr InstrModLoadStore GetSfpLoadStoreInstrMod() {
  using F = DataFormat;
  return format == F::Float32 || format == F::Tf32   ? FP32
         : format == F::Int32 || format == F::UInt32 ? INT32
         : format == F::Int8 || format == F::UInt8   ? INT8
         : format == F::Float16_b                    ? FP16B
         : format == F::Float16                      ? FP16A
         : format == F::UInt16                       ? LO16
                                                     : DEFAULT;
}
} // namespace ckernel

#include <third_party/tt_llk/tt_llk_wormhole_b0/common/inc/ckernel_sfpu.h>
#endif
