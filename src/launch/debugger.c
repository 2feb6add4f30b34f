#include "src/launch/debugger.h"

#include <stdlib.h>

#include "src/launch/queue.h"
#include "src/launch/snapshot.h"

static const double TICK_SECONDS = 0.05;

static void doze(host_debugger *debugger) {
  struct timespec end = host_time_after(TICK_SECONDS);
  pthread_cond_clockwait(&debugger->changed, &debugger->lock, CLOCK_MONOTONIC, &end);
}

static sim_action hand_over(void *data, sim_stop *stop) {
  host_debugger *debugger = data;
  pthread_mutex_lock(&debugger->lock);
  tanto_request *request = debugger->request;
  host_deadline_pause(request->snapshot->deadline);
  debugger->chip = stop->chip;
  debugger->stop = stop;
  debugger->is_answered = false;
  pthread_cond_broadcast(&debugger->changed);
  while (!debugger->is_answered && !atomic_load(&request->cancelled)) doze(debugger);
  sim_action action = debugger->is_answered ? debugger->action : SIM_ABORT;
  debugger->stop = NULL;
  /* The call that enqueued it will fail, so the queue need not tell the script again. */
  if (debugger->is_answered && action == SIM_ABORT) atomic_store(&request->is_excused, true);
  host_deadline_resume(request->snapshot->deadline);
  pthread_mutex_unlock(&debugger->lock);
  return action;
}

static void note_end(void *data) {
  host_debugger *debugger = data;
  pthread_mutex_lock(&debugger->lock);
  debugger->chip = NULL;
  debugger->has_ended = true;
  pthread_cond_broadcast(&debugger->changed);
  pthread_mutex_unlock(&debugger->lock);
}

static void destroy(void *object) {
  host_debugger *debugger = object;
  free(debugger->debugging.points.lines);
  free(debugger->taken);
  host_taps_destroy(&debugger->taps);
}

tanto_status host_debugger_create(bool can_stop, uint64_t tap_bytes, host_debugger **out) {
  host_debugger *debugger = *out = host_new(sizeof *debugger, NULL, destroy);
  if (!debugger) return TANTO_OUT_OF_MEMORY;
  debugger->debugging =
      (sim_debugging){can_stop, .on_stop = hand_over, .on_end = note_end, .data = debugger};
  debugger->taps.payer = host_caller_retain(host_current_caller);
  debugger->taps.limit = tap_bytes;
  debugger->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  debugger->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
  return TANTO_OK;
}

static void serve(host_debugger *debugger) {
  host_caller *caller = host_current_caller;
  sim_stop_reason reason = debugger->stop->reason;
  debugger->stopped_device = debugger->request->object.device;
  pthread_mutex_unlock(&debugger->lock);
  sim_action action = debugger->serve(debugger->serve_data, reason);
  host_current_caller = caller;
  pthread_mutex_lock(&debugger->lock);
  debugger->stopped_device = NULL;
  debugger->action = action;
  debugger->is_answered = true;
  pthread_cond_broadcast(&debugger->changed);
}

/* If no kernel comes to a line, a second Ctrl-C cancels the launch. */
static void heed_ctrl_c(host_debugger *debugger) {
  sim_debugging *debugging = &debugger->debugging;
  bool can_interrupt = debugger->takes_ctrl_c && debugger->chip && !debugger->stop &&
                       !atomic_load(&debugging->is_interrupted);
  if (can_interrupt && atomic_exchange(&host_current_caller->ctrl_c, false))
    sim_debugger_interrupt(debugging, debugger->chip);
}

/* Serves a stop, or waits a while for one. Returns whether there can be no more. */
static bool attend(host_debugger *debugger) {
  pthread_mutex_lock(&debugger->lock);
  if (!debugger->has_ended && (!debugger->stop || debugger->is_answered)) doze(debugger);
  if (debugger->stop && !debugger->is_answered) serve(debugger);
  else heed_ctrl_c(debugger);
  bool has_ended = debugger->has_ended;
  pthread_mutex_unlock(&debugger->lock);
  return has_ended;
}

tanto_status host_debugger_launch(host_debugger *debugger, tanto_request *request) {
  debugger->request = request;
  debugger->has_ended = false;
  HOST_TRY(host_queue_add(request));
  host_retain(debugger);
  while (!tanto_request_wait_for(request, attend(debugger) ? TICK_SECONDS : 0)) {
    bool is_for_a_stop = debugger->takes_ctrl_c && !host_must_stop(host_current_caller) &&
                         atomic_load(&request->started) > 0 &&
                         !atomic_load(&debugger->debugging.is_interrupted);
    if (!is_for_a_stop && host_interrupted())
      host_queue_cancel_for(request->queue, host_current_caller);
  }
  host_release(debugger);
  return atomic_load(&request->is_excused) ? host_queue_await(request) : TANTO_OK;
}

tanto_status host_debugger_hold(host_debugger *debugger) {
  pthread_mutex_lock(&debugger->lock);
  if (debugger->stopped_device && debugger->stop) return TANTO_OK;
  pthread_mutex_unlock(&debugger->lock);
  return host_fail(debugger->stopped_device ? TANTO_CANCELLED : TANTO_BAD_ARGUMENT,
                   "the launch is no longer at this stop");
}

void host_debugger_let_go(host_debugger *debugger) { pthread_mutex_unlock(&debugger->lock); }

tanto_status host_debugger_run_at_stop(tanto_request *request) {
  host_debugger *debugger = host_current_caller->debugger;
  if (request->kind != HOST_READ)
    return host_fail(TANTO_BAD_ARGUMENT,
                     "the device is at a debugger's stop, where it can only be read: to compute "
                     "with one of its tensors, copy the tensor with to_host()");
  HOST_TRY(host_debugger_hold(debugger));
  /* What the launch has yet to write is no mistake. */
  request->settings.check = SIM_BASIC;
  tanto_status status = host_request_run(request, host_error());
  host_debugger_let_go(debugger);
  host_request_settle(request, status, host_error());
  atomic_store(&request->done, true);
  return status;
}

tanto_status host_debugger_set_points(host_debugger *debugger, const sim_points *points) {
  size_t lines = points->line_count * sizeof *points->lines,
         addresses = points->address_count * sizeof *points->addresses, names = 0;
  for (size_t i = 0; i < points->line_count; i++) names += strlen(points->lines[i].file) + 1;
  char *block = host_allocate(1, lines + addresses + names + 1);
  if (!block) return TANTO_OUT_OF_MEMORY;
  sim_points *own = &debugger->debugging.points;
  free(own->lines);
  *own = *points;
  own->lines = memcpy(block, points->lines, lines);
  own->addresses = memcpy(block + lines, points->addresses, addresses);
  char *name = block + lines + addresses;
  for (size_t i = 0; i < own->line_count; i++) {
    own->lines[i].file = name;
    name = stpcpy(name, points->lines[i].file) + 1;
  }
  return TANTO_OK;
}
