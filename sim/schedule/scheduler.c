#include "sim/schedule/scheduler.h"

#include <inttypes.h>
#include <string.h>

#include "sim/chip/fault.h"
#include "sim/chip/fit.h"
#include "sim/compute/state.h"
#include "sim/compute/trace.h"
#include "sim/schedule/deadlock.h"

/* A slice is the instructions that a core runs between two checks of the rest of the launch. */
enum { SLICE = 1 << 16 };
/* A core that reads L1 runs at most 2^MOST_DOUBLINGS slices before it gives up its thread. */
enum { MOST_DOUBLINGS = 6 };

_Static_assert((int)SIM_MAX_CORES <= (int)SIM_MAX_WORKERS, "each core may have a thread");

typedef struct core_list {
  sim_core *first, *last;
} core_list;

/* A core is parked when it could do nothing, and no other core did anything meanwhile. Any work by
   any core wakes all parked cores. So when only parked cores are left, the launch is deadlocked. */
typedef struct scheduler {
  sim_chip *chip;
  pthread_mutex_t lock; /* guards all below */
  sim_bell changed;
  core_list ready, parked;
  uint32_t running, sleeping;
  uint64_t epoch; /* counts the visits that did something */
  uint64_t calm;  /* those since a core last made a transfer that may be a signal or a poll */
  uint32_t cores;
} scheduler;

static void append(core_list *list, core_list more) {
  if (!more.first) return;
  if (list->first) list->last->next = more.first;
  else list->first = more.first;
  list->last = more.last;
}

static void push(core_list *list, sim_core *core) {
  core->next = NULL;
  append(list, (core_list){core, core});
}

static sim_core *pop(core_list *list) {
  sim_core *core = list->first;
  if (core) list->first = core->next;
  return core;
}

static bool is_unfinished(const sim_core *core) {
  for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++)
    if (core->kernels[kind].state == SIM_NEW || core->kernels[kind].state == SIM_LIVE) return true;
  return false;
}

static bool must_stop(const sim_chip *chip) { return sim_has_failed(chip) || sim_cancelled(chip); }

/* Translated code that polls for another host thread's work would reach the step limit in a
   fraction of a second. It therefore gets a grace period, as long as the interpreter would take for
   those steps. */
static bool has_grace(sim_kernel *kernel) {
  const double seconds_per_step = 2e-9;
  const sim_settings *settings = &kernel->chip->launch->settings;
  if (!kernel->polled || !kernel->chip->has_threads || !settings->native) return false;
  double now = sim_now();
  if (kernel->grace_ends == 0)
    kernel->grace_ends = now + (double)settings->step_limit * seconds_per_step;
  return now < kernel->grace_ends;
}

sim_step sim_run_kernel(sim_kernel *kernel, uint64_t fuel) {
  const sim_code_class *class = sim_class_of(kernel);
  if (kernel->state == SIM_NEW) {
    if (kernel->kind == TANTO_MATH) SIM_TRY(sim_compute_start(kernel));
    SIM_TRY(class->start(kernel));
    kernel->state = SIM_LIVE;
  }
  uint64_t limit = kernel->chip->launch->settings.step_limit;
  sim_step step = class->resume(kernel, sim_min(fuel, limit));
  if (step == SIM_RETURNED) {
    kernel->state = SIM_DONE;
    sim_check_fit(kernel);
    if (kernel->kind == TANTO_MATH) SIM_TRY(sim_trace_finish(kernel));
    SIM_TRY(kernel->kind == TANTO_MATH ? sim_compute_finish(kernel) : sim_niu_finish(kernel));
    SIM_OBSERVE(kernel, SIM_EVENT_RETURN);
  }
  if (kernel->progressed) {
    kernel->steps_at_progress = kernel->steps;
    kernel->grace_ends = 0;
  }
  kernel->progressed = false;
  if (step == SIM_PREEMPTED && kernel->steps - kernel->steps_at_progress >= limit &&
      !has_grace(kernel))
    return sim_fail(kernel, TANTO_STEP_LIMIT,
                    "%" PRIu64 " instructions ran without a push, a pop or a semaphore signal: "
                    "end this loop, or raise step_limit",
                    limit);
  return step;
}

/* Gives each kernel a turn, in the order that data flows. Returns the number of steps they ran. */
static uint64_t run_round(sim_core *core, bool *failed) {
  static const tanto_kernel_kind order[] = {TANTO_READER, TANTO_MATH, TANTO_WRITER};
  uint64_t work = 0;
  for (int i = 0; i < SIM_KERNEL_KINDS && !*failed; i++) {
    sim_kernel *kernel = &core->kernels[order[i]];
    if (kernel->state == SIM_ABSENT || kernel->state == SIM_DONE) continue;
    uint64_t before = kernel->steps;
    sim_step step = sim_run_kernel(kernel, SLICE);
    work += kernel->steps - before + (step == SIM_RETURNED);
    *failed = step == SIM_FAILED;
  }
  return work;
}

static bool take_polled(sim_core *core) {
  bool polled = false;
  for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++) {
    polled |= core->kernels[kind].polled;
    core->kernels[kind].polled = false;
  }
  return polled;
}

static uint64_t signals_of(const sim_core *core) {
  uint64_t signals = 0;
  for (const sim_kernel *kernel = core->kernels; kernel < core->kernels + SIM_KERNEL_KINDS;
       kernel++)
    if (kernel->state != SIM_ABSENT) signals += kernel->counts.transfers - kernel->counts.bulky;
  return signals;
}

/* Runs a core for as long as it can continue, since its L1 is in the host's cache. The core gives
   up its thread early only if it reads L1, as any kernel that polls for another core must. It does
   so after `patience` slices, or once it may have sent a signal. Returns whether it did
   anything. */
static bool visit(const sim_chip *chip, sim_core *core, uint32_t patience, uint64_t signals) {
  bool moved = false, failed = false;
  for (uint64_t spent = 0;;) {
    uint64_t work = run_round(core, &failed);
    moved |= work > 0;
    if (work == 0 || failed || sim_cancelled(chip)) return moved;
    spent += work;
    if (spent < SLICE) continue;
    bool gives_way = take_polled(core) && (--patience == 0 || signals_of(core) != signals);
    if (gives_way || sim_has_failed(chip)) return moved;
    spent = 0;
  }
}

static void put_back(scheduler *s, sim_core *core, bool moved, uint64_t epoch_before) {
  if (moved) {
    s->epoch++;
    append(&s->ready, s->parked);
    s->parked = (core_list){0};
  }
  if (is_unfinished(core)) push(s->epoch == epoch_before ? &s->parked : &s->ready, core);
  else if (s->chip->launch->progress) atomic_fetch_add(&s->chip->launch->progress->cores_done, 1);
  if (moved && s->sleeping > 0) sim_bell_ring(&s->changed);
}

/* The slices that a polling core may run in one visit. They double with each round in which no core
   has signalled, so a core that spins wastes no more than it already has. Under an observer the
   host's cache matters little, so there is only one. */
static uint32_t patience_of(const scheduler *s) {
  return SIM_OBSERVED(s) ? 1 : 1U << sim_min(s->calm / s->cores, MOST_DOUBLINGS);
}

static void work(void *data) {
  scheduler *s = data;
  sim_lock_briefly(&s->lock);
  while (!must_stop(s->chip) && (s->ready.first || s->running > 0)) {
    sim_core *core = pop(&s->ready);
    if (!core) {
      s->sleeping++;
      sim_bell_wait(&s->changed, &s->lock);
      s->sleeping--;
      continue;
    }
    uint64_t epoch = s->epoch;
    uint32_t patience = patience_of(s);
    s->running++;
    pthread_mutex_unlock(&s->lock);
    uint64_t signals = signals_of(core);
    bool moved = visit(s->chip, core, patience, signals);
    bool has_signalled = signals_of(core) != signals;
    sim_lock_briefly(&s->lock);
    s->calm = has_signalled ? 0 : s->calm + moved;
    s->running--;
    put_back(s, core, moved, epoch);
  }
  sim_bell_ring(&s->changed);
  pthread_mutex_unlock(&s->lock);
}

tanto_status sim_schedule(sim_chip *chip, uint32_t threads) {
  const sim_launch *launch = chip->launch;
  scheduler s = {chip, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = {PTHREAD_COND_INITIALIZER}};
  for (uint32_t i = 0; i < sim_core_count(chip->arch); i++) {
    if (!is_unfinished(&chip->cores[i])) continue;
    push(&s.ready, &chip->cores[i]);
    s.cores++;
  }
  if (s.cores == 0) return TANTO_OK;
  if (launch->progress) atomic_store(&launch->progress->cores, s.cores);

  threads = (uint32_t)sim_min(threads, s.cores);
  chip->has_threads = threads > 1;
  int failure = sim_workers_run(threads, work, &s);
  if (failure)
    return sim_error_set(launch->error, TANTO_OUT_OF_MEMORY,
                         "cannot start %u host threads (%s): lower the setting 'threads'", threads,
                         strerror(failure));
  if (sim_has_failed(chip)) return launch->error->code;
  if (!s.ready.first && !s.parked.first) return TANTO_OK;
  return sim_report_stall(chip, sim_cancelled(chip) ? TANTO_CANCELLED : TANTO_DEADLOCK);
}
