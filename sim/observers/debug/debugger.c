#include "sim/observers/debug/debugger.h"

#include <stdlib.h>

#include "sim/chip/fault.h"
#include "sim/chip/inquiry.h"
#include "sim/observers/debug/watches.h"

#define NAME(upper, lower) #lower,
const char *const sim_stop_reason_names[] = {SIM_STOP_REASONS(NAME) NULL};
const char *const sim_action_names[] = {"continue", "step", "next", "finish", "abort", NULL};

#define EACH_KERNEL(kernel, chip)                                                             \
  for (sim_core *core_ = (chip)->cores; core_ < (chip)->cores + sim_core_count((chip)->arch); \
       core_++)                                                                               \
    for (sim_kernel *kernel = core_->kernels; (kernel) < core_->kernels + SIM_KERNEL_KINDS;   \
         (kernel)++)                                                                          \
      if ((kernel)->state != SIM_ABSENT)

/* A step, and where it began. */
typedef struct stride {
  const sim_kernel *kernel;
  sim_place place;
  uint32_t depth;
  uint32_t too_deep; /* it runs through the lines at this depth and beyond */
} stride;

static const uint32_t NO_DEPTH = UINT32_MAX;

typedef struct debugger {
  sim_debugging *owner;
  stride stride;
  sim_watches watches;
  size_t warnings_shown;
} debugger;

static bool is_breakpoint(const sim_points *points, sim_place place) {
  for (size_t i = 0; i < points->line_count; i++)
    if (sim_same_line(points->lines[i], place)) return true;
  return false;
}

typedef struct wanted_lines {
  const sim_points *points;
  const sim_code *code;
  uint64_t bits;
} wanted_lines;

static void want_if_breakpoint(void *data, sim_place place) {
  wanted_lines *wanted = data;
  if (is_breakpoint(wanted->points, place)) wanted->bits |= sim_line_bit(place.line);
}

static void ask_for_lines(const debugger *d, sim_chip *chip) {
  const sim_points *points = &d->owner->points;
  wanted_lines by_kind[SIM_KERNEL_KINDS] = {0};
  EACH_KERNEL(kernel, chip) {
    wanted_lines *wanted = &by_kind[kernel->kind];
    const sim_code *code = kernel->config->code;
    if (wanted->code != code && points->line_count > 0) {
      *wanted = (wanted_lines){points, code};
      code->class->each_line(code, want_if_breakpoint, wanted);
    }
    uint64_t bits = sim_cores_has(&points->cores, kernel->core->index) ? wanted->bits : 0;
    sim_ask_for_lines(kernel, kernel == d->stride.kernel ? UINT64_MAX : bits);
  }
}

static stride stride_from(const sim_kernel *kernel, sim_action action) {
  if (!kernel || action == SIM_CONTINUE || action == SIM_ABORT) return (stride){0};
  if (kernel->state != SIM_LIVE) return (stride){kernel, .depth = NO_DEPTH, NO_DEPTH};
  uint32_t depth = sim_class_of(kernel)->depth(kernel);
  return (stride){kernel, sim_locate(kernel, kernel->site), depth,
                  action == SIM_STEP ? NO_DEPTH : depth + (action == SIM_NEXT)};
}

/* Returns whether the launch goes on. */
static bool halt(debugger *d, sim_stop stop) {
  sim_action action = d->owner->on_stop(d->owner->data, &stop);
  d->stride = stride_from(stop.kernel, action);
  atomic_store(&d->owner->is_interrupted, false);
  if (d->owner->can_stop) ask_for_lines(d, stop.chip);
  return action != SIM_ABORT;
}

static sim_step cancel(sim_kernel *kernel) {
  return sim_fail(kernel, TANTO_CANCELLED, "the launch was ended in the debugger");
}

static sim_step halt_at(debugger *d, sim_kernel *kernel, sim_stop_reason reason,
                        const char *message) {
  return halt(d, (sim_stop){reason, kernel->chip, kernel, message}) ? SIM_OK : cancel(kernel);
}

/* Stops at a finding. If the launch is then aborted, returns the finding's kernel; else NULL. */
static sim_kernel *halt_for(debugger *d, sim_chip *chip, sim_stop_reason reason,
                            const sim_error *finding) {
  if (!d->owner->points.findings) return NULL;
  EACH_KERNEL(kernel, chip) {
    if (sim_is_blamed(kernel, finding))
      return halt(d, (sim_stop){reason, chip, kernel, finding->message.chars}) ? NULL : kernel;
  }
  return NULL;
}

/* Stops at each new warning. The result is that of halt_for. */
static sim_kernel *show_warnings(debugger *d, sim_chip *chip) {
  sim_kernel *ended = NULL;
  while (!ended && d->warnings_shown < chip->warnings.count)
    ended =
        halt_for(d, chip, SIM_STOP_WARNING, sim_warning_at(&chip->warnings, d->warnings_shown++));
  return ended;
}

/* The rest of a line, after a call that it has made, is no new step. */
static bool ends_stride(const stride *s, const sim_kernel *kernel, sim_place place, bool is_first) {
  uint32_t depth = sim_class_of(kernel)->depth(kernel);
  return depth < s->too_deep && (depth != s->depth || is_first || !sim_same_line(place, s->place));
}

/* The caller's line may call another function, which is as deep as this one was. */
static sim_step see_leave(stride *s, const sim_kernel *kernel) {
  if (kernel == s->kernel && s->too_deep != NO_DEPTH)
    s->too_deep = (uint32_t)sim_min(s->too_deep, sim_class_of(kernel)->depth(kernel));
  return SIM_OK;
}

static sim_step see_line(debugger *d, sim_kernel *kernel, bool is_first) {
  const sim_points *points = &d->owner->points;
  sim_place place = sim_locate(kernel, kernel->site);
  if (is_first && sim_cores_has(&points->cores, kernel->core->index) &&
      is_breakpoint(points, place))
    return halt_at(d, kernel, SIM_STOP_BREAKPOINT, NULL);
  if (atomic_load(&d->owner->is_interrupted)) return halt_at(d, kernel, SIM_STOP_INTERRUPT, NULL);
  if (kernel == d->stride.kernel && ends_stride(&d->stride, kernel, place, is_first))
    return halt_at(d, kernel, SIM_STOP_STEP, NULL);
  return SIM_OK;
}

static sim_step see_effect(debugger *d, sim_kernel *kernel) {
  const sim_points *points = &d->owner->points;
  sim_kernel *ended = show_warnings(d, kernel->chip);
  if (ended) return cancel(ended);
  sim_label seen;
  if (sim_watches_saw_write(&d->watches, kernel, &seen))
    SIM_TRY(halt_at(d, kernel, SIM_STOP_WRITE, seen.text));
  if (sim_watches_saw_nan(&d->watches, points, kernel, &seen))
    SIM_TRY(halt_at(d, kernel, SIM_STOP_NAN, seen.text));
  return SIM_OK;
}

static sim_step see(void *state, sim_kernel *kernel, const sim_event *event) {
  debugger *d = state;
  if (sim_cancelled(kernel->chip) || sim_has_failed(kernel->chip)) return SIM_OK;
  if (event->kind == SIM_EVENT_LINE) return see_line(d, kernel, event->is_first);
  if (event->kind == SIM_EVENT_LEAVE) return see_leave(&d->stride, kernel);
  if (event->kind == SIM_EVENT_EFFECT || event->kind == SIM_EVENT_RETURN)
    return see_effect(d, kernel);
  kernel->asked.effect |= sim_watches_expect(&d->watches, &d->owner->points, kernel, event);
  return SIM_OK;
}

static void *begin(sim_chip *chip, void *data) {
  debugger *d = calloc(1, sizeof *d);
  if (!d) return NULL;
  d->owner = data;
  if (d->owner->can_stop) chip->listeners.inquirer = (struct sim_listener){see, d};
  if (!halt(d, (sim_stop){SIM_STOP_START, chip})) atomic_store(chip->launch->cancelled, true);
  return d;
}

/* Some findings come only once all kernels have returned. */
static tanto_status show_last_findings(debugger *d, sim_chip *chip, tanto_status status) {
  sim_kernel *ended = show_warnings(d, chip);
  if (status != TANTO_OK && !ended) halt_for(d, chip, SIM_STOP_ERROR, chip->launch->error);
  if (status != TANTO_OK || !ended) return status;
  cancel(ended);
  return TANTO_CANCELLED;
}

static tanto_status end(sim_chip *chip, void *state, tanto_status status) {
  debugger *d = state;
  if (status != TANTO_CANCELLED) status = show_last_findings(d, chip, status);
  d->owner->on_end(d->owner->data);
  chip->listeners.inquirer = (struct sim_listener){0};
  free(d);
  return status;
}

sim_observer sim_debugger(sim_debugging *debugging) {
  bool can_stop = debugging->can_stop;
  return (sim_observer){begin, can_stop ? see : NULL, end, !can_stop, debugging};
}

void sim_debugger_interrupt(sim_debugging *debugging, sim_chip *chip) {
  atomic_store(&debugging->is_interrupted, true);
  for (uint32_t core = 0; core < sim_core_count(chip->arch); core++)
    for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++)
      sim_ask_for_lines(&chip->cores[core].kernels[kind], UINT64_MAX);
}
