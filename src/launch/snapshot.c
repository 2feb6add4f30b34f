#include "src/launch/snapshot.h"

#include <stdlib.h>

#include "src/base/settings.h"
#include "src/launch/debugger.h"
#include "src/launch/frugal.h"
#include "src/launch/outcome.h"
#include "src/objects/kernel.h"
#include "src/reports/counts.h"

static tanto_status report_no_args(const tanto_kernel *kernel, uint32_t core) {
  sim_xy at = sim_logical_xy(host_arch(kernel), core);
  sim_error *error = host_error();
  host_fail(TANTO_BAD_ARGUMENT,
            "the %s has no arguments on core (%u,%u): call set_args for every core of its grid",
            sim_kind_names[kernel->kind], at.x, at.y);
  sim_error_place(error, kernel->file ? kernel->file : kernel->path, kernel->line);
  sim_text_add(&error->message, "\n  the kernel is %s:%u", error->file, error->line);
  error->kernel = sim_kind_names[kernel->kind];
  error->core_x = at.x;
  error->core_y = at.y;
  return TANTO_BAD_ARGUMENT;
}

static tanto_status take_kernels(host_snapshot *snapshot) {
  HOST_EACH_PART(tanto_kernel, kernel, snapshot->program, HOST_KERNELS) {
    const host_args *last = NULL;
    SIM_EACH_CORE(core, &kernel->grid->cores) {
      host_args *args = kernel->args[core] ? kernel->args[core] : kernel->no_args;
      if (!args) return report_no_args(kernel, core);
      const sim_kernel_config *config = &kernel->config;
      if (kernel->backend->specialize)
        HOST_TRY(kernel->backend->specialize(kernel, core, &snapshot->launch.settings, &config));
      if (args != last) last = snapshot->args[snapshot->args_count++] = host_args_retain(args);
      snapshot->launch.kernels[core][kernel->kind] = (struct sim_assignment){config, &args->sim};
    }
  }
  return TANTO_OK;
}

static tanto_status take_parts(host_snapshot *snapshot) {
  const tanto_program *program = snapshot->program;
  sim_launch *launch = &snapshot->launch;
  size_t pipes = program->parts[HOST_PIPES].count;
  launch->cbs = host_allocate(pipes, sizeof *launch->cbs);
  snapshot->backings = host_allocate(pipes, sizeof(void *));
  launch->semaphores =
      host_allocate(program->parts[HOST_SEMAPHORES].count, sizeof *launch->semaphores);
  if (!launch->cbs || !snapshot->backings || !launch->semaphores) return TANTO_OUT_OF_MEMORY;

  HOST_TRY(host_place_pipes(program, launch->cbs, &snapshot->l1));
  launch->l1_top = snapshot->l1.top;
  HOST_TRY(host_charge_l1(snapshot));
  HOST_EACH_PART(tanto_pipe, pipe, program, HOST_PIPES) {
    size_t i = launch->cb_count++;
    if (launch->cbs[i].persistent) snapshot->backings[i] = host_retain(pipe->backing);
  }
  HOST_EACH_PART(tanto_semaphore, semaphore, program, HOST_SEMAPHORES) {
    launch->semaphores[launch->semaphore_count++] = semaphore->config;
  }
  return take_kernels(snapshot);
}

tanto_status host_snapshot_take(tanto_program *program, tanto_callbacks *callbacks,
                                host_snapshot **out) {
  host_settings settings;
  HOST_TRY(host_settings_get(&settings));
  if (settings.launch.engine->is_silicon && !host_arch(program)->has_silicon_numerics)
    return host_fail(TANTO_BAD_ARGUMENT,
                     "silicon numerics are wormhole's, and this device is a %s, which rounds "
                     "otherwise: set numerics to ieee, or arch to wormhole",
                     host_arch(program)->name);
  host_snapshot *snapshot = host_allocate(1, sizeof *snapshot);
  if (!snapshot) return TANTO_OUT_OF_MEMORY;
  snapshot->program = host_retain(program);
  snapshot->debugger = host_debugger_for_launch();
  snapshot->launch.settings = settings.launch;
  snapshot->launch.settings.needs_symbols =
      snapshot->debugger && snapshot->debugger->debugging.can_stop;
  snapshot->launch.print = host_deliver_print;
  snapshot->launch.print_data = callbacks;
  snapshot->launch.warn = host_deliver_warning;
  snapshot->launch.warn_data = callbacks;
  pthread_mutex_lock(&program->lock);
  tanto_status status = take_parts(snapshot);
  pthread_mutex_unlock(&program->lock);
  if (status == TANTO_OK) *out = snapshot;
  else host_snapshot_free(snapshot);
  return status;
}

void host_snapshot_free(host_snapshot *snapshot) {
  if (!snapshot) return;
  for (size_t i = 0; i < snapshot->args_count; i++) host_args_release(snapshot->args[i]);
  for (size_t i = 0; i < snapshot->launch.cb_count; i++) host_release(snapshot->backings[i]);
  host_refund(&snapshot->l1_charge);
  free(snapshot->backings);
  free(snapshot->launch.cbs);
  free(snapshot->launch.semaphores);
  host_release(snapshot->counts);
  host_release(snapshot->postmortem);
  host_release(snapshot->program);
  free(snapshot);
}

tanto_status host_snapshot_run(host_snapshot *snapshot, host_caller *caller, atomic_bool *cancelled,
                               tanto_report *report, sim_error *error) {
  sim_chip *chip = &snapshot->program->object.device->chip;
  if (sim_memory_l1_floor(&chip->memory) < snapshot->launch.l1_top) {
    sim_error_set(error, TANTO_L1_OVERFLOW,
                  "the program's pipes and locals end at 0x%x, but while it waited in the queue, "
                  "L1 buffers were made below that",
                  snapshot->launch.l1_top);
    sim_memory_list_l1(&chip->memory, &error->message);
    return TANTO_L1_OVERFLOW;
  }
  snapshot->launch.cancelled = cancelled;
  snapshot->launch.report = report;
  snapshot->launch.error = error;
  return host_run_and_record(chip, snapshot, caller);
}
