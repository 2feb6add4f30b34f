/* Bits that a kernel has from nowhere: from an argument that the host did not give, or, as the
   checker tells it, from memory that nothing wrote. Machine code follows them until they matter. */
#pragma once

#include "sim/chip/code.h"

/* A load from here stands for one of a missing argument. */
#define SIM_NO_ARGUMENT 0xFFCFFFFCU

typedef struct sim_undefined {
  uint32_t carried; /* of the value that a load event found, or that a store event takes */
  bool from_memory; /* the kernel has loaded some */
  uint8_t *ram;     /* those of each byte of the processor's own RAM; NULL until it has any */
  struct sim_missing {
    bool any, is_common;
    int32_t first, last;
    uint32_t given;
    sim_site site; /* of the first */
  } missing;
} sim_undefined;

/* The kernel asks for an argument past those that it was given. */
void sim_note_missing_argument(sim_kernel *kernel, int32_t index, uint32_t given, bool is_common);

/* Undefined bits decide something. */
sim_step sim_use_undefined(sim_kernel *kernel, const char *what);
/* They go to L1, where only the checker can follow them. */
sim_step sim_store_undefined(sim_kernel *kernel);

/* Of bytes within the processor's RAM. NULL if it has never had any, or for an address in L1. */
uint8_t *sim_undefined_in_ram(const sim_kernel *kernel, uint32_t address);
/* Makes sure that the above is not NULL for RAM. */
sim_step sim_follow_ram(sim_kernel *kernel);
