/* Junk is the bytes that a Metal kernel moves from or to a place where it should not. Such a move
   is a spill. Junk harms nothing until it is used, so under the `basic` check a spill is a warning,
   and the launch is observed from then on. A use of the junk is an error, at the line of the
   spill. */
#pragma once

#include "sim/chip/chip.h"

typedef struct sim_spill {
  enum sim_spill_kind {
    SIM_NO_SPILL,      /* the mistake is reported at once */
    SIM_FROM_NOWHERE,  /* a read fills the span from memory that holds no data */
    SIM_WRITTEN_PAST,  /* a read or a pack overruns buffer `cb` into the span */
    SIM_UNPACKED_PAST, /* an unpack overruns buffer `cb` into the span */
  } kind;
  sim_span span; /* of the kernel's own L1 */
  uint32_t cb;
} sim_spill;

/* Reports a finding, or only a warning if the spill can be tracked and has harmed nothing yet. Call
   before sending the step's event. */
__attribute__((cold)) sim_step sim_report_spill(sim_kernel *kernel, sim_spill spill,
                                                tanto_status code, const char *format, ...)
    SIM_PRINTF(4, 5);

/* Junk stays until the next launch. These two are for the host's transfers with unowned memory. */
tanto_status sim_junk_host_reads(const sim_chip *chip, bool in_dram, sim_page place, uint32_t bytes,
                                 sim_error *error);
void sim_junk_host_writes(sim_chip *chip, bool in_dram, sim_page place, uint32_t bytes);
void sim_junk_clear(sim_chip *chip);
