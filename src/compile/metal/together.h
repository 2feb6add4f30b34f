/* Runs independent builds in parallel. */
#pragma once

#include "src/base/object.h"

/* Calls `step` with each index below `count`, on several threads that act for this one's caller.
   No step starts after a failure. The result and the report are those of the lowest index that
   failed. */
tanto_status metal_run_together(size_t count, tanto_status (*step)(void *data, size_t index),
                                void *data);
