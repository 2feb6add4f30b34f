#include "src/base/object.h"

#include <stdlib.h>

const char *tanto_version(void) { return TANTO_VERSION; }

static _Thread_local sim_error last_error;

sim_error *host_error(void) { return &last_error; }

tanto_error host_error_view(const sim_error *error) {
  return (tanto_error){.code = error->code,
                       .message = error->message.chars,
                       .file = error->file[0] ? error->file : NULL,
                       .line = error->line,
                       .kernel = error->kernel,
                       .core_x = error->core_x,
                       .core_y = error->core_y,
                       .limit = error->limit};
}

const tanto_error *tanto_last_error(void) {
  static _Thread_local tanto_error view;
  view = host_error_view(&last_error);
  return &view;
}

static bool is_listed(const char *const *names, unsigned value) {
  for (unsigned i = 0; names[i]; i++)
    if (i == value) return true;
  return false;
}

const char *tanto_status_name(tanto_status status) {
  return is_listed(sim_status_names, status) ? sim_status_names[status] : "unknown";
}

tanto_status host_fail(tanto_status code, const char *format, ...) {
  va_list args;
  va_start(args, format);
  sim_error_vset(&last_error, code, format, args);
  va_end(args);
  return code;
}

void *host_allocate(size_t count, size_t bytes) {
  void *memory = calloc(count ? count : 1, bytes);
  if (!memory)
    host_fail(TANTO_OUT_OF_MEMORY, "the host has no memory for %zu bytes", count * bytes);
  return memory;
}

void *host_new(size_t bytes, tanto_device *device, void (*destroy)(void *)) {
  host_object *object = host_allocate(1, bytes);
  if (object) *object = (host_object){1, object, host_retain(device), destroy};
  return object;
}

void *host_retain(void *object) {
  if (object) atomic_fetch_add(&((host_object *)object)->owner->references, 1);
  return object;
}

void host_release(void *object) {
  host_object *whole = object ? ((host_object *)object)->owner : NULL;
  while (whole && atomic_fetch_sub(&whole->references, 1) == 1) {
    host_object *device = (host_object *)whole->device;
    if (device == whole) device = NULL;
    if (whole->destroy) whole->destroy(whole);
    host_refund(&whole->charge);
    free(whole);
    whole = device;
  }
}

tanto_status host_check_reserved(const uint64_t *words, size_t count, const char *what) {
  for (size_t i = 0; i < count; i++)
    if (words[i])
      return host_fail(TANTO_BAD_ARGUMENT,
                       "the reserved part of the %s is not zero: zero the struct, or use a library "
                       "as new as its header (this one is " TANTO_VERSION ")",
                       what);
  return TANTO_OK;
}

tanto_status host_check_enum(const char *what, const char *const *names, unsigned value) {
  if (is_listed(names, value)) return TANTO_OK;
  return host_fail(TANTO_BAD_ARGUMENT, "%u is not a %s", value, what);
}
