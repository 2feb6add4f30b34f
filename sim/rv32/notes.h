/* The notes that the interpreter takes for the translator, one byte for each instruction. A note
   affects only speed: where it turns out wrong, the interpreter takes over and adds to it. */
#pragma once

#include "sim/rv32/image.h"

/* A window is a range of memory that an access may stay within. The quickest to check come first.
   The sizes of the first two are powers of two. */
typedef enum rv32_window { RV32_LOW_L1, RV32_STACK, RV32_L1, RV32_RAM, RV32_WINDOWS } rv32_window;
#define RV32_LOW_L1_BYTES 0x100000U

enum {
  /* The lowest bits are the set of windows that it has been outside of. */
  RV32_HAS_RUN = 1 << RV32_WINDOWS,
  RV32_IS_ENTRY = 2 << RV32_WINDOWS,   /* an indirect jump or a resume has entered here */
  RV32_IS_DOUBTED = 4 << RV32_WINDOWS, /* an array of its loop has failed its check */
};

static inline bool rv32_is_in_l1(rv32_window window) {
  return window == RV32_LOW_L1 || window == RV32_L1;
}

static inline uint8_t rv32_windows_without(const rv32_hart *hart, uint32_t address) {
  uint32_t in_l1 = address - SIM_ZEROS_BASE, in_ram = address - SIM_RAM_BASE;
  return (uint8_t)((in_l1 >= RV32_LOW_L1_BYTES) << RV32_LOW_L1 |
                   (in_ram >= hart->stack_bytes) << RV32_STACK |
                   (address >= SIM_RAM_BASE) << RV32_L1 | (address < SIM_RAM_BASE) << RV32_RAM);
}

/* The first window that an access has always stayed within, or else RV32_WINDOWS. */
static inline rv32_window rv32_window_of(uint8_t notes) {
  return (rv32_window)__builtin_ctz(~notes | 1U << RV32_WINDOWS);
}
