/* On whose behalf the runtime works: a Lua state, with its limits, settings and recording. A plain
 * C host is no caller, and has no limits. Each check returns TANTO_OK, or reports TANTO_DENIED. */
#pragma once

#include <stdatomic.h>

#include "sim/base/error.h"
#include "sim/observers/timing/trace.h"
#include "src/base/settings.h"

/* It outlives its state for as long as something is charged to it or queued for it. */
typedef struct host_caller {
  atomic_size_t references;
  atomic_bool interrupted; /* a signal handler may set it: a blocking call then cancels */
  atomic_bool is_gone;     /* its state was closed */
  _Atomic uint64_t charged;
  _Atomic uint64_t memory_limit; /* that of `limits`, for other threads */

  sim_trace_sink traces;
  struct host_recording *recording; /* the open one, under the lock of `traces` */

  /* Only for the state's own thread. */
  tanto_limits limits;
  host_choices settings;
  tanto_callbacks callbacks;
  bool has_callbacks;
  bool over_memory_limit; /* that was the cause of the last refusal */
} host_caller;

extern _Thread_local host_caller *host_current_caller;

/* Without limits. NULL if there is no memory. */
host_caller *host_caller_create(void);
/* These accept NULL. */
host_caller *host_caller_retain(host_caller *caller);
void host_caller_release(host_caller *caller);
/* NULL lifts them all. */
void host_caller_set_limits(host_caller *caller, const tanto_limits *limits);

tanto_status host_may_open(const char *path, tanto_file_access access);
tanto_status host_may_run_compiler(void);
tanto_status host_may_close(void);
tanto_status host_may_configure(void);
bool host_interrupted(void);

/* Memory that counts against a caller's limit. It starts zeroed, and one thread uses it at a time.
 */
typedef struct host_charge {
  host_caller *caller;
  uint64_t bytes;
} host_charge;

/* Adds to the charge. It stays with the caller that it was first made to. */
tanto_status host_charge_to(host_caller *caller, uint64_t bytes, host_charge *charge);
/* The same for memory that is already in use. Past the limit, later charges are refused. */
void host_overdraw(host_caller *caller, uint64_t bytes, host_charge *charge);
void host_refund_down_to(host_charge *charge, uint64_t bytes);

static inline tanto_status host_charge_memory(uint64_t bytes, host_charge *charge) {
  return host_charge_to(host_current_caller, bytes, charge);
}

static inline void host_refund(host_charge *charge) { host_refund_down_to(charge, 0); }

/* The current caller's own, or else the process's. */
tanto_callbacks host_callbacks(void);
/* Standard output and standard error: where a script's output goes if its host has not said. */
extern const tanto_callbacks host_console;
static inline bool host_goes_to_console(const tanto_callbacks *callbacks) {
  return callbacks->warning == host_console.warning;
}

/* For a launch, whose data points at its tanto_callbacks. A print gives 0, or the errno with which
   the console refused it. */
int host_deliver_print(void *callbacks, const char *line);
void host_deliver_warning(void *callbacks, const sim_error *warning);

#define HOST_LOST_FAILURE "a request failed, and nobody waited for it: "
void host_warn_of_lost_failure(const tanto_callbacks *callbacks, const sim_error *failure);
