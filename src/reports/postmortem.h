/* The chip as a failed launch left it, for the caller that made the launch. The state that ends
   with the launch is noted at once. Memory stays on the chip, and is copied only if its owner asks
   for it or another caller's launch would overwrite it. The device's queue_lock guards all this. */
#pragma once

#include "src/base/caller.h"
#include "src/objects/device.h"

enum { HOST_NOTE_NUMBERS = 8, HOST_DST_SLOTS = 16 };

/* What is noted: these cores, after a failure or else at a debugger's stop. */
typedef struct host_moment {
  tanto_status status;
  uint32_t first_core, core_count;
} host_moment;

typedef struct host_postmortem {
  host_object object;
  const sim_arch *arch;
  uint32_t first_core, core_count;
  /* Each is its topic and a text, both ended by a NUL, then HOST_NOTE_NUMBERS int64_t. What they
     mean is in postmortem.c. */
  char *notes;
  size_t bytes;
  uint8_t dst_slots[SIM_MAX_CORES];

  host_caller *owner;
  struct host_postmortem *next; /* of the device's */

  uint8_t *memory; /* NULL until it is copied: for each core its L1, then its DST slots */
  uint8_t dst_formats[SIM_MAX_CORES][HOST_DST_SLOTS];
  size_t copied_bytes; /* of `memory`: the rest was never touched */
  bool is_lost;        /* it was overwritten, since there was no memory for a copy */
} host_postmortem;

/* NULL without memory. */
host_postmortem *host_postmortem_take(const sim_chip *chip, host_moment moment);
/* Once its memory is copied, these never change. */
uint8_t *host_postmortem_l1(const host_postmortem *postmortem, uint32_t core);
uint8_t *host_postmortem_slot(const host_postmortem *postmortem, uint32_t core, uint32_t slot);
/* `chip` is the one that the notes were taken from. The copy counts against the owner's limit. */
tanto_status host_postmortem_copy_memory(host_postmortem *postmortem, const sim_chip *chip);
