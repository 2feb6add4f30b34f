#include "src/objects/program.h"

#include <stdlib.h>

#include "src/objects/kernel.h"
#include "src/objects/l1_layout.h"

static void destroy(void *object) {
  tanto_program *program = object;
  for (int kind = 0; kind < HOST_PART_KINDS; kind++) {
    for (host_object *part = program->parts[kind].first, *next; part; part = next) {
      next = part->next_part;
      if (part->destroy) part->destroy(part);
      free(part);
    }
  }
}

tanto_status tanto_program_create(tanto_device *device, tanto_program **out) {
  HOST_USE(device);
  HOST_NEED(out);
  tanto_program *program = host_new(sizeof *program, device, destroy);
  if (!program) return TANTO_OUT_OF_MEMORY;
  program->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  tanto_status status = host_program_charge(program, sizeof *program);
  if (status == TANTO_OK) *out = program;
  else host_release(program);
  return status;
}

tanto_status host_program_charge(tanto_program *program, size_t bytes) {
  pthread_mutex_lock(&program->lock);
  tanto_status status = host_charge_memory(bytes, &program->object.charge);
  pthread_mutex_unlock(&program->lock);
  return status;
}

tanto_device *tanto_program_device(const tanto_program *program) { return program->object.device; }

static tanto_status specialize_kernels(tanto_program *program, const sim_settings *settings) {
  HOST_EACH_PART(tanto_kernel, kernel, program, HOST_KERNELS) {
    const sim_kernel_config *config;
    if (!kernel->backend->specialize) continue;
    SIM_EACH_CORE(core, &kernel->grid->cores)
      HOST_TRY(kernel->backend->specialize(kernel, core, settings, &config));
  }
  return TANTO_OK;
}

tanto_status tanto_program_compile(tanto_program *program) {
  HOST_USE(program);
  host_settings settings;
  HOST_TRY(host_settings_get(&settings));
  pthread_mutex_lock(&program->lock);
  tanto_status status = specialize_kernels(program, &settings.launch);
  pthread_mutex_unlock(&program->lock);
  return status;
}

tanto_status tanto_program_clear_args(tanto_program *program) {
  HOST_USE(program);
  pthread_mutex_lock(&program->lock);
  HOST_EACH_PART(tanto_kernel, kernel, program, HOST_KERNELS) host_kernel_clear_args(kernel);
  pthread_mutex_unlock(&program->lock);
  return TANTO_OK;
}

bool host_program_fits(tanto_program *program) {
  host_l1_use use;
  pthread_mutex_lock(&program->lock);
  tanto_status status = host_place_pipes(program, NULL, &use);
  pthread_mutex_unlock(&program->lock);
  return status == TANTO_OK;
}

void host_program_adopt(tanto_program *program, host_part kind, void *part,
                        void (*destroy_part)(void *)) {
  host_object *object = part;
  *object = (host_object){0, host_retain(program), program->object.device, destroy_part};
  struct host_parts *parts = &program->parts[kind];
  if (parts->last) parts->last->next_part = object;
  else parts->first = object;
  parts->last = object;
  parts->count++;
}

tanto_status host_check_grid(const tanto_program *program, const tanto_grid *grid) {
  HOST_USE(program);
  HOST_NEED(grid);
  if (host_program_of(grid) == program) return TANTO_OK;
  return host_fail(TANTO_BAD_ARGUMENT, "the grid belongs to another program");
}
