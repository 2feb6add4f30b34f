/* A thread's timeline, at the finest grain that fits its share of memory. */
#include <stdlib.h>

#include "timing/profile.h"

static double start_of_last(const sim_track *track) {
  return track->count > 1 ? track->periods[track->count - 2].end : 0;
}

/* There is room for one more. */
static void append(sim_track *track, sim_period period, double start) {
  sim_period *last = track->count > 0 ? &track->periods[track->count - 1] : NULL;
  double length = period.end - start;
  bool goes_on = last && last->line == period.line && (last->busy > 0) == (period.busy > 0);
  bool both_short = last && start - start_of_last(track) < track->grain && length < track->grain;
  if (!goes_on && !both_short) {
    track->periods[track->count++] = period;
    track->longest = length;
    return;
  }
  last->end = period.end;
  last->busy += period.busy;
  if (length > track->longest) {
    track->longest = length;
    last->line = period.line;
  }
}

/* No two neighbours are both shorter than the grain, so about half the room is then free. */
static void coarsen(sim_track *track) {
  uint32_t count = track->count;
  track->grain = 4 * track->periods[count - 1].end / track->most;
  track->count = 0;
  double start = 0;
  for (uint32_t i = 0; i < count; i++) {
    sim_period period = track->periods[i];
    append(track, period, start);
    start = period.end;
  }
}

bool sim_track_add(sim_track *track, uint32_t line, double start, double end, bool busy) {
  if (track->count == track->most) coarsen(track);
  if (track->count == track->capacity) {
    uint32_t capacity = (uint32_t)sim_min(4 * track->capacity + 32, track->most);
    sim_period *periods = realloc(track->periods, capacity * sizeof *periods);
    if (!periods) return false;
    track->periods = periods;
    track->capacity = capacity;
  }
  append(track, (sim_period){end, busy ? (float)(end - start) : 0, line}, start);
  return true;
}
