/* One transfer or launch on a queue. */
#pragma once

#include "sim/chip/launch.h"
#include "src/base/caller.h"
#include "src/base/object.h"

/* What a read or a write covers. */
typedef struct host_reach {
  enum { HOST_WHOLE, HOST_PART, HOST_BY_ADDRESS } kind;
  uint64_t offset; /* of a part */
  bool in_dram;    /* these two are by address */
  sim_page place;
} host_reach;

struct tanto_request {
  host_object object;
  enum { HOST_READ, HOST_WRITE, HOST_LAUNCH, HOST_FINISH } kind;
  tanto_queue *queue;
  host_caller *caller;
  double launch_seconds, call_seconds, cutoff; /* the caller's, as when it was enqueued */
  bool blocking;
  tanto_callbacks callbacks; /* as when it was enqueued */
  uint64_t serial, number;   /* among the queue's requests, and among the caller's */
  tanto_status dropped_by;   /* the failure of an earlier request, if that dooms this one */
  tanto_request *next;

  /* Let go as soon as the request is done. */
  tanto_global *global;
  void *host_array;
  size_t bytes;
  host_reach reach;
  sim_settings settings; /* of a read, as when it was enqueued */
  struct host_snapshot *snapshot;
  struct host_failure *failure; /* where the queue notes it, should it fail unwatched */

  atomic_bool cancelled, done;
  atomic_bool is_excused; /* the host stopped it with its script, so it drops no later request */
  _Atomic double started; /* 0 until a launch has the chip */
  sim_progress progress;
  tanto_status status;
  sim_error *error; /* NULL on success, or if there was no memory for it */
  tanto_report report;
  struct host_counts *counts; /* the rest of the report */
};

/* Whether the request needs the cores or their L1, which the two queues must not use at once. A
   transfer of a part counts too, since another request may be using the rest of its buffer. */
bool host_request_needs_chip(const tanto_request *request);
tanto_status host_request_run(tanto_request *request, sim_error *error);
/* Keeps the outcome, and drops what only the work needed. */
void host_request_settle(tanto_request *request, tanto_status status, const sim_error *error);
