/* Observers that the scheduler has never heard of, on code that is neither RV32 nor Lua. */
#include <unistd.h>

#include "sim/schedule/run.h"
#include "spec/support/check.h"

enum { CORES = 8 };

static atomic_uint returned;
static char order[8];

static sim_step start(sim_kernel *kernel) { return (void)kernel, SIM_OK; }
static void stop(sim_kernel *kernel) { (void)kernel; }

static sim_step resume(sim_kernel *kernel, uint64_t fuel) {
  (void)kernel, (void)fuel;
  atomic_fetch_add(&returned, 1);
  return SIM_RETURNED;
}

static void *begin(sim_chip *chip, void *letter) {
  (void)chip;
  CHECK_EQUAL(returned, 0);
  strncat(order, letter, 1);
  return *(char *)letter == '!' ? NULL : letter;
}

static sim_step pause_launch(void *letter, sim_kernel *kernel, const sim_event *event) {
  (void)letter;
  CHECK_EQUAL(event->kind, SIM_EVENT_RETURN);
  usleep(2000);
  CHECK_EQUAL(returned, kernel->core->index + 1);
  return SIM_OK;
}

static tanto_status end(sim_chip *chip, void *letter, tanto_status status) {
  (void)chip;
  strncat(order, letter, 1);
  return *(char *)letter == 'b' && status == TANTO_OK ? TANTO_RACE : status;
}

static tanto_status run(sim_chip *chip, sim_observer first, sim_observer second) {
  static const sim_code_class class = {.start = start, .resume = resume, .stop = stop};
  static sim_code code = {&class};
  static const sim_kernel_config config = {&code};
  static const uint32_t no_words[1];
  static const sim_args args = {.words = no_words};
  static atomic_bool cancelled;
  static sim_error error;
  static tanto_report report;
  sim_launch launch = {{.threads = 4, .step_limit = 100, .schedule = SIM_UNSCHEDULED},
                       .observers = {first, second},
                       .observer_count = 2,
                       .cancelled = &cancelled,
                       .report = &report,
                       .error = &error};
  for (int core = 0; core < CORES; core++)
    launch.kernels[core][TANTO_READER] = (struct sim_assignment){&config, &args};
  returned = 0;
  order[0] = '\0';
  return sim_run_launch(chip, &launch);
}

int main(void) {
  static sim_chip chip;
  CHECK_OK(sim_chip_init(&chip, sim_archs, &(sim_error){0}));
  sim_observer outer = {begin, NULL, end, .thread_safe = true, "a"};

  CHECK_EQUAL(run(&chip, outer, (sim_observer){begin, pause_launch, end, .data = "b"}), TANTO_RACE);
  CHECK(strcmp(order, "abba") == 0 && returned == CORES);

  CHECK_EQUAL(run(&chip, outer, (sim_observer){begin, NULL, end, .data = "!"}),
              TANTO_OUT_OF_MEMORY);
  CHECK(strcmp(order, "a!a") == 0 && returned == 0);
  sim_chip_destroy(&chip);
  return 0;
}
