/* Tanto's semaphores. */
#include "sim/api/tanto/object.h"
#include "sim/chip/fault.h"
#include "sim/chip/l1.h"

/* Fails unless the semaphore's grid has the core. */
static sim_step address_on(sim_kernel *kernel, uint32_t handle, uint32_t core, uint32_t *address) {
  const sim_arg *semaphore;
  SIM_TRY(sim_object(kernel, handle, SIM_ARG_SEMAPHORE, &semaphore));
  *address = sim_semaphore_address(semaphore->index);
  return sim_check_on_core(kernel, semaphore, core);
}

static sim_step set(sim_kernel *kernel, uint32_t *words) {
  uint32_t address;
  SIM_TRY(address_on(kernel, words[0], kernel->core->index, &address));
  return sim_semaphore_set(kernel, address, words[1]);
}

static sim_step wait(sim_kernel *kernel, uint32_t *words) {
  sim_wait condition = {kernel->primitive->variant, .amount = words[1]};
  SIM_TRY(address_on(kernel, words[0], kernel->core->index, &condition.subject));
  return sim_semaphore_wait(kernel, condition);
}

static sim_step inc(sim_kernel *kernel, uint32_t *words) {
  uint32_t core, address;
  SIM_TRY(sim_route_to_core(kernel, (sim_xy){words[1], words[2]}, &core));
  SIM_TRY(address_on(kernel, words[0], core, &address));
  sim_transfer amount = {SIM_WRITE, kernel->config->noc, words[3], sizeof *words,
                         .immediate = true};
  return sim_noc_increment(kernel, &amount, core, address);
}

static sim_step send_from(sim_kernel *kernel, uint32_t handle, sim_transfer *transfer) {
  *transfer = (sim_transfer){SIM_WRITE, kernel->config->noc, .bytes = sizeof(uint32_t)};
  kernel->progressed = true;
  return address_on(kernel, handle, kernel->core->index, &transfer->address);
}

static sim_step set_remote(sim_kernel *kernel, uint32_t *words) {
  sim_transfer transfer;
  uint32_t core, address;
  SIM_TRY(send_from(kernel, words[1], &transfer));
  SIM_TRY(sim_route_to_core(kernel, (sim_xy){words[2], words[3]}, &core));
  SIM_TRY(address_on(kernel, words[0], core, &address));
  return sim_noc_with_core(kernel, &transfer, core, address);
}

static sim_step set_mcast(sim_kernel *kernel, uint32_t *words) {
  sim_transfer transfer;
  const sim_arg *semaphore;
  sim_cores targets;
  SIM_TRY(send_from(kernel, words[1], &transfer));
  SIM_TRY(sim_object(kernel, words[0], SIM_ARG_SEMAPHORE, &semaphore));
  SIM_TRY(sim_multicast_targets(kernel, semaphore, &words[2], false, &targets));
  return sim_noc_multicast(kernel, &transfer, &targets, sim_semaphore_address(semaphore->index));
}

static const sim_primitive rows[] = {
    {"semaphore.set", "uint32 value", SIM_IN_DATAFLOW, set,
     "Sets the semaphore on this core to `value`."},
    {"semaphore.wait", "uint32 value", SIM_IN_DATAFLOW, wait,
     "Waits until the semaphore on this core equals `value`.", SIM_FOR_VALUE},
    {"semaphore.wait_min", "uint32 value", SIM_IN_DATAFLOW, wait,
     "Waits until the semaphore on this core is at least `value`.", SIM_FOR_AT_LEAST},
    {"semaphore.inc", "uint32 x, uint32 y, uint32 value", SIM_IN_DATAFLOW, inc,
     "Starts an atomic addition of `value` to the semaphore on core (x, y).",
     .in_poll = SIM_STARTS_UNICAST},
    {"semaphore.set_remote", "semaphore src, uint32 x, uint32 y", SIM_IN_DATAFLOW, set_remote,
     "Starts to copy the value that `src` has on this core to this semaphore on core (x, y)."},
    {"semaphore.set_mcast",
     "semaphore src, uint32 x_start, uint32 y_start, uint32 x_end, uint32 y_end, uint32 num_dests",
     SIM_IN_DATAFLOW, set_mcast,
     "Starts to copy the value that `src` has on this core to this semaphore on the other cores of "
     "a rectangle, of which there must be `num_dests`."},
};
SIM_GROUP(tanto_semaphore) { SIM_ADD_ROWS(SIM_FOR_TANTO, rows); }
