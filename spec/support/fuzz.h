/* A fuzzer runs a fixed number of seeded rounds, or with FUZZ_SECONDS set, for that long. */
#pragma once

#include "sim/base/workers.h"
#include "spec/support/check.h"

/* A number below `choices`, or any 32 bits if that is 0. */
static inline uint32_t draw(uint32_t choices) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return choices ? (uint32_t)(state >> 32) % choices : (uint32_t)(state >> 32);
}

/* Returns the number of rounds that it ran. */
static inline long fuzz(long rounds, void (*round)(void)) {
  const char *seconds = getenv("FUZZ_SECONDS");
  double end = sim_now() + (seconds ? strtod(seconds, NULL) : 0);
  long done = 0;
  for (; done < rounds || sim_now() < end; done++) round();
  printf("%ld rounds\n", done);
  return done;
}

/* STATUS_COUNT is the size of an array that tallies how rounds end. */
#define COUNTED_STATUS(name, ...) COUNTED_##name,
enum { TANTO_STATUS_MAP(COUNTED_STATUS) STATUS_COUNT };
