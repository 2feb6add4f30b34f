/* The observer that stops a launch: at a line, after a step, or when a watch sees something. */
#pragma once

#include "sim/chip/chip.h"

typedef struct sim_l1_place {
  uint32_t core, address;
} sim_l1_place;

/* Where to stop. */
typedef struct sim_points {
  sim_place *lines; /* their files as the kernels' code spells them */
  size_t line_count;
  sim_l1_place *addresses;
  size_t address_count;
  bool nan, findings;
  sim_cores cores; /* where the lines and NaNs count */
} sim_points;

/* At the start no kernel has run, and the owner can choose its points. */
/* clang-format off */
#define SIM_STOP_REASONS(X) \
  X(START, start) X(BREAKPOINT, breakpoint) X(STEP, step) X(INTERRUPT, interrupt) X(NAN, nan) \
  X(WRITE, write) X(WARNING, warning) X(ERROR, error)
/* clang-format on */
#define SIM_STOP_REASON(upper, lower) SIM_STOP_##upper,
typedef enum sim_stop_reason { SIM_STOP_REASONS(SIM_STOP_REASON) } sim_stop_reason;
#undef SIM_STOP_REASON

typedef enum sim_action { SIM_CONTINUE, SIM_STEP, SIM_NEXT, SIM_FINISH, SIM_ABORT } sim_action;

extern const char *const sim_stop_reason_names[], *const sim_action_names[];

typedef struct sim_stop {
  sim_stop_reason reason;
  sim_chip *chip;
  sim_kernel *kernel;  /* NULL at the start. The owner may choose another, to step that one. */
  const char *message; /* what a watch has seen, or NULL */
} sim_stop;

typedef struct sim_debugging {
  /* If true, the launch's code must have symbols. If false, the only stop is at the start. */
  bool can_stop;
  sim_points points; /* they change only during a stop */
  /* The whole chip stands still until these return. `on_end` is called once the launch is over. */
  sim_action (*on_stop)(void *data, sim_stop *stop);
  void (*on_end)(void *data);
  void *data;
  atomic_bool is_interrupted;
} sim_debugging;

sim_observer sim_debugger(sim_debugging *debugging);

/* From any thread, while the launch runs: it stops at the next line that any kernel comes to. */
void sim_debugger_interrupt(sim_debugging *debugging, sim_chip *chip);
