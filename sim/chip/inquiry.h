/* The events that only a debugger sees. A kernel sends them only where the debugger has asked. */
#pragma once

#include "sim/chip/chip.h"

/* A kernel's `asked.lines` is a set of these bits. Many lines share a bit, so the debugger must
   check the line itself. */
static inline uint64_t sim_line_bit(uint32_t line) { return UINT64_C(1) << line % 64; }

/* Another thread may ask for all lines, to interrupt the launch. */
static inline uint64_t sim_asked_lines(const sim_kernel *kernel) {
  return atomic_load_explicit(&kernel->asked.lines, memory_order_relaxed);
}

static inline void sim_ask_for_lines(sim_kernel *kernel, uint64_t lines) {
  atomic_store_explicit(&kernel->asked.lines, lines, memory_order_relaxed);
}

static inline sim_step sim_answer(sim_kernel *kernel, const sim_event *event) {
  const struct sim_listener *inquirer = &kernel->chip->listeners.inquirer;
  return inquirer->see ? inquirer->see(inquirer->state, kernel, event) : SIM_OK;
}

static inline sim_step sim_tell_line(sim_kernel *kernel, bool is_first) {
  return sim_answer(kernel, &(sim_event){SIM_EVENT_LINE, .is_first = is_first});
}

/* True while the debugger is stepping. */
static inline bool sim_asked_all_lines(const sim_kernel *kernel) {
  return sim_asked_lines(kernel) == UINT64_MAX;
}

static inline void sim_tell_leave(sim_kernel *kernel) {
  sim_answer(kernel, &(sim_event){SIM_EVENT_LEAVE});
}

/* After a call or an access. */
static inline sim_step sim_tell_effect(sim_kernel *kernel) {
  if (!kernel->asked.effect) return SIM_OK;
  kernel->asked.effect = false;
  return sim_answer(kernel, &(sim_event){SIM_EVENT_EFFECT});
}
