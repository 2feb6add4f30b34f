/* Finds kernels that wait by reading L1 in a loop. How often such a loop goes round depends on the
   host, and what ends it is unknown to the model. It may happen to end at its first look, so the
   code is read as well as watched. */
#include "sim/observers/timing/profile.h"

bool sim_is_awaited(const sim_recorder *recorder, uint32_t address) {
  for (uint32_t i = 0; i < recorder->awaited_count; i++)
    if (recorder->awaited[i] == address) return true;
  return false;
}

static uint32_t word_around(const sim_kernel *kernel, uint32_t address) {
  return sim_word_load(kernel->core->l1 + (address & ~3U));
}

void sim_found_spin(sim_recorder *recorder, const sim_call_site *site) {
  if (!recorder->spins) recorder->spins_at = site->place;
  recorder->spins = true;
}

void sim_watch_load(sim_recorder *recorder, const sim_kernel *kernel, sim_call_site *site,
                    uint32_t address) {
  if (address >= kernel->chip->arch->l1_bytes) return;
  struct sim_last_load *last = &site->load;
  uint32_t value = word_around(kernel, address);
  bool repeated = last->stretch == recorder->stretch && last->address == address;
  bool is_semaphore = address >= SIM_SEMAPHORE_BASE && address < SIM_ARGS_BASE;
  if ((repeated && value != last->value) || (is_semaphore && !sim_is_awaited(recorder, address)) ||
      (last->stretch == 0 && address >= SIM_ARGS_BASE + SIM_KERNEL_KINDS * SIM_ARGS_STRIDE &&
       sim_class_of(kernel)->polls && sim_class_of(kernel)->polls(kernel)))
    sim_found_spin(recorder, site);
  *last = (struct sim_last_load){recorder->stretch, address, value, repeated};
  recorder->last_load = site;
}

/* The word may have changed between our last look at it and the kernel's. */
void sim_end_loads(sim_recorder *recorder, const sim_kernel *kernel) {
  const sim_call_site *site = recorder->last_load;
  if (site->load.repeated && word_around(kernel, site->load.address) != site->load.value)
    sim_found_spin(recorder, site);
  recorder->last_load = NULL;
  recorder->stretch++;
}
