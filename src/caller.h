/* What the code that called the runtime wants a say in. Each thread has its own, or none. */
#ifndef HOST_CALLER_H
#define HOST_CALLER_H

#include "tanto.h"

typedef struct host_caller {
  /* Asked a few times a second during a blocking call, with no lock held. Returning false cancels
     the caller's requests on that queue. */
  bool (*keep_waiting)(struct host_caller *caller, tanto_queue *queue);
} host_caller;

extern _Thread_local host_caller *host_current_caller;

#endif
