// What dataflow and compute kernels share. The host defines the chip's and the kernel's own macros
// before it includes this.
#pragma once

#define KERNEL_BUILD 1
#define ALWI inline __attribute__((always_inline))
#define FORCE_INLINE ALWI
#define tt_l1_ptr
#define tt_reg_ptr

#define NAMESPACE chlkc_math
#define MAIN math_main()
[[gnu::used]] void kernel_main() __asm__("tanto_kernel_main");
namespace NAMESPACE {
[[gnu::used]] void kernel_main() __asm__("tanto_inner_main");
[[gnu::used]] void MAIN __asm__("tanto_math_main");
} // namespace NAMESPACE

#include <tanto/metal/debug.h>

#include <tanto/metal/arguments.h>
#include <tanto/metal/buffers.h>
#include <tanto/metal/print.h>

namespace tt {
// clang-format off
enum HlkOperand : uint8_t {
  in0, in1, in2, in3, in4, in5, in6, in7,
  param0, param1, param2, param3, param4, param5, param6, param7,
  out0, out1, out2, out3, out4, out5, out6, out7,
  intermed0, intermed1, intermed2, intermed3, intermed4, intermed5, intermed6, intermed7,
};
// clang-format on
} // namespace tt

constexpr uint32_t INVALID = 0, VALID = 1;

ALWI uint8_t get_absolute_logical_x() { return _sim::get_logical_xy() & 63; }
ALWI uint8_t get_absolute_logical_y() { return _sim::get_logical_xy() >> 6; }
ALWI uint8_t get_relative_logical_x() { return get_absolute_logical_x(); }
ALWI uint8_t get_relative_logical_y() { return get_absolute_logical_y(); }

enum class ProgrammableCoreType { TENSIX, ACTIVE_ETH, IDLE_ETH, COUNT };

template <ProgrammableCoreType type = ProgrammableCoreType::TENSIX>
ALWI uint32_t get_semaphore(uint32_t id) {
  static_assert(type == ProgrammableCoreType::TENSIX, "Ethernet cores are not simulated");
  return _sim::get_semaphore(id);
}

// The simulated processors have no cache: it is enough that the compiler reads memory again.
ALWI void invalidate_l1_cache() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

template <bool enable = true> ALWI void set_l1_data_cache() {}

ALWI void zero_l1_buf(uint32_t *words, uint32_t bytes) {
  for (uint32_t i = 0; i < bytes / 4; i++) words[i] = 0;
}

constexpr uint32_t mulsi3(uint32_t a, uint32_t b) { return a * b; }
template <uint32_t divisor> constexpr uint32_t udivsi3_const_divisor(uint32_t n) {
  return n / divisor;
}
template <uint32_t divisor> constexpr uint32_t umodsi3_const_divisor(uint32_t n) {
  return n % divisor;
}

namespace ckernel {
using tt::constants::FACE_HEIGHT, tt::constants::FACE_WIDTH, tt::constants::TILE_HEIGHT,
    tt::constants::TILE_WIDTH;
constexpr uint32_t TILE_R_DIM = 32, TILE_C_DIM = 32, FACE_R_DIM = 16, FACE_C_DIM = 16;

enum ThreadId { BriscThreadId, UnpackThreadId, MathThreadId, PackThreadId };

// Each compute call has finished when it returns, so there is nothing to wait for.
ALWI void tensix_sync() {}

// `threads` are those of a compute kernel that make the call: see threads.h.
ALWI void mailbox_write(uint8_t to, uint32_t value, uint32_t threads = 0) {
  _sim::mailbox_write(threads, to, value);
}
ALWI uint32_t mailbox_read(uint8_t from, uint32_t threads = 0) {
  return _sim::mailbox_read(threads, from);
}
} // namespace ckernel
