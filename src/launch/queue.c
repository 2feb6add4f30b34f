#include "src/launch/queue.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "src/launch/deadline.h"
#include "src/launch/frugal.h"
#include "src/launch/kept_postmortems.h"
#include "src/launch/snapshot.h"

static const double TICK_SECONDS = 0.05, SHORTEST_TICK_SECONDS = 0.002, SPIN_SECONDS = 200e-6;

/* A queue's thread that drops the last reference to the device must not touch it again. */
static _Thread_local bool device_is_gone;

static pthread_mutex_t *lock_of(const tanto_queue *queue) {
  return &host_opened(queue->object.device)->queue_lock;
}

static void lock(const tanto_queue *queue) { pthread_mutex_lock(lock_of(queue)); }
static void unlock(const tanto_queue *queue) { pthread_mutex_unlock(lock_of(queue)); }

void host_queues_init(tanto_device *device) {
  host_opened(device)->queue_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  for (uint32_t id = 0; id < HOST_QUEUES; id++) {
    tanto_queue *queue = &host_opened(device)->queues[id];
    queue->object = (host_object){.owner = &device->object, .device = device};
    queue->id = id;
    queue->wake = queue->settled = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
  }
}

static bool will_be_dropped(const tanto_request *request) {
  return request->dropped_by != TANTO_OK || atomic_load(&request->cancelled);
}

static tanto_status report_dropped(const tanto_request *request, sim_error *error) {
  if (request->queue->stopping)
    return sim_error_set(error, TANTO_CANCELLED, "the device was closed before the request ran");
  if (request->dropped_by == TANTO_OK)
    return sim_error_set(error, TANTO_CANCELLED, "the request was dropped before it ran");
  return sim_error_set(error, TANTO_CANCELLED,
                       "the request was dropped, since an earlier one on its queue failed with %s",
                       sim_status_names[request->dropped_by]);
}

static bool can_start(const tanto_queue *queue) {
  const tanto_request *request = queue->first;
  return request && (!host_opened(queue->object.device)->chip_busy || will_be_dropped(request) ||
                     !host_request_needs_chip(request));
}

static tanto_status run_first(tanto_queue *queue, sim_error *error) {
  tanto_device *device = queue->object.device;
  tanto_request *request = queue->first;
  if (will_be_dropped(request)) return report_dropped(request, error);
  bool needs_chip = host_request_needs_chip(request);
  host_opened(device)->chip_busy |= needs_chip;
  if (request->snapshot) host_postmortems_make_way(device, request->caller);
  unlock(queue);
  tanto_status status = host_request_run(request, error);
  lock(queue);
  if (request->snapshot) {
    host_postmortems_add(device, request->caller, request->snapshot->postmortem);
    host_shed_l1(request->snapshot);
  }
  if (needs_chip) {
    host_opened(device)->chip_busy = false;
    for (uint32_t id = 0; id < HOST_QUEUES; id++)
      if (host_opened(device)->queues[id].first)
        pthread_cond_signal(&host_opened(device)->queues[id].wake);
  }
  return status;
}

/* The link to the caller's failure, or to the end of the list. */
static host_failure **find_failure(tanto_queue *queue, const host_caller *caller) {
  host_failure **link = &queue->failures;
  while (*link && (*link)->caller != caller) link = &(*link)->next;
  return link;
}

/* Any failure that is already noted is that of a later, withdrawn request, so this replaces it. */
static void drop_all_behind(tanto_queue *queue, tanto_request *failed, const sim_error *error) {
  host_failure **link = find_failure(queue, failed->caller), *later = *link;
  *failed->failure = (host_failure){later ? later->next : NULL, failed->caller, failed->serial,
                                    host_goes_to_console(&failed->callbacks), *error};
  free(later);
  *link = failed->failure;
  failed->failure = NULL;
  for (tanto_request *request = failed->next; request; request = request->next)
    if (request->caller == failed->caller) request->dropped_by = error->code;
}

/* Takes the request behind `before` off the queue, or the first if that is NULL. */
static void conclude(tanto_queue *queue, tanto_request *before, tanto_status status,
                     const sim_error *error) {
  tanto_request **link = before ? &before->next : &queue->first, *request = *link;
  host_request_settle(request, status, error);
  if (status != TANTO_OK && !request->blocking && request->dropped_by == TANTO_OK &&
      !atomic_load(&request->is_excused))
    drop_all_behind(queue, request, error);
  free(request->failure);
  request->failure = NULL;
  *link = request->next;
  if (queue->last == request) queue->last = before;
  atomic_store(&request->done, true);
  pthread_cond_broadcast(&queue->settled);
}

static void *serve(void *data) {
  tanto_queue *queue = data;
  sim_error *error = host_error();
  for (;;) {
    lock(queue);
    while (!can_start(queue) && !(queue->stopping && !queue->first))
      pthread_cond_wait(&queue->wake, lock_of(queue));
    tanto_request *request = queue->first;
    if (!request) break;
    conclude(queue, NULL, run_first(queue, error), error);
    unlock(queue);
    host_release(request);
    if (device_is_gone) return NULL;
  }
  unlock(queue);
  return NULL;
}

static tanto_status add_locked(tanto_queue *queue, tanto_request *request) {
  HOST_TRY(host_check_open(queue));
  int failure = queue->has_thread ? 0 : sim_thread_create(&queue->thread, serve, queue);
  if (failure)
    return host_fail(TANTO_OUT_OF_MEMORY, "cannot start the queue's thread: %s", strerror(failure));
  queue->has_thread = true;
  request->serial = ++queue->serials;
  if (request->caller) request->number = ++request->caller->enqueued;
  const host_failure *earlier = *find_failure(queue, request->caller);
  if (earlier) request->dropped_by = earlier->error.code;
  if (queue->first) queue->last->next = request;
  else queue->first = request;
  queue->last = host_retain(request);
  return TANTO_OK;
}

tanto_status host_queue_add(tanto_request *request) {
  tanto_queue *queue = request->queue;
  if (!request->blocking) request->failure = malloc(sizeof *request->failure);
  if (!request->blocking && !request->failure)
    return host_fail(TANTO_OUT_OF_MEMORY, "no host memory for a request");
  lock(queue);
  tanto_status status = add_locked(queue, request);
  unlock(queue);
  pthread_cond_signal(&queue->wake);
  return status;
}

/* A cancelled request need not wait for its turn, and neither need its caller's cancelled requests
   ahead of it. It does wait for one that is being stopped, whose report must come first. The waiter
   keeps the device alive. */
static void withdraw_if_cancelled(const tanto_request *awaited) {
  tanto_queue *queue = awaited->queue;
  tanto_request *before = queue->first;
  if (atomic_load(&awaited->done) || !atomic_load(&awaited->cancelled)) return;
  if (before->caller == awaited->caller && atomic_load(&before->cancelled)) return;
  for (tanto_request *request; !atomic_load(&awaited->done) && (request = before->next);) {
    if (request->caller != awaited->caller || !atomic_load(&request->cancelled)) {
      before = request;
      continue;
    }
    sim_error error;
    conclude(queue, before, report_dropped(request, &error), &error);
    host_release(request);
  }
}

bool tanto_request_wait_for(tanto_request *request, double seconds) {
  tanto_queue *queue = request->queue;
  struct timespec deadline = host_time_after(seconds);
  lock(queue);
  do withdraw_if_cancelled(request);
  while (!atomic_load(&request->done) &&
         pthread_cond_clockwait(&queue->settled, lock_of(queue), CLOCK_MONOTONIC, &deadline) == 0);
  unlock(queue);
  return atomic_load(&request->done);
}

static tanto_status collect(const tanto_request *request) {
  host_failure **link = find_failure(request->queue, request->caller), *failure = *link;
  if (failure && failure->serial <= request->serial) {
    *link = failure->next;
    *host_error() = failure->error;
    free(failure);
    return host_error()->code;
  }
  if (request->error) *host_error() = *request->error;
  else if (request->status != TANTO_OK)
    host_fail(request->status, "there was no memory for the report");
  return request->status;
}

/* Reads the progress of the caller's running launch, which may be the request itself. */
static bool read_progress(const tanto_request *request, tanto_progress *progress) {
  lock(request->queue);
  const tanto_request *first = request->queue->first;
  bool running = first && first->caller == request->caller && atomic_load(&first->started) > 0;
  if (running)
    *progress = (tanto_progress){sim_now() - atomic_load(&first->started),
                                 atomic_load(&first->progress.cores),
                                 atomic_load(&first->progress.cores_done)};
  unlock(request->queue);
  return running;
}

/* A short request is done in less time than it takes to fall asleep and be woken. */
static bool is_done_soon(const tanto_request *request) {
  for (double end = sim_now() + SPIN_SECONDS; !atomic_load(&request->done); sched_yield())
    if (sim_now() > end) return false;
  return true;
}

static double next_tick(void) {
  double left = host_current_caller ? host_current_caller->deadline - sim_now() : INFINITY;
  return fmin(TICK_SECONDS, fmax(left, SHORTEST_TICK_SECONDS));
}

static void wait_until_done(tanto_request *request) {
  if (is_done_soon(request)) return;
  tanto_callbacks callbacks = host_callbacks();
  tanto_progress progress = {.ended = true};
  while (!tanto_request_wait_for(request, next_tick())) {
    if (host_interrupted()) host_queue_cancel_for(request->queue, host_current_caller);
    else if (callbacks.progress && read_progress(request, &progress))
      callbacks.progress(callbacks.data, &progress);
  }
  if (progress.ended || !callbacks.progress) return;
  progress.ended = true;
  callbacks.progress(callbacks.data, &progress);
}

tanto_status host_queue_await(tanto_request *request) {
  wait_until_done(request);
  lock(request->queue);
  tanto_status status = collect(request);
  unlock(request->queue);
  const host_caller *caller = host_current_caller;
  bool is_late = status == TANTO_CANCELLED && caller && atomic_load(&caller->call) == HOST_LATE;
  return is_late ? host_blame_time(HOST_SECONDS, caller->call_seconds) : status;
}

bool host_queue_holds_failure(const tanto_request *request) {
  lock(request->queue);
  const host_failure *failure = *find_failure(request->queue, request->caller);
  bool held = failure && failure->serial == request->serial;
  unlock(request->queue);
  return held;
}

static void announce_cancelling(tanto_queue *queue) {
  pthread_cond_signal(&queue->wake);
  pthread_cond_broadcast(&queue->settled);
}

static void cancel(tanto_queue *queue, bool all, const host_caller *caller) {
  for (tanto_request *request = queue->first; request; request = request->next)
    if (all || request->caller == caller) atomic_store(&request->cancelled, true);
  announce_cancelling(queue);
}

void host_queue_cancel_for(tanto_queue *queue, const host_caller *caller) {
  lock(queue);
  cancel(queue, false, caller);
  unlock(queue);
}

void host_queues_interrupt(tanto_device *device, const host_caller *caller, uint64_t last) {
  for (uint32_t id = 0; id < HOST_QUEUES; id++) {
    tanto_queue *queue = &host_opened(device)->queues[id];
    lock(queue);
    for (tanto_request *request = queue->first; request; request = request->next) {
      if (request->caller != caller || request->number > last) continue;
      atomic_store(&request->is_excused, true);
      atomic_store(&request->cancelled, true);
    }
    announce_cancelling(queue);
    unlock(queue);
  }
}

tanto_status tanto_request_cancel(tanto_request *request) {
  HOST_NEED(request);
  lock(request->queue);
  atomic_store(&request->cancelled, true);
  announce_cancelling(request->queue);
  unlock(request->queue);
  return TANTO_OK;
}

tanto_status tanto_queue_cancel(tanto_queue *queue) {
  HOST_USE(queue);
  lock(queue);
  cancel(queue, true, NULL);
  unlock(queue);
  return TANTO_OK;
}

/* A queue's thread that closes its own device cannot join itself. The next such orphan joins it. */
static pthread_mutex_t orphan_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_t orphan;
static bool has_orphan;

static void replace_orphan(bool by_this_thread) {
  pthread_mutex_lock(&orphan_lock);
  pthread_t earlier = orphan;
  bool had_orphan = has_orphan;
  orphan = pthread_self();
  has_orphan = by_this_thread;
  pthread_mutex_unlock(&orphan_lock);
  if (had_orphan) pthread_join(earlier, NULL);
}

void host_queues_join_orphan(void) { replace_orphan(false); }

void host_queues_stop(tanto_device *device) {
  bool had_thread[HOST_QUEUES];
  pthread_mutex_lock(&host_opened(device)->queue_lock);
  for (uint32_t id = 0; id < HOST_QUEUES; id++) {
    tanto_queue *queue = &host_opened(device)->queues[id];
    had_thread[id] = queue->has_thread;
    queue->has_thread = false;
    queue->stopping = true;
    cancel(queue, true, NULL);
  }
  pthread_mutex_unlock(&host_opened(device)->queue_lock);
  for (uint32_t id = 0; id < HOST_QUEUES; id++) {
    pthread_t thread = host_opened(device)->queues[id].thread;
    if (!had_thread[id]) continue;
    if (pthread_equal(thread, pthread_self())) {
      device_is_gone = true;
      replace_orphan(true);
    } else {
      pthread_join(thread, NULL);
    }
  }
}

static bool has_console_request(const tanto_queue *queue) {
  const tanto_request *request = queue->first;
  while (request && !host_goes_to_console(&request->callbacks)) request = request->next;
  return request != NULL;
}

void host_queues_tell_lost_failures(tanto_device *device) {
  struct timespec end = host_time_after(HOST_CLOSING_SECONDS);
  pthread_mutex_lock(&host_opened(device)->queue_lock);
  for (tanto_queue *queue = host_opened(device)->queues;
       queue < host_opened(device)->queues + HOST_QUEUES; queue++) {
    while (has_console_request(queue) &&
           pthread_cond_clockwait(&queue->settled, &host_opened(device)->queue_lock,
                                  CLOCK_MONOTONIC, &end) == 0) {}
    for (const host_failure *failure = queue->failures; failure; failure = failure->next)
      if (failure->for_console) host_warn_of_lost_failure(&host_console, &failure->error);
  }
  pthread_mutex_unlock(&host_opened(device)->queue_lock);
}

void host_queues_destroy(tanto_device *device) {
  for (uint32_t id = 0; id < HOST_QUEUES; id++) {
    for (host_failure *failure = host_opened(device)->queues[id].failures, *next; failure;
         failure = next) {
      next = failure->next;
      free(failure);
    }
  }
}

tanto_status tanto_queue_create(tanto_device *device, uint32_t id, tanto_queue **out) {
  HOST_USE(device);
  HOST_NEED(out);
  if (id >= HOST_QUEUES)
    return host_fail(TANTO_BAD_ARGUMENT, "there is no queue %u: a device has 0 and 1", id);
  *out = host_retain(&host_opened(device)->queues[id]);
  return TANTO_OK;
}

tanto_device *tanto_queue_device(const tanto_queue *queue) { return queue->object.device; }
uint32_t tanto_queue_id(const tanto_queue *queue) { return queue->id; }
