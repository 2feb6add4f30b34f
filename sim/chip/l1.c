#include "sim/chip/l1.h"

#include <string.h>

sim_step sim_l1_load(sim_kernel *kernel, uint32_t address, uint32_t bytes, uint32_t *value) {
  const uint8_t *at = kernel->core->l1 + address;
  SIM_OBSERVE(kernel, SIM_EVENT_LOAD, .access = {address, bytes});
  kernel->polled = true;
  if (bytes == 1) *value = __atomic_load_n(at, __ATOMIC_ACQUIRE);
  else if (bytes == 2) *value = __atomic_load_n((const uint16_t *)at, __ATOMIC_ACQUIRE);
  else *value = sim_word_load(at);
  return SIM_OK;
}

sim_step sim_l1_store(sim_kernel *kernel, uint32_t address, uint32_t bytes, uint32_t value) {
  uint8_t *at = kernel->core->l1 + address;
  SIM_OBSERVE(kernel, SIM_EVENT_STORE, .access = {address, bytes, value});
  if (bytes == 1) __atomic_store_n(at, (uint8_t)value, __ATOMIC_RELEASE);
  else if (bytes == 2) __atomic_store_n((uint16_t *)at, (uint16_t)value, __ATOMIC_RELEASE);
  else sim_word_store(at, value);
  return SIM_OK;
}

sim_step sim_l1_copy(sim_kernel *kernel, uint32_t to, uint32_t from, uint32_t bytes) {
  SIM_OBSERVE(kernel, SIM_EVENT_COPY, .access = {to, bytes, .from = from});
  memmove(kernel->core->l1 + to, kernel->core->l1 + from, bytes);
  return SIM_OK;
}

sim_rule sim_l1_rule(const sim_kernel *kernel, uint32_t start, uint32_t end) {
  sim_memory *memory = &kernel->chip->memory;
  sim_piece piece = sim_memory_piece(memory, false, (sim_page){0, start}, end - start);
  return piece.buffer || piece.bytes < end - start ? SIM_FORBIDDEN
                                                   : atomic_load(&memory->unowned.l1_rule);
}

bool sim_has_semaphore(const sim_launch *launch, uint32_t core, uint32_t index) {
  for (size_t i = 0; i < launch->semaphore_count; i++) {
    const sim_semaphore_config *semaphore = &launch->semaphores[i];
    if (semaphore->index == index && sim_cores_has(&semaphore->cores, core)) return true;
  }
  return false;
}

sim_step sim_semaphore_set(sim_kernel *kernel, uint32_t address, uint32_t value) {
  SIM_OBSERVE(kernel, SIM_EVENT_SET, .access = {address, sizeof value, value});
  kernel->progressed = true;
  sim_word_store(kernel->core->l1 + address, value);
  return SIM_OK;
}

sim_step sim_semaphore_wait(sim_kernel *kernel, sim_wait wait) {
  uint32_t value = sim_word_load(kernel->core->l1 + wait.subject);
  bool at_least = wait.kind == SIM_FOR_AT_LEAST;
  if (at_least ? value < wait.amount : value != wait.amount) return sim_block(kernel, wait);
  SIM_OBSERVE(kernel, SIM_EVENT_MET,
              .access = {wait.subject, sizeof value, wait.amount, .at_least = at_least});
  sim_noc_answered(&kernel->noc);
  return SIM_OK;
}
