#include "sim/base/ahead.h"

enum { MOST_BYTES = 64 << 10 };

/* Of the last two blocks, the later first. */
static _Thread_local struct trail {
  const uint8_t *block, *next;
  size_t bytes;
} trails[2];

bool sim_ahead_note(const uint8_t *block, size_t size, size_t offset, size_t bytes) {
  struct trail *own = &trails[trails[0].block != block];
  if (own->block == block) bytes += own->bytes;
  *own = trails[0];
  trails[0] =
      (struct trail){block, block + offset, sim_min(bytes, sim_min(size - offset, MOST_BYTES))};
  return bytes < MOST_BYTES;
}

const uint8_t *sim_ahead_take(const void *idle) {
  struct trail *longer = &trails[trails[1].bytes > trails[0].bytes];
  if (longer->bytes < SIM_AHEAD_BYTES) return idle;
  longer->bytes -= SIM_AHEAD_BYTES;
  longer->next += SIM_AHEAD_BYTES;
  return longer->next - SIM_AHEAD_BYTES;
}
