/* What all host objects share: counted references, and the calling thread's error. */
#pragma once

#include <stdatomic.h>

#include "src/base/caller.h"

/* The first member of every class. A part of a program or device has no reference count of its own,
   and uses its owner's. */
typedef struct host_object {
  atomic_size_t references;
  struct host_object *owner; /* itself, unless it is a part */
  tanto_device *device;
  void (*destroy)(void *object);
  struct host_object *next_part;
  host_charge charge; /* refunded with the object */
} host_object;

/* A zeroed object with one reference, which keeps `device` alive. NULL, reported, on failure.
   `destroy` frees what the object holds, and may be NULL. */
void *host_new(size_t bytes, tanto_device *device, void (*destroy)(void *));
void *host_retain(void *object);
void host_release(void *object);

sim_error *host_error(void);
/* The result points into `error`. */
tanto_error host_error_view(const sim_error *error);
tanto_status host_fail(tanto_status code, const char *format, ...) SIM_PRINTF(2, 3);
/* calloc, reporting its failure. */
void *host_allocate(size_t count, size_t bytes);

#define HOST_TRY(call)                     \
  do {                                     \
    tanto_status tried_ = (call);          \
    if (tried_ != TANTO_OK) return tried_; \
  } while (0)

#define HOST_NEED(pointer)                                                   \
  do {                                                                       \
    if (!(pointer)) {                                                        \
      host_fail(TANTO_BAD_ARGUMENT, "%s: '%s' is NULL", __func__, #pointer); \
      return TANTO_BAD_ARGUMENT;                                             \
    }                                                                        \
  } while (0)

/* A field from a later release would otherwise be ignored. */
#define HOST_KNOWN(options, what) \
  HOST_TRY(host_check_reserved((options)->reserved, SIM_COUNT((options)->reserved), what))
tanto_status host_check_reserved(const uint64_t *words, size_t count, const char *what);

/* Fails unless `value` is an index into the list of names. */
tanto_status host_check_enum(const char *what, const char *const *names, unsigned value);
