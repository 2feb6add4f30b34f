/* Tracks the SFPU's inits, and checks that what an op's init loaded is still in the SFPU. */
#pragma once

#include "sim/compute/inits.h"
#include "sim/engine/machine/machine.h"

/* The mode of the running primitive, where its arguments name none. */
unsigned sim_sfpu_usual_mode(const sim_kernel *kernel);

/* Runs an init in the usual mode. `word` is its argument, such as a seed, if it takes one. */
void sim_init_sfpu(sim_kernel *kernel, const sim_primitive *init, uint32_t word);
/* Runs the current primitive as an init, and keeps two arguments for sim_sfpu_init_words. */
void sim_init_sfpu_as(sim_kernel *kernel, unsigned mode, uint32_t first, uint32_t second);
void sim_sfpu_seed(sim_kernel *kernel, uint32_t seed);

/* Checks the init of the running primitive's op, which is about to run. */
sim_step sim_sfpu_expect_init(sim_kernel *kernel);
sim_step sim_sfpu_expect_mode(sim_kernel *kernel, unsigned mode);
/* The arguments of the init that the op depends on, or zeroes if that init never ran. */
const uint32_t *sim_sfpu_init_words(const sim_kernel *kernel);
void sim_sfpu_overwrite(sim_kernel *kernel, sim_sfpu_store store);

/* For an op that carries state from tile to tile: it starts that state, or continues from it. */
void sim_sfpu_start_running(sim_kernel *kernel);
void sim_sfpu_keep_running(sim_kernel *kernel);

/* Before and after the kernel's own SFPU code runs. It and the built-in ops share no state, so each
   loses what the other overwrites. */
void sim_sfpu_hand_over(sim_kernel *kernel, sim_machine *machine);
void sim_sfpu_take_back(sim_kernel *kernel, const sim_machine *machine);
