#include "src/base/stack.h"

#include <pthread.h>

static uintptr_t stack_bottom(void) {
  static _Thread_local void *bottom;
  static _Thread_local bool was_asked;
  pthread_attr_t attributes;
  if (!was_asked && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &bottom, &(size_t){0});
    pthread_attr_destroy(&attributes);
  }
  was_asked = true;
  return (uintptr_t)bottom;
}

bool host_has_stack(size_t kib) {
  return (uintptr_t)__builtin_frame_address(0) - stack_bottom() >= kib << 10;
}

tanto_status host_check_stack(size_t kib, const char *work) {
  if (host_has_stack(kib)) return TANTO_OK;
  return host_fail(TANTO_OUT_OF_MEMORY,
                   "%s needs %zu KiB of free stack, and this thread has less: give it 256 KiB",
                   work, kib);
}
