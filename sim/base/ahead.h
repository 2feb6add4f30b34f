/* The memory that this thread will probably copy next. A burst of prefetches stalls as the copy
   would, so long loops over a tile each fetch a little, in the shadow of their arithmetic. */
#pragma once

#include "sim/base/basics.h"

enum { SIM_AHEAD_BYTES = 2048 }; /* a cache line for each row of a tile */

/* Notes that the thread has copied `bytes` of a block, up to `offset`. The guess is that it will
   next copy as many bytes as it has copied since the loops last caught up. Returns false if the
   loops are far behind, as in a kernel that only copies. */
bool sim_ahead_note(const uint8_t *block, size_t size, size_t offset, size_t bytes);
/* The next SIM_AHEAD_BYTES to fetch, or else `idle`. They may have been freed: only prefetch
   them. */
const uint8_t *sim_ahead_take(const void *idle);
