/* Values in a call's words. Those of 64 bits take two, the low one first. */
#ifndef SIM_RUNTIME_WORDS_H
#define SIM_RUNTIME_WORDS_H

#include <string.h>

#include "sim/api/catalogue.h"

static inline uint64_t sim_wide_in(const uint32_t *words) {
  return (uint64_t)words[1] << 32 | words[0];
}

static inline sim_step sim_give_wide(uint32_t *words, uint64_t value) {
  words[0] = (uint32_t)value;
  words[1] = (uint32_t)(value >> 32);
  return SIM_OK;
}

static inline float sim_float_in(const uint32_t *words) {
  float value;
  memcpy(&value, words, sizeof value);
  return value;
}

static inline double sim_double_in(const uint32_t *words) {
  uint64_t bits = sim_wide_in(words);
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

#endif
