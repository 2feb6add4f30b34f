/* Where a program's locals and pipes lie. Each has one address on all of its cores. Locals go from
   the bottom of L1 as they are made. Pipes go above them, anew for each launch, since set_local
   may come at any time. The caller has the program's lock. */
#pragma once

#include "src/objects/program.h"

/* Sets the buffer's address, and takes its space. */
tanto_status host_place_local(tanto_program *program, sim_buffer *buffer);

typedef struct host_l1_use {
  uint64_t bytes[SIM_MAX_CORES];
  uint32_t top; /* the end of all that the program takes */
} host_l1_use;

/* Fills one config for each pipe, unless `cbs` is NULL. */
tanto_status host_place_pipes(const tanto_program *program, sim_cb_config *cbs, host_l1_use *use);
