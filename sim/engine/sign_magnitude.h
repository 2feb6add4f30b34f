/* Integers in sign and magnitude, the form in which the SFPU compares and converts them. Its
   converting load and store each turn two's complement into that form, or back. */
#pragma once

#include <stdint.h>

#define SIM_SIGN_BIT 0x80000000U

/* How a call loads and stores its integers. It is the last parameter of an integer call's step. */
typedef enum sim_integer_access {
  SIM_AS_WORDS,
  SIM_AS_UINT16,
  SIM_AS_SIGN_MAGNITUDE,
} sim_integer_access;

/* INT32_MIN has no magnitude, and becomes 0. */
static inline uint32_t sim_converting_load(uint32_t word) {
  return word > INT32_MAX ? -(word & INT32_MAX) : word;
}

static inline uint32_t sim_converting_store(uint32_t word) {
  return word > INT32_MAX ? -word | SIM_SIGN_BIT : word;
}

/* The FPU and L1 add in this form, and saturate. */
static inline uint32_t sim_sign_magnitude_add(uint32_t word, int32_t term) {
  int64_t sum = (int64_t)(int32_t)sim_converting_load(word) + term, size = sum < 0 ? -sum : sum;
  return (uint32_t)(size < INT32_MAX ? size : INT32_MAX) | (sum < 0 ? SIM_SIGN_BIT : 0);
}

/* A word's rank in the SFPU's order: -0 is below 0, and a NaN lies beyond its sign's infinity. */
static inline int32_t sim_sign_magnitude_rank(uint32_t word) {
  return (int32_t)(word > INT32_MAX ? word ^ INT32_MAX : word);
}

static inline uint32_t sim_integer_load(uint32_t word, sim_integer_access access) {
  if (access == SIM_AS_SIGN_MAGNITUDE) return sim_converting_load(word);
  return access == SIM_AS_UINT16 ? (uint16_t)word : word;
}

static inline uint32_t sim_integer_store(uint32_t word, sim_integer_access access) {
  if (access == SIM_AS_SIGN_MAGNITUDE) return sim_converting_store(word);
  return access == SIM_AS_UINT16 ? (uint16_t)word : word;
}
