/* Values in a call's words. Those of 64 bits take two, the low one first. */
#pragma once

#include <string.h>

#include "sim/chip/fault.h"

static inline uint64_t sim_wide_in(const uint32_t *words) {
  return (uint64_t)words[1] << 32 | words[0];
}

static inline sim_step sim_give_wide(uint32_t *words, uint64_t value) {
  words[0] = (uint32_t)value;
  words[1] = (uint32_t)(value >> 32);
  return SIM_OK;
}

static inline double sim_double_in(const uint32_t *words) {
  uint64_t bits = sim_wide_in(words);
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline void sim_add_arithmetic(sim_add_row *add, const sim_primitive *rows, size_t count) {
  for (size_t i = 0; i < count; i++) {
    sim_primitive row = rows[i];
    row.is_pure = true;
    add(SIM_FOR_COMPILERS, row);
  }
}
