/* The chip as a failed launch left it. What dies with the launch is noted at once. Memory stays on
   the chip until the next launch, and is copied only if somebody asks. */
#ifndef HOST_POSTMORTEM_H
#define HOST_POSTMORTEM_H

#include "caller.h"
#include "device.h"

enum { HOST_NOTE_NUMBERS = 6, HOST_DST_SLOTS = 16 };

typedef struct host_postmortem {
  /* Each is its topic and a text, both ended by a NUL, then HOST_NOTE_NUMBERS int64_t. What they
     mean is in postmortem.c. */
  char *notes;
  size_t bytes;
  uint8_t dst_slots[SIM_MAX_CORES];
} host_postmortem;

/* NULL without memory. */
host_postmortem *host_postmortem_take(const sim_chip *chip, tanto_status status);
void host_postmortem_free(host_postmortem *postmortem);

/* A copy that outlives later launches. It starts zeroed. */
typedef struct host_remains {
  const sim_arch *arch; /* NULL until it is filled */
  host_postmortem postmortem;
  uint8_t *memory; /* for each core its L1, then its DST slots */
  uint8_t dst_formats[SIM_MAX_CORES][HOST_DST_SLOTS];
  size_t copied_bytes; /* of `memory`: the rest was never touched */
  host_charge charge;
} host_remains;

/* Sets `absent` to the reason if there is nothing to copy. Destroy the remains in any case. */
tanto_status host_remains_copy(host_remains *remains, tanto_device *device, const char **absent);
void host_remains_destroy(host_remains *remains);
uint8_t *host_remains_l1(const host_remains *remains, uint32_t core);
uint8_t *host_remains_slot(const host_remains *remains, uint32_t core, uint32_t slot);

#endif
