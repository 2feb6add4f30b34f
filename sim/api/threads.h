/* A card builds a Metal compute kernel three times, for its unpack, math and pack threads. This is
   what each call means to each of them, by upstream's headers. A set of threads has a bit for each
   sim_processor. */
#pragma once

#include "sim/chip/chip.h"

typedef enum sim_role {
  SIM_JOINT,   /* its threads make it together, and the others pass it by */
  SIM_OPEN,    /* it is made by whichever of its threads come to it */
  SIM_MAIL,    /* the same, unless its first word names them */
  SIM_FAILS,   /* it ends the launch */
  SIM_ANSWERS, /* it only gives a result, which is the same whenever it is made */
  SIM_COPIES,  /* these three are loads and stores */
  SIM_FILLS,
  SIM_COMPARES,
} sim_role;

typedef struct sim_share {
  sim_role role;
  uint8_t threads, more_on_blackhole;
  uint8_t readers[SIM_MAX_CALL_WORDS]; /* by parameter: the threads whose argument counts, or 0 */
  unsigned inputs; /* the parameters that name a buffer, of which math needs only the format */
} sim_share;

/* Fills sim_shares, and so must be called first. Few processes need that, so the library does not
   do it as it loads. */
void sim_find_shares(void);

extern sim_share sim_shares[SIM_MAX_PRIMITIVES];

static inline const sim_share *sim_share_of(const sim_primitive *primitive) {
  return &sim_shares[primitive->number];
}

/* The threads whose part of this call does anything. */
unsigned sim_threads_in(const sim_kernel *kernel, const sim_primitive *primitive,
                        const uint32_t *words);
