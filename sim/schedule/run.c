#include "sim/schedule/run.h"

#include <fenv.h>

#include "sim/schedule/scheduler.h"
#include "sim/schedule/seeded.h"

/* Begins the observers from `index` on, runs the kernels, and ends those observers in reverse. */
static tanto_status run_observed(sim_chip *chip, size_t index, uint32_t threads) {
  const sim_launch *launch = chip->launch;
  if (index == launch->observer_count)
    return launch->settings.schedule == SIM_UNSCHEDULED ? sim_schedule(chip, threads)
                                                        : sim_schedule_seeded(chip);
  const sim_observer *observer = &launch->observers[index];
  void *state = observer->begin ? observer->begin(chip, observer->data) : observer->data;
  if (observer->begin && !state)
    return sim_error_set(launch->error, TANTO_OUT_OF_MEMORY,
                         "no host memory to check or profile the launch");
  if (observer->see) sim_listen(&chip->listeners, observer->see, state);
  tanto_status status = run_observed(chip, index + 1, observer->thread_safe ? threads : 1);
  if (observer->see) chip->listeners.count--;
  return observer->end ? observer->end(chip, state, status) : status;
}

/* The wall clock reveals the order in which a core's kernels ran. Several host threads would make
   that order vary, so a launch that reads the clock gets one. */
static uint32_t threads_for(const sim_chip *chip) {
  for (uint32_t core = 0; core < sim_core_count(chip->arch); core++)
    for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++) {
      const sim_kernel_config *config = chip->cores[core].kernels[kind].config;
      if (config && config->code->reads_clock) return 1;
    }
  return chip->launch->settings.threads;
}

tanto_status sim_run_launch(sim_chip *chip, const sim_launch *launch) {
  double start = sim_now();
  *launch->report = (tanto_report){0};
  sim_chip_load(chip, launch);
  /* The host may have set a rounding mode, flushing of denormals, or traps. Kernels need the
     default environment, which the workers inherit because they are created from here. */
  fenv_t hosts;
  fegetenv(&hosts);
  fesetenv(FE_DFL_ENV);
  tanto_status status = run_observed(chip, 0, threads_for(chip));
  fesetenv(&hosts);
  sim_chip_unload(chip);
  launch->report->seconds = sim_now() - start;
  return status;
}
