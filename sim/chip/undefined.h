/* Bits that a kernel has from nowhere: from an argument that the host did not give, or, as the
   checker tells it, from memory that nothing wrote. Machine code follows them until they matter. */
#pragma once

#include "sim/chip/code.h"
#include "sim/tables/arch.h"

/* A load from here stands for one of a missing argument. */
#define SIM_NO_ARGUMENT 0xFFCFFFFCU

typedef struct sim_cause {
  enum { SIM_FROM_MEMORY, SIM_FROM_ARGUMENT, SIM_FROM_COMMON_ARGUMENT } kind;
  int32_t index;
  sim_site site;
} sim_cause;

/* Of the processor's own RAM. */
typedef struct sim_undefined_ram {
  uint8_t bits[SIM_RAM_BYTES];
  sim_cause causes[SIM_RAM_BYTES / sizeof(uint32_t)];
} sim_undefined_ram;

typedef struct sim_undefined {
  uint32_t carried;       /* of the value that a load event found, or that a store event takes */
  sim_cause asked;        /* the last missing argument */
  sim_undefined_ram *ram; /* NULL until it has any */
} sim_undefined;

/* The kernel asks for an argument past those that it was given. */
void sim_note_missing_argument(sim_kernel *kernel, int32_t index, bool is_common);

/* Undefined bits decide something. */
sim_step sim_use_undefined(sim_kernel *kernel, sim_cause cause, const char *what);
/* They go to L1, where the checker follows only those that came from memory. */
sim_step sim_store_undefined(sim_kernel *kernel, sim_cause cause);

/* Of bytes within the processor's RAM. NULL if it has never had any, or for an address in L1. */
uint8_t *sim_undefined_in_ram(const sim_kernel *kernel, uint32_t address);
/* Of the word that holds such a byte. */
sim_cause *sim_cause_in_ram(const sim_kernel *kernel, uint32_t address);
/* Makes sure that the above are not NULL for RAM. */
sim_step sim_follow_ram(sim_kernel *kernel);
