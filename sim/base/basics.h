/* Small arithmetic that every part needs. */
#pragma once

#include <string.h>

#include "tanto_types.h"

#define SIM_INLINE static inline __attribute__((always_inline))
/* Before the constructors of a host that links us statically, which may already call us. */
#define SIM_AT_LOAD __attribute__((constructor(101)))
#define SIM_COUNT(array) (sizeof(array) / sizeof *(array))

/* The numbers of the bits that are set in a word, from the lowest. */
#define SIM_EACH_BIT(name, set)                                                                \
  for (uint32_t left_ = (set), name; left_ && ((name) = (uint32_t)__builtin_ctz(left_), true); \
       left_ &= left_ - 1)

static inline uint64_t sim_divide_up(uint64_t value, uint64_t unit) {
  return (value + unit - 1) / unit;
}

static inline uint64_t sim_round_up(uint64_t value, uint64_t unit) {
  return sim_divide_up(value, unit) * unit;
}

static inline uint64_t sim_min(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t sim_max(uint64_t a, uint64_t b) { return a > b ? a : b; }

static inline float sim_float_of(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline uint32_t sim_bits_of(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}
