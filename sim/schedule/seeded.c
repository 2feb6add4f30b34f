#include "sim/schedule/seeded.h"

#include <stdlib.h>

#include "sim/base/random.h"
#include "sim/chip/landing.h"
#include "sim/schedule/deadlock.h"
#include "sim/schedule/scheduler.h"

/* Each kernel and its transfers get random paces, which differ by powers of two. With a uniform
   choice at each turn, one kernel would hardly ever run far ahead of another. */
enum { PACES = 7 };

typedef struct runner {
  sim_kernel *kernel;
  uint32_t pace;
  sim_late late;
} runner;

typedef struct field {
  sim_chip *chip;
  uint64_t random;
  runner *runners;
  uint32_t count;
} field;

static bool must_stop(const field *f) { return sim_has_failed(f->chip) || sim_cancelled(f->chip); }

static bool take_turn(field *f, const runner *one) {
  sim_kernel *kernel = one->kernel;
  if (kernel->state == SIM_DONE) return false;
  uint64_t before = kernel->steps;
  uint32_t fuel = 1 + sim_random_below(&f->random, 4U << 2 * one->pace);
  return sim_run_kernel(kernel, fuel) != SIM_BLOCKED || kernel->steps != before;
}

static bool land_one(runner *one) {
  if (one->late.count == 0) return false;
  sim_late_land_one(&one->late);
  return true;
}

/* Gives each kernel a turn, from a random start. Returns false if nothing more can happen. */
static bool run_round(field *f) {
  bool moved = false;
  uint32_t first = sim_random_below(&f->random, f->count);
  for (uint32_t i = 0; i < f->count && !must_stop(f); i++) {
    runner *one = &f->runners[(first + i) % f->count];
    moved |= take_turn(f, one);
    moved |= sim_late_offer(&one->late);
  }
  if (moved) return true;
  for (uint32_t i = 0; i < f->count; i++) {
    runner *one = &f->runners[(first + i) % f->count];
    if (one->late.count == 0) continue;
    for (uint32_t n = 1 + sim_random_below(&f->random, one->late.count); n > 0; n--) land_one(one);
    return true;
  }
  return false;
}

/* Counts the launch's kernels, and fills in `f->runners` if it has been allocated. */
static uint32_t enter_kernels(field *f) {
  uint32_t count = 0;
  for (uint32_t core = 0; core < sim_core_count(f->chip->arch); core++) {
    for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++) {
      sim_kernel *kernel = &f->chip->cores[core].kernels[kind];
      if (kernel->state == SIM_ABSENT) continue;
      count++;
      if (!f->runners) continue;
      runner *one = &f->runners[count - 1];
      one->kernel = kernel;
      one->pace = sim_random_below(&f->random, PACES);
      one->late.delay = sim_random_below(&f->random, PACES);
      one->late.random = &f->random;
      kernel->noc.late = &one->late;
    }
  }
  return count;
}

tanto_status sim_schedule_seeded(sim_chip *chip) {
  field f = {chip, (uint64_t)chip->launch->settings.schedule};
  f.count = enter_kernels(&f);
  if (f.count == 0) return TANTO_OK;
  f.runners = calloc(f.count, sizeof *f.runners);
  if (!f.runners)
    return sim_error_set(chip->launch->error, TANTO_OUT_OF_MEMORY, "no host memory for a schedule");
  enter_kernels(&f);
  while (!must_stop(&f) && run_round(&f)) {}

  bool finished = true;
  for (uint32_t i = 0; i < f.count; i++) {
    while (land_one(&f.runners[i])) {}
    f.runners[i].kernel->noc.late = NULL;
    finished &= f.runners[i].kernel->state == SIM_DONE;
  }
  free(f.runners);
  if (sim_has_failed(chip)) return chip->launch->error->code;
  if (finished) return TANTO_OK;
  return sim_report_stall(chip, sim_cancelled(chip) ? TANTO_CANCELLED : TANTO_DEADLOCK);
}
