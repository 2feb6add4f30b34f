/* Vector clocks. An actor is one thread of one core; a math kernel is two, as its unpacker and its
   packer run apart on the chip. Most hand-overs stay within a core, so a clock keeps that core's
   times to itself and shares the rest. */
#pragma once

#include "sim/tables/arch.h"

/* The first three are the kernel kinds. */
enum { CHECK_UNPACKER = TANTO_MATH, CHECK_PACKER, CHECK_THREADS };

typedef struct check_times {
  uint32_t references, count;
  uint32_t of[];
} check_times;

typedef struct check_clock {
  uint32_t core;
  uint32_t near[CHECK_THREADS];
  check_times *far; /* by actor, or NULL while all are 0 */
} check_clock;

/* How far the clock's owner knows an actor to have come. */
static inline uint32_t check_known(const check_clock *clock, uint32_t actor) {
  if (actor / CHECK_THREADS == clock->core) return clock->near[actor % CHECK_THREADS];
  return clock->far ? clock->far->of[actor] : 0;
}

static inline check_clock check_clock_copy(const check_clock *clock) {
  if (clock->far) clock->far->references++;
  return *clock;
}

void check_clock_drop(check_clock *clock);
/* Teaches `clock` all that `other` knows. Returns false if memory ran out. */
bool check_clock_join(check_clock *clock, const check_clock *other, uint32_t actors);
