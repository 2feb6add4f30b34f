// How loads and stores of DST step their address.
#pragma once

#include <tanto/sfpi/instructions.h>

constexpr uint32_t DEST_TARGET_REG_CFG_MATH_Offset_ADDR32 = _sim::OFFSET_REGISTER;

namespace ckernel {
// clang-format off
enum : uint8_t { ADDR_MOD_0, ADDR_MOD_1, ADDR_MOD_2, ADDR_MOD_3, ADDR_MOD_4, ADDR_MOD_5, ADDR_MOD_6, ADDR_MOD_7 };
enum InstrModLoadStore {
  DEFAULT, FP16A, FP16B, FP32, INT32, INT8, LO16, HI16, INT32_2S_COMP = 12, INT8_2S_COMP, LO16_ONLY, HI16_ONLY,
};
// clang-format on

// Addresses here count from the start of the open section.
ALWI uint32_t get_dest_buffer_base() { return 0; }

// Only `dest` and `bias` concern the SFPU.
struct addr_mod_t {
  struct Step {
    int16_t incr = 0;
    uint8_t clr = 0, cr = 0, c_to_cr = 0;
  };
  Step srca{}, srcb{}, dest{}, fidelity{}, bias{};

  ALWI void set(uint8_t index) const {
    TT_SETC16(_sim::STEP_REGISTERS + index, (dest.incr & 0x3FF) | dest.cr % 2 << 10 |
                                                dest.clr % 2 << 11 | dest.c_to_cr % 2 << 12);
    TT_SETC16(_sim::BIAS_REGISTERS + index, (bias.incr & 15) | bias.clr % 2 << 4);
  }
};
} // namespace ckernel
