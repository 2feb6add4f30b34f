/* The 64-bit operations that RV32IM lacks, under the names that libgcc gives them. */
#include "sim/api/runtime/words.h"

enum { SIGNED = 1, REMAINDER = 2 };
enum { LEFT, RIGHT, RIGHT_SIGNED };
/* The division's cycles are found as in float.c. Compilers inline the other operations. */
enum { DIVISION_CYCLES = 177, SHORT_CYCLES = 10 };

/* Like the 32-bit instructions, it never traps. With a divisor of zero, the quotient is all ones
   and the remainder is the dividend. */
static sim_step divide(sim_kernel *kernel, uint32_t *words) {
  uint32_t variant = kernel->primitive->variant;
  uint64_t a = sim_wide_in(words), b = sim_wide_in(words + 2), quotient;
  if (b == 0) quotient = UINT64_MAX;
  else if (!(variant & SIGNED)) quotient = a / b;
  else quotient = b == UINT64_MAX ? 0 - a : (uint64_t)((int64_t)a / (int64_t)b);
  return sim_give_wide(words, variant & REMAINDER ? a - quotient * b : quotient);
}

static sim_step multiply(sim_kernel *kernel, uint32_t *words) {
  (void)kernel;
  return sim_give_wide(words, sim_wide_in(words) * sim_wide_in(words + 2));
}

static sim_step shift(sim_kernel *kernel, uint32_t *words) {
  uint64_t a = sim_wide_in(words);
  uint32_t count = words[2] % 64;
  switch (kernel->primitive->variant) {
  case LEFT: return sim_give_wide(words, a << count);
  case RIGHT: return sim_give_wide(words, a >> count);
  default: return sim_give_wide(words, (uint64_t)((int64_t)a >> count));
  }
}

static const sim_primitive rows[] = {
    {"__muldi3", "int64 a, int64 b -> int64", SIM_IN_ANY, multiply, "Multiplies.",
     .cycles = SHORT_CYCLES},
    {"__divdi3", "int64 a, int64 b -> int64", SIM_IN_ANY, divide, "Divides.", SIGNED,
     .cycles = DIVISION_CYCLES},
    {"__udivdi3", "uint64 a, uint64 b -> uint64", SIM_IN_ANY, divide, "Divides.", 0,
     .cycles = DIVISION_CYCLES},
    {"__moddi3", "int64 a, int64 b -> int64", SIM_IN_ANY, divide, "Gives the remainder.",
     SIGNED + REMAINDER, .cycles = DIVISION_CYCLES},
    {"__umoddi3", "uint64 a, uint64 b -> uint64", SIM_IN_ANY, divide, "Gives the remainder.",
     REMAINDER, .cycles = DIVISION_CYCLES},
    {"__ashldi3", "int64 a, uint32 count -> int64", SIM_IN_ANY, shift, "Shifts left.", LEFT,
     .cycles = SHORT_CYCLES},
    {"__lshrdi3", "uint64 a, uint32 count -> uint64", SIM_IN_ANY, shift, "Shifts right.", RIGHT,
     .cycles = SHORT_CYCLES},
    {"__ashrdi3", "int64 a, uint32 count -> int64", SIM_IN_ANY, shift, "Shifts right.",
     RIGHT_SIGNED, .cycles = SHORT_CYCLES},
};
SIM_GROUP(runtime_wide) { sim_add_arithmetic(add, rows, SIM_COUNT(rows)); }
