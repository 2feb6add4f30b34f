/* One SFPU operation on one tile, as it is passed to an engine. */
#pragma once

#include "sim/engine/tile.h"
#include "sim/tables/sfpu_ops.h"

typedef struct sim_sfpu_step {
  const sim_sfpu_op *op;
  tanto_data_format format; /* in which the slot will hold the result */
  sim_source from[3];       /* slots, in the order of the op's formula; any may be the target */
  uint32_t params[3];
  uint64_t draws; /* decides the tile's random numbers */
  unsigned mode;  /* a set of SIM_SFPU_METAL and its relatives */
} sim_sfpu_step;
