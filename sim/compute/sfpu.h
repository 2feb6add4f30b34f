/* The SFPU's operations on DST slots, and their inits. The running primitive's row names both. */
#pragma once

#include "sim/compute/inits.h"

/* `seed` counts for an init that takes one. */
void sim_init_sfpu(sim_kernel *kernel, const sim_primitive *init, uint32_t seed);
sim_step sim_sfpu_expect_init(sim_kernel *kernel);

typedef struct sim_sfpu_call {
  uint32_t to;
  uint32_t count, from[3]; /* the slots that it reads */
  uint32_t params[2];
  const sim_sfpu_op *op; /* NULL for the row's own */
} sim_sfpu_call;

sim_step sim_sfpu(sim_kernel *kernel, sim_sfpu_call call);

/* For rows of either API. Words: the slot, and as many numbers as the row has. */
sim_step sim_sfpu_in_place(sim_kernel *kernel, uint32_t *words);
/* Words: the slot to write, and the one to read. */
sim_step sim_sfpu_copy(sim_kernel *kernel, uint32_t *words);
/* Words: the slot, whose partner is the next. */
sim_step sim_sfpu_with_next(sim_kernel *kernel, uint32_t *words);
sim_step sim_sfpu_typecast(sim_kernel *kernel, uint32_t slot, tanto_data_format from,
                           tanto_data_format to);

/* The event and the count, for an operation that has worked by itself. `from` is a set of slots. */
sim_step sim_sfpu_note(sim_kernel *kernel, uint32_t slot, uint32_t from);
/* Fails unless the running primitive's op takes what the slot holds. */
sim_step sim_sfpu_check_elements(sim_kernel *kernel, uint32_t index, sim_slot slot);
