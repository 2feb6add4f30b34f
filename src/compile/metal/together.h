/* Builds that need nothing of each other run at once. */
#pragma once

#include "src/base/object.h"

/* Calls `step` with each index below `count`, on several threads that act for this one's caller.
   None is begun after a failure. The result and the report are those of the lowest that failed. */
tanto_status metal_run_together(size_t count, tanto_status (*step)(void *data, size_t index),
                                void *data);
