#include "sim/observers/check/vector_clock.h"

#include <stdlib.h>
#include <string.h>

void check_clock_drop(check_clock *clock) {
  if (clock->far && --clock->far->references == 0) free(clock->far);
  clock->far = NULL;
}

static void raise_to(uint32_t *restrict times, const uint32_t *restrict floor, uint32_t count) {
  for (size_t i = 0; i < count; i += CHECK_THREADS)
    for (size_t j = i; j < i + CHECK_THREADS; j++)
      times[j] = times[j] < floor[j] ? floor[j] : times[j];
}

static bool covers(const check_times *times, const check_times *other) {
  if (!other || times == other) return true;
  if (!times) return false;
  uint32_t behind = 0;
  for (size_t i = 0; i < times->count; i += CHECK_THREADS)
    for (size_t j = i; j < i + CHECK_THREADS; j++) behind |= times->of[j] < other->of[j];
  return !behind;
}

static bool make_own(check_clock *clock, uint32_t actors) {
  if (clock->far && clock->far->references == 1) return true;
  check_times *times = malloc(sizeof *times + actors * sizeof(uint32_t));
  if (!times) return false;
  *times = (check_times){1, actors};
  if (clock->far) memcpy(times->of, clock->far->of, actors * sizeof(uint32_t));
  else memset(times->of, 0, actors * sizeof(uint32_t));
  check_clock_drop(clock);
  clock->far = times;
  return true;
}

bool check_clock_join(check_clock *clock, const check_clock *other, uint32_t actors) {
  if (other->core == clock->core) {
    raise_to(clock->near, other->near, CHECK_THREADS);
    if (covers(other->far, clock->far)) {
      check_times *shared = check_clock_copy(other).far;
      check_clock_drop(clock);
      clock->far = shared;
      return true;
    }
    if (covers(clock->far, other->far)) return true;
  }
  if (!make_own(clock, actors)) return false;
  uint32_t *times = clock->far->of;
  if (other->far) raise_to(times, other->far->of, actors);
  raise_to(times + (size_t)other->core * CHECK_THREADS, other->near, CHECK_THREADS);
  raise_to(clock->near, times + (size_t)clock->core * CHECK_THREADS, CHECK_THREADS);
  return true;
}
