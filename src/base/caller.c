#include "src/base/caller.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "src/base/file.h"

_Thread_local host_caller *host_current_caller;

static const tanto_limits no_limits = {
    .allow_compiler = true, .allow_close = true, .allow_configure = true};

host_caller *host_caller_create(void) {
  host_caller *caller = malloc(sizeof *caller);
  if (caller)
    *caller = (host_caller){
        .references = 1, .traces.lock = PTHREAD_MUTEX_INITIALIZER, .limits = no_limits};
  return caller;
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

static tanto_status allow_if(bool allowed, const char *action) {
  return allowed ? TANTO_OK : host_fail(TANTO_DENIED, "the host lets no script %s", action);
}

tanto_status host_may_run_compiler(void) {
  return allow_if(current_limits()->allow_compiler, "run clang, which a Metal kernel needs");
}

tanto_status host_may_close(void) {
  return allow_if(current_limits()->allow_close, "close the device");
}

tanto_status host_may_configure(void) {
  return allow_if(current_limits()->allow_configure, "change the settings");
}

tanto_status host_may_open(const char *path, tanto_file_access access) {
  const tanto_limits *limits = current_limits();
  char real[PATH_MAX];
  if (!limits->allow_file ||
      (host_real_path(path, real) && limits->allow_file(limits->data, real, access)))
    return TANTO_OK;
  return host_fail(TANTO_DENIED, "the host does not let this script %s %s",
                   access == TANTO_FILE_WRITE ? "write" : "read", path);
}

bool host_interrupted(void) {
  return host_current_caller && atomic_load(&host_current_caller->interrupted);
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

tanto_status host_charge_to(host_caller *caller, uint64_t bytes, host_charge *charge) {
  if (!caller || bytes == 0) return TANTO_OK;
  if (charge->caller) caller = charge->caller;
  uint64_t limit = atomic_load(&caller->memory_limit), used = atomic_load(&caller->charged);
  if (limit == 0) return TANTO_OK;
  while (used <= limit && bytes <= limit - used) {
    if (!atomic_compare_exchange_weak(&caller->charged, &used, used + bytes)) continue;
    add_to(charge, caller, bytes);
    return TANTO_OK;
  }
  if (host_current_caller) host_current_caller->over_memory_limit = true;
  return host_fail(TANTO_DENIED,
                   "%" PRIu64 " more bytes would pass the host's memory limit: the script holds "
                   "%" PRIu64 " of its %" PRIu64,
                   bytes, used, limit);
}

void host_refund_down_to(host_charge *charge, uint64_t bytes) {
  if (bytes >= charge->bytes) return;
  atomic_fetch_sub(&charge->caller->charged, charge->bytes - bytes);
  charge->bytes = bytes;
  if (bytes > 0) return;
  host_caller_release(charge->caller);
  charge->caller = NULL;
}
