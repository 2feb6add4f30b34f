/* A caller is the Lua state on whose behalf the runtime works, with its limits, settings and
   recording. A plain C host has no caller, and so no limits. Each host_may function returns
   TANTO_OK, or reports TANTO_DENIED. */
#pragma once

#include <stdatomic.h>

#include "sim/base/error.h"
#include "sim/observers/timing/trace.h"
#include "src/base/settings.h"

/* The state of a host's call of a script. A call that must stop stays stopped until it ends. */
typedef enum host_call { HOST_NO_CALL, HOST_IN_CALL, HOST_INTERRUPTED, HOST_LATE } host_call;

/* A caller outlives its Lua state for as long as memory is charged to it or a request is queued. */
typedef struct host_caller {
  atomic_size_t references;
  const void *state;
  struct host_caller *next, **link; /* among the open ones; `link` is what points here */
  atomic_bool ctrl_c; /* a signal handler may set it: the first call to see it is cancelled */
  _Atomic host_call call;
  atomic_bool is_gone;       /* its state was closed */
  _Atomic uint64_t enqueued; /* how many requests, on all queues */
  _Atomic uint64_t charged;
  _Atomic uint64_t memory_limit; /* memory_bytes plus any reserve; any thread may read it */

  sim_trace_sink traces;
  struct host_recording *recording; /* the open one, under the lock of `traces` */

  /* Only for the state's own thread. */
  tanto_limits limits;
  double call_seconds; /* for each call; 0: any */
  double deadline;     /* of the call, or INFINITY */
  double cutoff;       /* when the call's non-blocking launches must end */
  host_choices settings;
  struct host_debugger *debugger; /* a reference, or NULL */
  tanto_callbacks callbacks;
  bool has_callbacks;
  bool over_memory_limit; /* the memory limit caused the last refusal on this thread */
} host_caller;

extern _Thread_local host_caller *host_current_caller;

/* Makes a caller without limits, or returns NULL. `state` identifies its Lua state. */
host_caller *host_caller_open(const void *state);
/* When that state closes. It drops the first reference. */
void host_caller_close(host_caller *caller);
/* From any thread: a reference to the state's caller, or NULL. */
host_caller *host_caller_find(const void *state);
size_t host_open_callers(void);
/* These accept NULL. */
host_caller *host_caller_retain(host_caller *caller);
void host_caller_release(host_caller *caller);
/* NULL lifts them all. */
void host_caller_set_limits(host_caller *caller, const tanto_limits *limits);

/* The limits that a script can meet. Those that are fields of tanto_limits have the same names. */
#define HOST_LIMIT_MAP(X)             \
  X(SECONDS, seconds)                 \
  X(LAUNCH_SECONDS, launch_seconds)   \
  X(MEMORY_BYTES, memory_bytes)       \
  X(ALLOW_FILE, allow_file)           \
  X(ALLOW_COMPILER, allow_compiler)   \
  X(ALLOW_CLOSE, allow_close)         \
  X(ALLOW_CONFIGURE, allow_configure) \
  X(OWN_DEVICE, device)               \
  X(SAFE_LIBRARY, library)
#define HOST_LIMIT(upper, lower) HOST_##upper,
typedef enum host_limit { HOST_LIMIT_MAP(HOST_LIMIT) } host_limit;
#undef HOST_LIMIT
extern const char *const host_limit_names[];

/* Reports TANTO_DENIED, and returns it. */
tanto_status host_deny(host_limit limit, const char *format, ...) SIM_PRINTF(2, 3);

/* Unlike the functions below, this one reports no error. */
bool host_allows_file(const char *path, tanto_file_access access);
tanto_status host_refuse_file(const char *path, tanto_file_access access);
tanto_status host_may_open(const char *path, tanto_file_access access);
tanto_status host_may_run_compiler(void);
tanto_status host_may_close(void);
tanto_status host_may_configure(void);

/* Whether the caller's call was interrupted or is out of time. On the state's own thread. */
bool host_must_stop(host_caller *caller);
/* Whether the current caller must stop, or has had a Ctrl-C. */
bool host_interrupted(void);
/* Reports why `work` is being stopped: as TANTO_CANCELLED, or as a refusal if the call is late. */
tanto_status host_report_stop(const host_caller *caller, const char *work);

/* Memory that counts against a caller's limit. It starts zeroed, and is not thread-safe. */
typedef struct host_charge {
  host_caller *caller;
  uint64_t bytes;
} host_charge;

/* Adds to the charge, if the limit leaves room. A charge stays with the first caller that paid. */
bool host_try_charge(host_caller *caller, uint64_t bytes, host_charge *charge);
/* The same, reporting a refusal. */
tanto_status host_charge_to(host_caller *caller, uint64_t bytes, host_charge *charge);
/* The same for memory that is already in use. Past the limit, later charges are refused. */
void host_overdraw(host_caller *caller, uint64_t bytes, host_charge *charge);
void host_refund_down_to(host_charge *charge, uint64_t bytes);

static inline tanto_status host_charge_memory(uint64_t bytes, host_charge *charge) {
  return host_charge_to(host_current_caller, bytes, charge);
}

static inline void host_refund(host_charge *charge) { host_refund_down_to(charge, 0); }

/* The current caller's callbacks, or else the process's. */
tanto_callbacks host_callbacks(void);
/* Standard output and standard error: where a script's output goes if its host has not said. */
extern const tanto_callbacks host_console;
static inline bool host_goes_to_console(const tanto_callbacks *callbacks) {
  return callbacks->warning == host_console.warning;
}

/* Each takes a tanto_callbacks. The first returns 0, or the errno of a failed write to the
   console. */
int host_deliver_print(void *callbacks, const char *line);
void host_deliver_warning(void *callbacks, const sim_error *warning);

#define HOST_LOST_FAILURE "a request failed, and nobody waited for it: "
void host_warn_of_lost_failure(const tanto_callbacks *callbacks, const sim_error *failure);
