// A checkout's own names for registers, modes and operations, which all three threads see.
#pragma once

// The C library's is another type of the same size, which templates would tell apart.
#define uint uint32_t
constexpr uint32_t THCON_CFGREG_BASE_ADDR32 = 52;
// The chip's C library lacks this, and ttnn's attention has a variable of that name.
#undef M_LN2

#include <hw/ckernels/wormhole_b0/metal/llk_api/llk_sfpu_types.h>
#include <third_party/tt_llk/tt_llk_wormhole_b0/common/inc/ckernel_instr_params.h>
