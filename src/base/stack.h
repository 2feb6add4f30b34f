/* A host may call from a thread with a small stack. Work that would overrun it is refused. */
#pragma once

#include "src/base/object.h"

/* What must be left, in KiB. */
enum {
  HOST_STACK_TO_OPEN = 17,
  HOST_STACK_TO_CALL = 48,
  HOST_STACK_TO_COMPILE = 64,
  HOST_STACK_FOR_METAL = 192
};

/* True on a stack that is not the thread's own, such as a fibre's, whose size is unknown. */
bool host_has_stack(size_t kib);
/* Fails with out_of_memory. `work` completes "... needs". */
tanto_status host_check_stack(size_t kib, const char *work);
