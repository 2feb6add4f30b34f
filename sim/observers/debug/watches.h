/* Watches on L1 and DST. An event comes before its call takes effect, so a watch first
   notes that the call may matter, and looks at the memory afterwards. */
#pragma once

#include "sim/chip/fault.h"
#include "sim/observers/debug/debugger.h"

typedef struct sim_watches {
  const sim_kernel *writer; /* of the watched `place`, or NULL */
  sim_l1_place place;
  uint32_t old_word;
  bool may_land_late; /* as a transfer does under a schedule */
  struct sim_watched_dst {
    bool has_changed;
    uint16_t tainted; /* the slots that had a NaN or an infinity when last seen */
  } dsts[SIM_MAX_CORES];
} sim_watches;

/* Whether the event's effect must be looked at. */
bool sim_watches_expect(sim_watches *watches, const sim_points *points, const sim_kernel *kernel,
                        const sim_event *event);

/* After that effect, these return whether their watch was triggered, and describe it in `seen`. */
bool sim_watches_saw_write(sim_watches *watches, const sim_kernel *kernel, sim_label *seen);
bool sim_watches_saw_nan(sim_watches *watches, const sim_points *points, const sim_kernel *kernel,
                         sim_label *seen);
