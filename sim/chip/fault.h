/* How a kernel's mistake becomes the launch's error, or a warning. */
#pragma once

#include "sim/chip/chip.h"

/* Reports the kernel's current place and primitive, and returns SIM_FAILED. If several cores fail
   at once the lowest is kept, so that the report does not depend on the threads. */
__attribute__((cold)) sim_step sim_fail(sim_kernel *kernel, tanto_status code, const char *format,
                                        ...) SIM_PRINTF(3, 4);

/* For a mistake that is safe to run on from: a warning, and SIM_OK, if `allow` lists its code. */
__attribute__((cold)) sim_step sim_find(sim_kernel *kernel, tanto_status code, const char *format,
                                        ...) SIM_PRINTF(3, 4);
/* For an access that reaches memory that nothing owns: `out_of_bounds`, as far as the rule says. */
sim_step sim_trespass(sim_kernel *kernel, sim_rule rule, const char *format, ...) SIM_PRINTF(3, 4);
/* Adds to the report's warnings. Those of one format and place are counted as one. */
__attribute__((cold)) void sim_warn(sim_kernel *kernel, tanto_status code, const char *format, ...)
    SIM_PRINTF(3, 4);

static inline bool sim_checks(const sim_kernel *kernel, sim_check level) {
  return kernel->chip->launch->settings.check >= level;
}

/* Fills in the error's file, line, kernel and core. */
void sim_blame(sim_error *error, const sim_kernel *kernel);

sim_place sim_locate(const sim_kernel *kernel, sim_site site);

/* Small enough to return by value, so that a report can use several. */
typedef struct sim_label {
  char text[96];
} sim_label;

/* The kernel's name for a circular buffer, quoted, or else "buffer N". */
sim_label sim_cb_label(const sim_kernel *kernel, uint32_t cb);
/* The argument that is this pipe or semaphore, or NULL. */
const sim_arg *sim_find_arg(const sim_kernel *kernel, sim_arg_type type, uint32_t index);
