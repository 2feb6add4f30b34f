/* How a kernel's mistake becomes the launch's error, or a warning. */
#pragma once

#include "sim/chip/chip.h"

typedef enum sim_severity {
  SIM_WARNING, /* warnings with the same format string and line are counted as one */
  SIM_FINDING, /* an error, but only a warning if the setting `allow` lists its code */
  SIM_FAILURE,
} sim_severity;

/* Reports the kernel's current place and primitive. Returns SIM_FAILED for an error. If several
   cores fail at once the lowest is kept, so that the report does not depend on the threads. */
__attribute__((cold)) sim_step sim_report(sim_kernel *kernel, sim_severity severity,
                                          tanto_status code, const char *format, ...)
    SIM_PRINTF(4, 5);
/* The same for an earlier step, at `site`, that has only now turned out to be a mistake. */
__attribute__((cold)) sim_step sim_report_at(sim_kernel *kernel, sim_site site,
                                             sim_severity severity, tanto_status code,
                                             const char *format, ...) SIM_PRINTF(5, 6);

#define sim_fail(kernel, ...) sim_report(kernel, SIM_FAILURE, __VA_ARGS__)
#define sim_find(kernel, ...) sim_report(kernel, SIM_FINDING, __VA_ARGS__)
#define sim_warn(kernel, ...) ((void)sim_report(kernel, SIM_WARNING, __VA_ARGS__))

/* Defers a finding: reports a warning, and stores the error in `kept` unless that already has one.
   If `kept` is NULL, reports the finding at once. */
sim_step sim_put_off(sim_kernel *kernel, sim_error *kept, tanto_status code, const char *format,
                     va_list args);
/* Fails with a deferred error. `deed` says what the kernel has just done to make it matter. */
sim_step sim_raise(sim_kernel *kernel, const sim_error *kept, const char *deed);

/* Reports an access to unowned memory as `out_of_bounds`: an error, a warning or not at all, as the
   rule says. */
sim_step sim_trespass(sim_kernel *kernel, sim_rule rule, const char *format, ...) SIM_PRINTF(3, 4);

static inline bool sim_checks(const sim_kernel *kernel, sim_check level) {
  return kernel->chip->launch->settings.check >= level;
}

/* Fills in the error's file, line, kernel and core. */
void sim_blame(sim_error *error, const sim_kernel *kernel);
bool sim_is_blamed(const sim_kernel *kernel, const sim_error *error);

sim_place sim_locate(const sim_kernel *kernel, sim_site site);
/* The name of the call as the kernel's source has it, which may be a wrapper in our headers. Else
   the primitive's name, or NULL if there is no primitive. */
const char *sim_call_name(const sim_kernel *kernel, sim_site site, const sim_primitive *primitive);

/* Small enough to return by value, so that a report can use several. */
typedef struct sim_label {
  char text[96];
} sim_label;

/* The kernel's name for a circular buffer, quoted, or else "buffer N". */
sim_label sim_cb_label(const sim_kernel *kernel, uint32_t cb);
/* The weakest barrier that waits for a request to reach this stage, as the kernel would write
   it. */
sim_label sim_barrier_for(const sim_kernel *kernel, uint32_t noc, sim_manner manner,
                          sim_stage stage);
/* The argument that is this pipe or semaphore, or NULL. */
const sim_arg *sim_find_arg(const sim_kernel *kernel, sim_arg_type type, uint32_t index);
