/* A caller's debugger. A launch stops on its queue's thread, and hands the stop to the caller's
   thread, which waits for each launch as soon as it is enqueued. */
#pragma once

#include "sim/observers/debug/debugger.h"
#include "src/launch/deadline.h"
#include "src/launch/request.h"
#include "src/reports/taps.h"

typedef struct host_debugger {
  host_object object;
  sim_debugging debugging; /* its points are one block, which `lines` starts */
  bool takes_ctrl_c;       /* Ctrl-C stops the launch, instead of cancelling it */
  host_taps taps;

  /* Only for the caller's thread. */
  sim_action (*serve)(void *data, sim_stop_reason reason);
  void *serve_data;
  tanto_device *stopped_device; /* during `serve` */
  char *taken;                  /* what is being made into a Lua string, or NULL */

  pthread_mutex_t lock; /* guards all below, and the chip during a stop */
  pthread_cond_t changed;
  tanto_request *request;
  sim_chip *chip; /* while the launch runs */
  sim_stop *stop;
  bool is_answered, has_ended;
  sim_action action;
} host_debugger;

tanto_status host_debugger_create(bool can_stop, uint64_t tap_bytes, host_debugger **out);

/* The debugger for a launch that the current caller is about to make, or NULL. */
static inline host_debugger *host_debugger_for_launch(void) {
  host_debugger *debugger = host_current_caller ? host_current_caller->debugger : NULL;
  return debugger && !debugger->stopped_device ? debugger : NULL;
}

/* Whether the current caller is in a stop of this device, whose queues then cannot move. */
static inline bool host_is_stopped(const tanto_device *device) {
  const host_debugger *debugger = host_current_caller ? host_current_caller->debugger : NULL;
  return debugger && debugger->stopped_device == device;
}

/* Takes the place of adding the launch to its queue, and returns once it is done. Fails if the
   launch was aborted, even a non-blocking one. */
tanto_status host_debugger_launch(host_debugger *debugger, tanto_request *request);
/* The same for a request to the stopped device. It runs a read at once, and refuses the rest. */
tanto_status host_debugger_run_at_stop(tanto_request *request);

/* Locks the debugger, so that the chip and the taps can be read. Fails unless it is in a stop: a
   launch that is cancelled leaves its stop unanswered. */
tanto_status host_debugger_hold(host_debugger *debugger);
void host_debugger_let_go(host_debugger *debugger);

/* Copies the points. The debugger must be held. */
tanto_status host_debugger_set_points(host_debugger *debugger, const sim_points *points);
