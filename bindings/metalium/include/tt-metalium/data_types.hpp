// Options of a data-movement kernel.
#pragma once

#include <umd/device/types/arch.hpp>

namespace tt::tt_metal {

enum class DataMovementProcessor {
  RISCV_0,
  RISCV_1,
  RISCV_2,
  RISCV_3,
  RISCV_4,
  RISCV_5,
  RISCV_6,
  RISCV_7
};

enum NOC : uint8_t { NOC_0, NOC_1, RISCV_0_default = NOC_0, RISCV_1_default = NOC_1 };
enum NOC_MODE : uint8_t { DM_DEDICATED_NOC, DM_DYNAMIC_NOC };
enum Eth : uint8_t { SENDER, RECEIVER, IDLE };

namespace detail {

// Every architecture has the same preferences.
inline NOC preferred_noc_for_dram_read(ARCH) { return NOC_0; }
inline NOC preferred_noc_for_dram_write(ARCH) { return NOC_1; }

} // namespace detail
} // namespace tt::tt_metal
