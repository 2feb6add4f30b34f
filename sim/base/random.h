/* SplitMix64, for seeded schedules, the SFPU's random numbers, and the keys of trees and tables. */
#pragma once

#include <stdint.h>

#define SIM_RANDOM_STEP UINT64_C(0x9E3779B97F4A7C15)

static inline uint64_t sim_random(uint64_t *state) {
  uint64_t z = *state += SIM_RANDOM_STEP;
  z = (z ^ z >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
  z = (z ^ z >> 27) * UINT64_C(0x94D049BB133111EB);
  return z ^ z >> 31;
}

/* The number that would come at this position of the sequence from 0. */
static inline uint64_t sim_random_at(uint64_t position) {
  return sim_random(&(uint64_t){position * SIM_RANDOM_STEP});
}

static inline uint32_t sim_random_below(uint64_t *state, uint32_t bound) {
  return (uint32_t)((sim_random(state) >> 32) * bound >> 32);
}
