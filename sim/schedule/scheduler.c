#include "sim/schedule/scheduler.h"

#include <inttypes.h>
#include <string.h>

#include "sim/chip/fault.h"
#include "sim/chip/fit.h"
#include "sim/compute/state.h"
#include "sim/compute/trace.h"
#include "sim/schedule/deadlock.h"

/* Instructions that a core runs between two looks at the rest of the launch. */
enum { SLICE = 1 << 16, LOCK_SPINS = 200 };
/* How many of those a core that reads L1 gets in a row, while it seems to be at work. */
enum { MOST_SLICES = 64 };

_Static_assert((int)SIM_MAX_CORES <= (int)SIM_MAX_WORKERS, "each core may have a thread");

typedef struct core_list {
  sim_core *first, *last;
} core_list;

/* A core is parked when it could do nothing, and no other core did anything meanwhile. Whatever
   any core does wakes them all. So when only parked cores are left, that is a deadlock. */
typedef struct scheduler {
  sim_chip *chip;
  pthread_mutex_t lock; /* guards all below */
  pthread_cond_t changed;
  core_list ready, parked;
  uint32_t running, sleeping;
  uint64_t epoch; /* counts the visits that did something */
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

static void note_work(sim_core *core) {
  uint32_t work = atomic_load_explicit(&core->work, memory_order_relaxed);
  atomic_store_explicit(&core->work, work + 1, memory_order_relaxed);
}

/* How often a waiting kernel goes round depends on the host's speed, and is not its fault. */
static bool waits_for_work(sim_kernel *kernel) {
  uint32_t before = kernel->work_of_others;
  kernel->work_of_others = 0;
  for (uint32_t i = 0; i < sim_core_count(kernel->chip->arch); i++)
    if (i != kernel->core->index) kernel->work_of_others += kernel->chip->cores[i].work;
  return kernel->spins && kernel->work_of_others != before;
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
  if (kernel->progressed) note_work(kernel->core);
  bool is_overdue = !kernel->progressed && step == SIM_PREEMPTED &&
                    kernel->steps - kernel->steps_at_progress >= limit;
  if (kernel->progressed || (is_overdue && waits_for_work(kernel)))
    kernel->steps_at_progress = kernel->steps;
  else if (is_overdue)
    return sim_fail(kernel, TANTO_STEP_LIMIT,
                    "%" PRIu64 " instructions ran without a push, a pop or a semaphore signal: "
                    "end this loop, or raise step_limit",
                    limit);
  kernel->progressed = false;
  return step;
}

/* Gives each kernel a turn, in the order that data flows. Returns how much they did. */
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

typedef enum verdict { IS_BUSY, SEEMS_BUSY, SEEMS_TO_SPIN } verdict;

/* After a slice. A kernel that has read L1 may be waiting for another core to change it. */
static verdict judge(sim_core *core) {
  verdict worst = IS_BUSY;
  for (sim_kernel *kernel = core->kernels; kernel < core->kernels + SIM_KERNEL_KINDS; kernel++) {
    bool polled = kernel->polled && kernel->state == SIM_LIVE;
    const sim_code_class *class = polled ? sim_class_of(kernel) : NULL;
    kernel->spins = polled && !(class->seems_busy && class->seems_busy(kernel));
    kernel->polled = false;
    if (polled) worst = sim_max(worst, kernel->spins ? SEEMS_TO_SPIN : SEEMS_BUSY);
  }
  if (worst != SEEMS_TO_SPIN) note_work(core);
  return worst;
}

/* Runs a core while it can go on, since its L1 is in the host's cache. It gives way early only if
   it may be spinning on another core. Returns whether it did anything. */
static bool visit(const sim_chip *chip, sim_core *core) {
  bool moved = false, failed = false;
  for (uint64_t spent = 0, doubted = 0;;) {
    uint64_t work = run_round(core, &failed);
    if (work == 0 && moved) note_work(core);
    moved |= work > 0;
    if (work == 0 || failed || sim_cancelled(chip)) return moved;
    spent += work;
    if (spent < SLICE) continue;
    verdict seen = judge(core);
    doubted += seen == SEEMS_BUSY;
    if (seen == SEEMS_TO_SPIN || doubted == MOST_SLICES || sim_has_failed(chip)) return moved;
    spent = 0;
  }
}

/* The lock is held for a few instructions: sleeping on it would cost far more. */
static void lock(scheduler *s) {
  for (int i = 0; i < LOCK_SPINS; i++)
    if (pthread_mutex_trylock(&s->lock) == 0) return;
  pthread_mutex_lock(&s->lock);
}

static void put_back(scheduler *s, sim_core *core, bool moved, uint64_t epoch_before) {
  if (moved) {
    s->epoch++;
    append(&s->ready, s->parked);
    s->parked = (core_list){0};
  }
  if (is_unfinished(core)) push(s->epoch == epoch_before ? &s->parked : &s->ready, core);
  else if (s->chip->launch->progress) atomic_fetch_add(&s->chip->launch->progress->cores_done, 1);
  if (moved && s->sleeping > 0) pthread_cond_broadcast(&s->changed);
}

static void work(void *data) {
  scheduler *s = data;
  lock(s);
  while (!must_stop(s->chip) && (s->ready.first || s->running > 0)) {
    sim_core *core = pop(&s->ready);
    if (!core) {
      s->sleeping++;
      pthread_cond_wait(&s->changed, &s->lock);
      s->sleeping--;
      continue;
    }
    uint64_t epoch = s->epoch;
    s->running++;
    pthread_mutex_unlock(&s->lock);
    bool moved = visit(s->chip, core);
    lock(s);
    s->running--;
    put_back(s, core, moved, epoch);
  }
  pthread_cond_broadcast(&s->changed);
  pthread_mutex_unlock(&s->lock);
}

tanto_status sim_schedule(sim_chip *chip, uint32_t threads) {
  const sim_launch *launch = chip->launch;
  scheduler s = {chip, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
  uint32_t cores = 0;
  for (uint32_t i = 0; i < sim_core_count(chip->arch); i++) {
    if (!is_unfinished(&chip->cores[i])) continue;
    push(&s.ready, &chip->cores[i]);
    cores++;
  }
  if (cores == 0) return TANTO_OK;
  if (launch->progress) atomic_store(&launch->progress->cores, cores);

  threads = (uint32_t)sim_min(threads, cores);
  int failure = sim_workers_run(threads, work, &s);
  if (failure)
    return sim_error_set(launch->error, TANTO_OUT_OF_MEMORY,
                         "cannot start %u host threads (%s): lower the setting 'threads'", threads,
                         strerror(failure));
  if (sim_has_failed(chip)) return launch->error->code;
  if (!s.ready.first && !s.parked.first) return TANTO_OK;
  return sim_report_stall(chip, sim_cancelled(chip) ? TANTO_CANCELLED : TANTO_DEADLOCK);
}
