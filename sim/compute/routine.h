/* The fast path of copies, sums and products. A call is routine if its inits are in force, it takes
   whole tiles of floats, and no observer is attached. These tests pass only where the full checks
   would have nothing to repair, convert or report, so a routine call can go straight to the
   engine. */
#pragma once

#include "sim/compute/borrowing.h"
#include "sim/compute/unpacker.h"

/* `unpack` and `fpu` are the operation as each of those units records it. */
SIM_INLINE bool sim_is_routine(const sim_kernel *kernel, sim_operation unpack, sim_operation fpu,
                               uint32_t slot) {
  sim_compute *compute = sim_compute_of(kernel);
  const sim_inits *inits = &compute->inits;
  const sim_dst *dst = &compute->dst;
  const sim_bank *bank = sim_bank_of(compute, compute->dst.committed);
  return !SIM_OBSERVED(kernel) && inits->configured && inits->unpacked == inits->consumed &&
         !inits->dirty.origin.primitive && sim_is_set_to(&inits->unpack, unpack) &&
         sim_is_set_to(&inits->fpu, fpu) && dst->acquired && !dst->has_overflowed &&
         sim_backlog(dst) >= 0 && slot < sim_dst_capacity(kernel->config) &&
         !((bank->strays | bank->untyped | bank->packed) >> slot & 1) &&
         (!(bank->written >> slot & 1) || bank->formats[slot] == TANTO_FLOAT32) &&
         sim_dst_precision(kernel) != TANTO_FLOAT16;
}

SIM_INLINE bool sim_is_routine_input(const sim_kernel *kernel, sim_input input, sim_port port) {
  const sim_compute *compute = sim_compute_of(kernel);
  sim_cb_set buffers = compute->routine_buffers & ~compute->dst.early_buffers;
  if (input.cb >= SIM_MAX_CBS || !(buffers >> input.cb & 1)) return false;
  const sim_cb_config *config = kernel->core->cbs[input.cb].config;
  const sim_cb_port *own = &kernel->ports.of[input.cb];
  return compute->inits.ports[port].origin.primitive &&
         compute->inits.ports[port].format == config->format &&
         input.tile < config->pages - own->front.page &&
         (input.tile < own->frame_pages || !compute->in_tanto);
}

/* These two update the counts, and all state that the `basic` check reads, as the full path
   does. */
SIM_INLINE sim_source sim_routine_source(sim_kernel *kernel, sim_input input) {
  const sim_cb *cb = &kernel->core->cbs[input.cb];
  sim_note_unpack(&sim_compute_of(kernel)->dst, cb, kernel->ports.of[input.cb].front.held);
  kernel->counts.tiles[SIM_UNIT_UNPACK]++;
  uint32_t address = sim_cb_read_address(kernel, input.cb) + input.tile * cb->config->page_bytes;
  return (sim_source){kernel->core->l1 + address, cb->config->format};
}

SIM_INLINE sim_target sim_routine_target(sim_kernel *kernel, uint32_t slot) {
  sim_compute *compute = sim_compute_of(kernel);
  sim_bank *bank = sim_bank_of(compute, compute->dst.committed);
  sim_target to = {sim_slot_of(compute, compute->dst.committed, slot), sim_dst_precision(kernel),
                   !(bank->written >> slot & 1)};
  kernel->counts.tiles[SIM_UNIT_FPU]++;
  compute->dst.last_slot = slot;
  sim_bank_wrote(bank, slot, TANTO_FLOAT32, SIM_REPLACED);
  return to;
}
