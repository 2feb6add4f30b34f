/* A queue, and the thread that works through it. The device's queue_lock guards it. */
#pragma once

#include <pthread.h>

#include "src/launch/request.h"
#include "src/objects/device.h"

/* A failed non-blocking request, until a blocking call of the same caller collects it: one script's
   mistake is not another's. This is a copy, since a request keeps the device alive. */
typedef struct host_failure {
  struct host_failure *next;
  const host_caller *caller; /* only ever compared */
  uint64_t serial;
  bool for_console; /* the host has no callbacks for that caller */
  sim_error error;
} host_failure;

struct tanto_queue {
  host_object object;
  uint32_t id;
  pthread_t thread;
  bool has_thread, stopping;
  pthread_cond_t wake, settled;
  tanto_request *first, *last; /* the first may be running; the queue has a reference to each */
  uint64_t serials;

  struct host_failure *failures; /* at most one for each caller */
};

enum { HOST_QUEUES = 2 };

/* Every tanto_device is the start of one of these. */
typedef struct host_open_device {
  tanto_device device;
  struct host_open_device *next; /* among all that exist */
  const sim_arch *setting;       /* the value of `arch` when it was opened */
  atomic_bool is_frugal;         /* see frugal.h */
  tanto_queue queues[HOST_QUEUES];
  pthread_mutex_t queue_lock; /* guards both queues, and all below */
  bool chip_busy;             /* a request is using the cores or their L1 */
  struct host_postmortem *postmortems;
  uint32_t l1_touched[SIM_MAX_CORES];          /* by programs, if it is frugal */
  struct host_unowned_charge *unowned_charges; /* one for each caller; whoever has the chip adds */
} host_open_device;

static inline host_open_device *host_opened(tanto_device *device) {
  return (host_open_device *)device;
}

void host_queues_init(tanto_device *device);
/* Cancels all requests, and ends the threads. */
void host_queues_stop(tanto_device *device);

/* How long requests that nobody waits for may go on, once their script has ended. */
enum { HOST_CLOSING_SECONDS = 2 };
/* At the process's end: warns of the failures that scripts without callbacks never collected. */
void host_queues_tell_lost_failures(tanto_device *device);

/* Once they have stopped, and nothing refers to the device. */
void host_queues_destroy(tanto_device *device);
/* Waits for the last thread that outlived its device. */
void host_queues_join_orphan(void);

tanto_status host_queue_add(tanto_request *request);
/* Waits, and returns the request's outcome, or else the earlier failure that dropped it. */
tanto_status host_queue_await(tanto_request *request);

/* Cancels one caller's requests. */
void host_queue_cancel_for(tanto_queue *queue, const host_caller *caller);
/* Cancels a stopped script's requests on both queues, up to the number `last`. Its later requests
   will run. */
void host_queues_interrupt(tanto_device *device, const host_caller *caller, uint64_t last);
/* Whether the request has failed, and nobody has been told. */
bool host_queue_holds_failure(const tanto_request *request);
