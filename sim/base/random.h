/* SplitMix64: the choices of a seeded schedule, and the spread of keys in trees and tables. */
#ifndef SIM_RANDOM_H
#define SIM_RANDOM_H

#include <stdint.h>

static inline uint32_t sim_random_below(uint64_t *state, uint32_t bound) {
  uint64_t z = *state += UINT64_C(0x9E3779B97F4A7C15);
  z = (z ^ z >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
  z = (z ^ z >> 27) * UINT64_C(0x94D049BB133111EB);
  return (uint32_t)(((z ^ z >> 31) >> 32) * bound >> 32);
}

#endif
