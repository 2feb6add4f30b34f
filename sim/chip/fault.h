/* How a kernel's mistake becomes the launch's error, or a warning. */
#pragma once

#include "sim/chip/chip.h"

typedef enum sim_severity {
  SIM_WARNING, /* those of one format and place are counted as one */
  SIM_FINDING, /* safe to run on from: an error, but a warning if `allow` lists its code */
  SIM_FAILURE,
} sim_severity;

/* Reports the kernel's current place and primitive. Returns SIM_FAILED for an error. If several
   cores fail at once the lowest is kept, so that the report does not depend on the threads. */
__attribute__((cold)) sim_step sim_report(sim_kernel *kernel, sim_severity severity,
                                          tanto_status code, const char *format, ...)
    SIM_PRINTF(4, 5);
/* The same for a step that the kernel took earlier, and that has only now shown what it was. */
__attribute__((cold)) sim_step sim_report_at(sim_kernel *kernel, sim_site site,
                                             sim_severity severity, tanto_status code,
                                             const char *format, ...) SIM_PRINTF(5, 6);

#define sim_fail(kernel, ...) sim_report(kernel, SIM_FAILURE, __VA_ARGS__)
#define sim_find(kernel, ...) sim_report(kernel, SIM_FINDING, __VA_ARGS__)
#define sim_warn(kernel, ...) ((void)sim_report(kernel, SIM_WARNING, __VA_ARGS__))

/* A finding that is only a warning for now, if there is somewhere to keep its error. The first
 * stays. */
sim_step sim_put_off(sim_kernel *kernel, sim_error *kept, tanto_status code, const char *format,
                     va_list args);
/* Fails with that error after all, because of what this kernel is doing. */
sim_step sim_raise(sim_kernel *kernel, const sim_error *kept, const char *deed);

/* For an access that reaches memory that nothing owns: `out_of_bounds`, as far as the rule says. */
sim_step sim_trespass(sim_kernel *kernel, sim_rule rule, const char *format, ...) SIM_PRINTF(3, 4);

static inline bool sim_checks(const sim_kernel *kernel, sim_check level) {
  return kernel->chip->launch->settings.check >= level;
}

/* Fills in the error's file, line, kernel and core. */
void sim_blame(sim_error *error, const sim_kernel *kernel);
bool sim_is_blamed(const sim_kernel *kernel, const sim_error *error);

sim_place sim_locate(const sim_kernel *kernel, sim_site site);
/* What the kernel has written there, which may have come to the primitive by way of our headers.
 * NULL if there is neither. */
const char *sim_call_name(const sim_kernel *kernel, sim_site site, const sim_primitive *primitive);

/* Small enough to return by value, so that a report can use several. */
typedef struct sim_label {
  char text[96];
} sim_label;

/* The kernel's name for a circular buffer, quoted, or else "buffer N". */
sim_label sim_cb_label(const sim_kernel *kernel, uint32_t cb);
/* The least call that waits for a request to come to this stage, as the kernel would write it. */
sim_label sim_barrier_for(const sim_kernel *kernel, uint32_t noc, sim_manner manner,
                          sim_stage stage);
/* The argument that is this pipe or semaphore, or NULL. */
const sim_arg *sim_find_arg(const sim_kernel *kernel, sim_arg_type type, uint32_t index);
