#include <stdlib.h>

#include "src/objects/program.h"

static tanto_status take_index(tanto_program *program, sim_semaphore_config *config) {
  uint64_t taken = 0;
  SIM_EACH_CORE(core, &config->cores) taken |= program->cores[core].semaphore_indices;
  config->index = (uint32_t)__builtin_ctzll(~taken);
  if (config->index >= SIM_MAX_SEMAPHORES)
    return host_fail(TANTO_BAD_ARGUMENT, "a core has %d semaphores, and all are taken",
                     SIM_MAX_SEMAPHORES);
  SIM_EACH_CORE(core, &config->cores) program->cores[core].semaphore_indices |= 1U << config->index;
  return TANTO_OK;
}

tanto_status tanto_semaphore_create(tanto_program *program, tanto_grid *grid, uint32_t init_value,
                                    tanto_semaphore **out) {
  HOST_TRY(host_check_grid(program, grid));
  HOST_TRY(host_program_charge(program, sizeof(tanto_semaphore)));
  HOST_NEED(out);
  tanto_semaphore *semaphore = host_allocate(1, sizeof *semaphore);
  if (!semaphore) return TANTO_OUT_OF_MEMORY;
  *semaphore = (tanto_semaphore){.grid = grid, .config = {grid->cores, .value = init_value}};
  pthread_mutex_lock(&program->lock);
  tanto_status status = take_index(program, &semaphore->config);
  if (status == TANTO_OK) {
    host_program_adopt(program, HOST_SEMAPHORES, semaphore, NULL);
    *out = semaphore;
  } else {
    free(semaphore);
  }
  pthread_mutex_unlock(&program->lock);
  return status;
}

tanto_program *tanto_semaphore_program(const tanto_semaphore *semaphore) {
  return host_program_of(semaphore);
}
tanto_grid *tanto_semaphore_grid(const tanto_semaphore *semaphore) { return semaphore->grid; }
uint32_t tanto_semaphore_init_value(const tanto_semaphore *semaphore) {
  return semaphore->config.value;
}
uint32_t tanto_semaphore_id(const tanto_semaphore *semaphore) { return semaphore->config.index; }
