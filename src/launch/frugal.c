#include "src/launch/frugal.h"

#include "src/launch/kept_postmortems.h"

enum { FREE_L1_BYTES = 8 << 20, SHARE_FOR_REUSE = 8 };

void host_be_frugal(tanto_device *device, uint64_t memory_limit) {
  atomic_store(&host_opened(device)->is_frugal, true);
  sim_memory_be_frugal(&device->chip.memory, memory_limit / SHARE_FOR_REUSE);
}

tanto_status host_charge_l1(host_snapshot *snapshot) {
  if (!atomic_load(&host_opened(snapshot->program->object.device)->is_frugal)) return TANTO_OK;
  uint64_t bytes = 0;
  for (uint32_t core = 0; core < SIM_MAX_CORES; core++) bytes += snapshot->l1.bytes[core];
  tanto_status status =
      host_charge_memory(bytes - sim_min(bytes, FREE_L1_BYTES), &snapshot->l1_charge);
  if (status != TANTO_OK)
    sim_text_add(&host_error()->message,
                 "\n  for the pipes and locals of a launch: use fewer cores");
  return status;
}

void host_shed_l1(const host_snapshot *snapshot) {
  tanto_device *device = snapshot->program->object.device;
  if (!atomic_load(&host_opened(device)->is_frugal)) return;
  uint32_t *touched = host_opened(device)->l1_touched;
  uint64_t bytes = 0;
  for (uint32_t core = 0; core < SIM_MAX_CORES; core++)
    bytes += touched[core] = (uint32_t)sim_max(touched[core], snapshot->l1.bytes[core]);
  if (bytes <= FREE_L1_BYTES) return;
  host_postmortems_make_way(device, NULL);
  sim_memory_forget_programs(&device->chip.memory);
  memset(touched, 0, SIM_MAX_CORES * sizeof *touched);
}
