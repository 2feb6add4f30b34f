/* What the inits leave in a core's SFPU. */
#pragma once

#include "sim/chip/code.h"
#include "sim/tables/primitive.h"

/* The call that left some state behind. `primitive` is NULL if none did. */
typedef struct sim_origin {
  const sim_primitive *primitive;
  sim_site site;
} sim_origin;

typedef struct sim_sfpu_inits {
  uint64_t seen[SIM_MAX_PRIMITIVES / 64]; /* the set of inits that have run, by number */
  const sim_primitive *last, *constants;  /* the last init, and the last that loaded constants */
  sim_origin last_origin, constants_origin;
} sim_sfpu_inits;
