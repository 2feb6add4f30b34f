#ifndef HOST_DEVICE_H
#define HOST_DEVICE_H

#include "sim/chip/chip.h"
#include "src/launch/queue.h"

enum { HOST_QUEUES = 2 };

struct tanto_platform {
  host_object object;
};

struct tanto_device {
  host_object object;
  atomic_bool closed;
  sim_chip chip;
  tanto_queue queues[HOST_QUEUES];
  pthread_mutex_t queue_lock; /* guards both queues, and all below */
  bool chip_busy;             /* a request is using the cores or their L1 */
  struct host_postmortem *postmortems;
};

static inline const sim_arch *host_arch(const void *object) {
  return ((const host_object *)object)->device->chip.arch;
}

static inline sim_memory *host_memory(const void *object) {
  return &((const host_object *)object)->device->chip.memory;
}

#endif
