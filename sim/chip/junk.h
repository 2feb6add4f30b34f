/* Junk: the bytes that a Metal kernel moves from or to where it should not. They harm nothing until
   they are used, so under `basic` the step is a warning, and the launch is watched from then on. A
   use makes it an error, at the line of that step. */
#pragma once

#include "sim/chip/chip.h"

typedef struct sim_spill {
  enum sim_spill_kind {
    SIM_NO_SPILL,      /* one that nothing excuses */
    SIM_FROM_NOWHERE,  /* a read fills the span from where the program has no data */
    SIM_WRITTEN_PAST,  /* a read or a pack goes on into it from the end of buffer `cb` */
    SIM_UNPACKED_PAST, /* an unpack does */
  } kind;
  sim_span span; /* of the kernel's own L1 */
  uint32_t cb;
} sim_spill;

/* A finding, unless the spill can be followed and has harmed nothing yet. Before the step's event.
 */
__attribute__((cold)) sim_step sim_report_spill(sim_kernel *kernel, sim_spill spill,
                                                tanto_status code, const char *format, ...)
    SIM_PRINTF(4, 5);

/* Junk stays until the next launch. These are for the host's transfers with memory that nothing
 * owns. */
tanto_status sim_junk_host_reads(const sim_chip *chip, bool in_dram, sim_page place, uint32_t bytes,
                                 sim_error *error);
void sim_junk_host_writes(sim_chip *chip, bool in_dram, sim_page place, uint32_t bytes);
void sim_junk_clear(sim_chip *chip);
