// What a kernel can see of the engines through the debug registers.
#pragma once

namespace ckernel {
// The three threads are one here, so none runs on while another looks.
ALWI void dbg_halt() {}
ALWI void dbg_unhalt() {}

ALWI void dbg_read_dest_acc_row(int row, uint32_t *words) {
  MATH(for (uint32_t i = 0; i < 8; i++) words[i] = _sim::read_dst_word(row, i));
}

// No source says what sets each of these flags. Since they cannot be read, there is none to clear.
ALWI uint32_t get_compute_special_value_flags() {
  _sim::fail("the flags for special values are not simulated, since their bits are undocumented");
  return 0;
}
ALWI void clear_compute_special_value_flags() {}
ALWI void store_compute_special_value_flags_to_l1(uint32_t address) {
  *reinterpret_cast<volatile uint32_t *>(address) = get_compute_special_value_flags();
}
// Upstream masks the FPU's three bits before it shifts them down, which leaves none.
ALWI uint32_t get_compute_special_value_flags_fpu(uint32_t) { return 0; }
ALWI uint32_t get_compute_special_value_flags_sfpu(uint32_t flags) { return flags & 0xF; }
} // namespace ckernel
