/* The memory that this thread will probably copy next. A burst of prefetches stalls as the copy
   would, so long loops over a tile each fetch a little, in the shadow of their arithmetic. */
#pragma once

#include "sim/base/basics.h"

enum { SIM_AHEAD_BYTES = 2048 }; /* a cache line for each row of a tile */

/* The thread has copied so many bytes of a block, up to `offset`. It may go on for as many as it
   has copied since the loops last caught up. Returns false if they are far behind, as where a
   kernel only copies. */
bool sim_ahead_note(const uint8_t *block, size_t size, size_t offset, size_t bytes);
/* The next SIM_AHEAD_BYTES to fetch, or else `idle`. They may be gone, so are only to prefetch. */
const uint8_t *sim_ahead_take(const void *idle);
