#include "src/base/caller.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "sim/base/workers.h"
#include "src/base/file.h"

_Thread_local host_caller *host_current_caller;

static const tanto_limits no_limits = {
    .allow_compiler = true, .allow_close = true, .allow_configure = true};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the list */
static host_caller *open_callers;

host_caller *host_caller_open(const void *state) {
  host_caller *caller = malloc(sizeof *caller);
  if (!caller) return NULL;
  pthread_mutex_lock(&lock);
  *caller = (host_caller){1,
                          state,
                          open_callers,
                          &open_callers,
                          .traces.lock = PTHREAD_MUTEX_INITIALIZER,
                          .limits = no_limits,
                          .deadline = INFINITY,
                          .cutoff = INFINITY};
  if (caller->next) caller->next->link = &caller->next;
  open_callers = caller;
  pthread_mutex_unlock(&lock);
  return caller;
}

void host_caller_close(host_caller *caller) {
  pthread_mutex_lock(&lock);
  *caller->link = caller->next;
  if (caller->next) caller->next->link = caller->link;
  pthread_mutex_unlock(&lock);
  atomic_store(&caller->is_gone, true);
  host_caller_release(caller);
}

host_caller *host_caller_find(const void *state) {
  pthread_mutex_lock(&lock);
  host_caller *caller = open_callers;
  while (caller && caller->state != state) caller = caller->next;
  host_caller_retain(caller);
  pthread_mutex_unlock(&lock);
  return caller;
}

size_t host_open_callers(void) {
  size_t count = 0;
  pthread_mutex_lock(&lock);
  for (const host_caller *caller = open_callers; caller; caller = caller->next) count++;
  pthread_mutex_unlock(&lock);
  return count;
}

host_caller *host_caller_retain(host_caller *caller) {
  if (caller) atomic_fetch_add(&caller->references, 1);
  return caller;
}

void host_caller_release(host_caller *caller) {
  if (caller && atomic_fetch_sub(&caller->references, 1) == 1) free(caller);
}

void host_caller_set_limits(host_caller *caller, const tanto_limits *limits) {
  caller->limits = limits ? *limits : no_limits;
  atomic_store(&caller->memory_limit, caller->limits.memory_bytes);
}

static const tanto_limits *current_limits(void) {
  return host_current_caller ? &host_current_caller->limits : &no_limits;
}

#define LIMIT_NAME(upper, lower) #lower,
const char *const host_limit_names[] = {HOST_LIMIT_MAP(LIMIT_NAME) NULL};

tanto_status host_deny(host_limit limit, const char *format, ...) {
  va_list args;
  va_start(args, format);
  sim_error_vset(host_error(), TANTO_DENIED, format, args);
  va_end(args);
  host_error()->limit = host_limit_names[limit];
  return TANTO_DENIED;
}

static tanto_status allow_if(bool allowed, host_limit limit, const char *action) {
  return allowed ? TANTO_OK : host_deny(limit, "the host does not let this script %s", action);
}

tanto_status host_may_run_compiler(void) {
  return allow_if(current_limits()->allow_compiler, HOST_ALLOW_COMPILER,
                  "run clang, which a Metal kernel needs");
}

tanto_status host_may_close(void) {
  return allow_if(current_limits()->allow_close, HOST_ALLOW_CLOSE, "close the device");
}

tanto_status host_may_configure(void) {
  return allow_if(current_limits()->allow_configure, HOST_ALLOW_CONFIGURE, "change the settings");
}

bool host_allows_file(const char *path, tanto_file_access access) {
  const tanto_limits *limits = current_limits();
  char real[PATH_MAX];
  return !limits->allow_file ||
         (host_real_path(path, real) && limits->allow_file(limits->data, real, access));
}

tanto_status host_refuse_file(const char *path, tanto_file_access access) {
  return host_deny(HOST_ALLOW_FILE, "the host does not let this script %s %s",
                   access == TANTO_FILE_WRITE ? "write" : "read", path);
}

tanto_status host_may_open(const char *path, tanto_file_access access) {
  return host_allows_file(path, access) ? TANTO_OK : host_refuse_file(path, access);
}

bool host_must_stop(host_caller *caller) {
  host_call call = atomic_load_explicit(&caller->call, memory_order_relaxed);
  if (call != HOST_IN_CALL) return call != HOST_NO_CALL;
  if (caller->deadline == INFINITY || sim_about_now() < caller->deadline) return false;
  atomic_compare_exchange_strong(&caller->call, &call, HOST_LATE);
  return true;
}

bool host_interrupted(void) {
  host_caller *caller = host_current_caller;
  return caller && (atomic_load(&caller->ctrl_c) || host_must_stop(caller));
}

tanto_status host_report_stop(const host_caller *caller, const char *work) {
  if (atomic_load(&caller->call) != HOST_LATE)
    return host_fail(TANTO_CANCELLED, "%s was interrupted", work);
  return host_deny(HOST_SECONDS, "%s ran past the host's limit of %g s for a call", work,
                   caller->call_seconds);
}

static void add_to(host_charge *charge, host_caller *caller, uint64_t bytes) {
  if (!charge->caller) charge->caller = host_caller_retain(caller);
  charge->bytes += bytes;
}

void host_overdraw(host_caller *caller, uint64_t bytes, host_charge *charge) {
  if (!caller || bytes == 0 || atomic_load(&caller->memory_limit) == 0) return;
  atomic_fetch_add(&caller->charged, bytes);
  add_to(charge, caller, bytes);
}

bool host_try_charge(host_caller *caller, uint64_t bytes, host_charge *charge) {
  if (!caller || bytes == 0) return true;
  if (charge->caller) caller = charge->caller;
  uint64_t limit = atomic_load(&caller->memory_limit), used = atomic_load(&caller->charged);
  if (limit == 0) return true;
  while (used <= limit && bytes <= limit - used) {
    if (!atomic_compare_exchange_weak(&caller->charged, &used, used + bytes)) continue;
    add_to(charge, caller, bytes);
    return true;
  }
  return false;
}

tanto_status host_charge_to(host_caller *caller, uint64_t bytes, host_charge *charge) {
  if (host_try_charge(caller, bytes, charge)) return TANTO_OK;
  if (charge->caller) caller = charge->caller;
  if (host_current_caller) host_current_caller->over_memory_limit = true;
  return host_deny(HOST_MEMORY_BYTES,
                   "%" PRIu64 " more bytes would pass the host's memory limit: the script holds "
                   "%" PRIu64 " of its %" PRIu64,
                   bytes, atomic_load(&caller->charged), atomic_load(&caller->memory_limit));
}

void host_refund_down_to(host_charge *charge, uint64_t bytes) {
  if (bytes >= charge->bytes) return;
  atomic_fetch_sub(&charge->caller->charged, charge->bytes - bytes);
  charge->bytes = bytes;
  if (bytes > 0) return;
  host_caller_release(charge->caller);
  charge->caller = NULL;
}
