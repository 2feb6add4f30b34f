/* Metal's calls on this core's own semaphores. Any word of L1 can be one. */
#include "sim/api/metal/requests.h"
#include "sim/chip/l1.h"

static sim_step get_semaphore(sim_kernel *kernel, uint32_t *words) {
  if (words[0] >= SIM_MAX_SEMAPHORES)
    return sim_fail(kernel, TANTO_OUT_OF_BOUNDS, "there is no semaphore %u: a core has %d",
                    words[0], SIM_MAX_SEMAPHORES);
  words[0] = sim_semaphore_address(words[0]);
  return SIM_OK;
}

static sim_step semaphore_wait(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_check_word(kernel, kernel->core->index, &words[0]));
  uint32_t index = (words[0] - SIM_SEMAPHORE_BASE) / SIM_SEMAPHORE_STRIDE;
  if (index < SIM_MAX_SEMAPHORES &&
      !sim_has_semaphore(kernel->chip->launch, kernel->core->index, index))
    SIM_TRY(sim_find(
        kernel, TANTO_OUT_OF_BOUNDS,
        "semaphore %u does not exist on this core: make it on a grid that has the core", index));
  return sim_semaphore_wait(kernel, (sim_wait){kernel->primitive->variant, words[0], words[1]});
}

static sim_step semaphore_set(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_check_word(kernel, kernel->core->index, &words[0]));
  return sim_semaphore_set(kernel, words[0], words[1]);
}

#define WORD_AND_VALUE "uint32 address, uint32 value"

static const sim_primitive rows[] = {
    {"get_semaphore", "uint32 id -> uint32", SIM_IN_ANY, get_semaphore,
     "Returns the L1 address of the semaphore with the number `id`.", .is_pure = true},
    {"noc_semaphore_wait", WORD_AND_VALUE, SIM_IN_DATAFLOW, semaphore_wait,
     "Waits until the word at `address` in this core's L1 equals `value`.", SIM_FOR_VALUE},
    {"noc_semaphore_wait_min", WORD_AND_VALUE, SIM_IN_DATAFLOW, semaphore_wait,
     "Waits until the word at `address` in this core's L1 is at least `value`.", SIM_FOR_AT_LEAST},
    {"noc_semaphore_set", WORD_AND_VALUE, SIM_IN_DATAFLOW, semaphore_set,
     "Sets the word at `address` in this core's L1 to `value`."},
};
SIM_GROUP(metal_semaphores) { SIM_ADD_ROWS(SIM_FOR_METAL, rows); }
