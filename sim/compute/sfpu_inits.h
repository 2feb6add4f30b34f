/* The SFPU's inits, and whether what they loaded is still there for an op. */
#pragma once

#include "sim/compute/inits.h"
#include "sim/engine/machine/machine.h"

/* The mode of the running primitive, where its arguments name none. */
unsigned sim_sfpu_usual_mode(const sim_kernel *kernel);

/* In the usual mode. `word` counts for an init that takes a number, such as a seed. */
void sim_init_sfpu(sim_kernel *kernel, const sim_primitive *init, uint32_t word);
/* The running primitive is the init. It keeps the two words for sim_sfpu_init_words. */
void sim_init_sfpu_as(sim_kernel *kernel, unsigned mode, uint32_t first, uint32_t second);
void sim_sfpu_seed(sim_kernel *kernel, uint32_t seed);

/* For the running primitive's op, which is about to run. */
sim_step sim_sfpu_expect_init(sim_kernel *kernel);
sim_step sim_sfpu_expect_mode(sim_kernel *kernel, unsigned mode);
/* The numbers of the init that the op depends on, or zeroes if it never ran. */
const uint32_t *sim_sfpu_init_words(const sim_kernel *kernel);
void sim_sfpu_overwrite(sim_kernel *kernel, sim_sfpu_store store);

/* The op starts a state that it carries from tile to tile, or goes on from one. */
void sim_sfpu_start_running(sim_kernel *kernel);
void sim_sfpu_keep_running(sim_kernel *kernel);

/* Before and after the kernel's own SFPU code runs. It and the built-in ops share no state, so each
   loses what the other overwrites. */
void sim_sfpu_hand_over(sim_kernel *kernel, sim_machine *machine);
void sim_sfpu_take_back(sim_kernel *kernel, const sim_machine *machine);
