/* The memory of a Lua state, counted against a caller's limit. */
#pragma once

#include "src/base/object.h"

/* It starts zeroed. */
typedef struct host_meter {
  size_t used, uncharged;
  host_charge charge;
  tanto_status refusal; /* already reported; the last since the start, or TANTO_OK */
} host_meter;

/* What is in use once a lua_Alloc has done this. */
size_t host_meter_after(const host_meter *meter, const void *old, size_t old_bytes, size_t bytes);
/* How much more must be charged before that much may be in use. */
size_t host_meter_shortfall(const host_meter *meter, size_t used);
/* Allocates or frees, whatever the limit, and refunds what is no longer needed. */
void *host_meter_resize(host_meter *meter, void *old, size_t bytes, size_t used);

/* A lua_Alloc for a private state that compiles for the current caller. Its `data` is the meter.
   What any ordinary kernel needs is not charged. A refusal is also how the state is interrupted. */
void *host_metered_allocate(void *data, void *old, size_t old_bytes, size_t bytes);
/* Around each piece of its work. */
void host_meter_start(host_meter *meter);
void host_meter_stop(host_meter *meter);
/* Reports why compiling `path` ran out of memory. */
tanto_status host_meter_failure(const host_meter *meter, const char *path);
