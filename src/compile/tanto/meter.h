/* The memory of a private Lua state that compiles for a caller. Beyond what any ordinary kernel
   needs, it counts against the caller's limit. A refusal is also how Ctrl-C stops the state. */
#pragma once

#include "src/base/object.h"

/* It starts zeroed. */
typedef struct host_meter {
  size_t used, covered;
  host_charge charge;
  tanto_status refusal; /* already reported; the last since the start, or TANTO_OK */
} host_meter;

/* A lua_Alloc, whose `data` is the meter. */
void *host_metered_allocate(void *data, void *old, size_t old_bytes, size_t bytes);
/* Around each piece of work. */
void host_meter_start(host_meter *meter);
void host_meter_stop(host_meter *meter);
/* Reports why compiling `path` ran out of memory. */
tanto_status host_meter_failure(const host_meter *meter, const char *path);
