/* The memory of a Lua state, counted against a caller's limit. */
#pragma once

#include "src/base/object.h"

/* It starts zeroed. */
typedef struct host_meter {
  size_t used, uncharged;
  host_charge charge;
  tanto_status refusal; /* already reported; the last since the start, or TANTO_OK */
} host_meter;

/* The bytes that will be in use once a lua_Alloc has made this change. */
size_t host_meter_after(const host_meter *meter, const void *old, size_t old_bytes, size_t bytes);
/* How much more must be charged before `used` bytes may be in use. */
size_t host_meter_shortfall(const host_meter *meter, size_t used);
/* Allocates or frees, whatever the limit, and refunds what is no longer needed. */
void *host_meter_resize(host_meter *meter, void *old, size_t bytes, size_t used);

/* A lua_Alloc for a private state that compiles for the current caller. Its `data` is the meter.
   The first 8 MiB, which any ordinary kernel fits in, are not charged. It also fails when the
   caller must stop, which is how a compilation is interrupted. */
void *host_metered_allocate(void *data, void *old, size_t old_bytes, size_t bytes);
/* Call these before and after each compilation. */
void host_meter_start(host_meter *meter);
void host_meter_stop(host_meter *meter);
/* Reports why compiling `path` ran out of memory. */
tanto_status host_meter_failure(const host_meter *meter, const char *path);
