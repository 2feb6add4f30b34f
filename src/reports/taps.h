/* The observer that keeps each page that is pushed to some pipes. */
#pragma once

#include "sim/chip/chip.h"
#include "src/base/object.h"

/* Pages of one pipe on one core, in order. */
typedef struct host_tapped {
  struct host_tapped *next;
  uint32_t core, index;
  char *pages;
  size_t bytes, capacity;
  host_charge charge;
} host_tapped;

typedef struct host_taps {
  host_caller *payer;               /* a reference */
  uint64_t limit;                   /* in bytes, for all launches together */
  _Atomic uint64_t used;            /* of those */
  uint64_t chosen[SIM_MAX_CORES];   /* sets of buffers */
  host_tapped *kept[SIM_MAX_CORES]; /* a list for each core */
} host_taps;

sim_observer host_taps_observer(host_taps *taps);
/* Removes and returns the pages of one pipe, which the caller frees. `pages` is NULL if none are
   left. No kernel may be running. */
host_tapped host_taps_take(host_taps *taps);
void host_taps_destroy(host_taps *taps);
