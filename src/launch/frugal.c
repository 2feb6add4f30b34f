#include "src/launch/frugal.h"

#include <stdlib.h>

#include "src/launch/kept_postmortems.h"

enum { FREE_L1_BYTES = 8 << 20, SHARE_FOR_REUSE = 8, SHARE_FOR_SHELF = 16 };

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

typedef struct host_unowned_charge {
  host_charge charge;
  struct host_unowned_charge *next;
} host_unowned_charge;

static bool pay(void *data, uint64_t bytes) {
  const tanto_request *request = data;
  if (!request->caller || atomic_load(&request->caller->memory_limit) == 0) return true;
  host_unowned_charge **link = &host_opened(request->object.device)->unowned_charges;
  while (*link && (*link)->charge.caller && (*link)->charge.caller != request->caller)
    link = &(*link)->next;
  if (!*link) *link = calloc(1, sizeof **link);
  return *link && host_try_charge(request->caller, bytes, &(*link)->charge);
}

sim_payer host_payer_of(tanto_request *request) { return (sim_payer){pay, request}; }

static bool lend(void *data, uint64_t bytes) {
  host_loan *loan = data;
  return host_try_charge(loan->caller, bytes, &loan->charge);
}

void host_lend_to(sim_launch *launch, host_loan *loan) {
  uint64_t limit = loan->caller ? atomic_load(&loan->caller->memory_limit) : 0;
  launch->lender = (sim_payer){lend, loan};
  launch->shelf_bytes = limit / SHARE_FOR_SHELF;
}

void host_refund_unowned(tanto_device *device) {
  for (host_unowned_charge **first = &host_opened(device)->unowned_charges; *first;) {
    host_unowned_charge *paid = *first;
    *first = paid->next;
    host_refund(&paid->charge);
    free(paid);
  }
}
