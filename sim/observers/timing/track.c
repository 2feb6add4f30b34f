/* A thread's timeline, at the finest grain that fits its share of memory. */
#include <stdlib.h>

#include "sim/observers/timing/profile.h"

/* Afterwards two neighbours together are longer than the grain, so half the room is free. */
static void coarsen(sim_track *track) {
  sim_period *periods = track->periods;
  track->grain = 4 * periods[track->count - 1].end / track->most;
  double start = 0, longest = periods[0].end;
  uint32_t last = 0;
  for (uint32_t i = 1; i < track->count; i++) {
    sim_period next = periods[i];
    double length = next.end - periods[last].end;
    if (next.end - start > track->grain) {
      start = periods[last].end;
      periods[++last] = next;
      longest = length;
      continue;
    }
    periods[last].end = next.end;
    periods[last].busy += next.busy;
    if (length > longest) periods[last].line = next.line;
    longest = length > longest ? length : longest;
  }
  track->count = last + 1;
}

bool sim_track_close_period(sim_track *track) {
  if (track->open.end == 0) return true;
  if (track->count == track->most) coarsen(track);
  if (track->count == track->capacity) {
    uint32_t capacity = (uint32_t)sim_min(4 * track->capacity + 32, track->most);
    sim_period *periods = realloc(track->periods, capacity * sizeof *periods);
    if (!periods) return false;
    track->periods = periods;
    track->capacity = capacity;
  }
  track->periods[track->count++] = track->open;
  return true;
}
