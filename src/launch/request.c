#include "src/launch/request.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/settings.h"
#include "src/launch/deadline.h"
#include "src/launch/debugger.h"
#include "src/launch/frugal.h"
#include "src/launch/queue.h"
#include "src/launch/snapshot.h"
#include "src/launch/transfer.h"
#include "src/reports/counts.h"

static void let_go(tanto_request *request) {
  host_release(request->global);
  host_snapshot_free(request->snapshot);
  request->global = NULL;
  request->snapshot = NULL;
}

static void destroy(void *object) {
  tanto_request *request = object;
  let_go(request);
  free(request->error);
  sim_warnings_free(&request->report);
  free(request->failure);
  host_caller_release(request->caller);
  host_release(request->counts);
}

bool host_request_needs_chip(const tanto_request *request) {
  return request->snapshot || request->reach.kind != HOST_WHOLE ||
         (request->global && request->global->buffer->placement != SIM_IN_DRAM);
}

/* A launch that nobody waits for has run into the end of its call's seconds. */
static tanto_status cut_off(tanto_request *request) {
  host_blame_time(HOST_SECONDS, request->call_seconds);
  atomic_store(&request->is_excused, true);
  if (atomic_load(&request->caller->call) != HOST_LATE)
    host_warn_of_lost_failure(&request->callbacks, host_error());
  return TANTO_DENIED;
}

/* `error` must be host_error(), which the functions called here write to. */
static tanto_status run_launch(tanto_request *request, sim_error *error) {
  /* The reports of the launches ahead of it may have used up the caller's memory. */
  if (!request->blocking)
    HOST_TRY(host_charge_to(request->caller, sizeof(host_counts), &request->object.charge));
  double own = request->launch_seconds, left = request->cutoff - sim_now();
  if (left <= 0) {
    host_fail(TANTO_CANCELLED, "the launch did not start");
    return cut_off(request);
  }
  bool is_cut = left < (own > 0 ? own : INFINITY);
  host_deadline deadline;
  HOST_TRY(host_deadline_start(&deadline, is_cut ? left : own, &request->cancelled, error));
  atomic_store(&request->started, sim_now());
  request->snapshot->deadline = &deadline;
  request->snapshot->launch.progress = &request->progress;
  request->snapshot->launch.payer = host_payer_of(request);
  host_loan loan = {request->caller};
  host_lend_to(&request->snapshot->launch, &loan);
  tanto_status status = host_snapshot_run(request->snapshot, request->caller, &request->cancelled,
                                          &request->report, error);
  host_refund(&loan.charge);
  /* Memory is the only limit that a running kernel can meet. */
  if (status == TANTO_DENIED) error->limit = host_limit_names[HOST_MEMORY_BYTES];
  if (!host_deadline_end(&deadline) || status != TANTO_CANCELLED) return status;
  return is_cut ? cut_off(request) : host_blame_time(HOST_LAUNCH_SECONDS, own);
}

tanto_status host_request_run(tanto_request *request, sim_error *error) {
  if (request->kind == HOST_LAUNCH) return run_launch(request, error);
  return request->kind == HOST_FINISH ? TANTO_OK : host_transfer_run(request, error);
}

/* The launch has had its effects, so its report is kept even past the caller's limit. */
static void keep_report(tanto_request *request) {
  host_counts *counts = request->counts = host_retain(request->snapshot->counts);
  if (counts) host_overdraw(request->caller, host_counts_bytes(counts), &counts->object.charge);
  for (size_t i = 0; i < request->report.warning_count; i++)
    host_overdraw(request->caller, strlen(request->report.warnings[i].message),
                  &request->object.charge);
}

void host_request_settle(tanto_request *request, tanto_status status, const sim_error *error) {
  if (request->snapshot) keep_report(request);
  let_go(request);
  request->status = status;
  if (status != TANTO_OK) request->error = malloc(sizeof *error);
  if (request->error) *request->error = *error;
}

static tanto_request *new_request(tanto_queue *queue, bool blocking) {
  tanto_request *request = host_new(sizeof *request, queue->object.device, destroy);
  if (!request) return NULL;
  request->queue = queue;
  request->caller = host_caller_retain(host_current_caller);
  request->cutoff = request->caller && !blocking ? request->caller->cutoff : INFINITY;
  if (request->caller) {
    request->launch_seconds = request->caller->limits.launch_seconds;
    request->call_seconds = request->caller->call_seconds;
  }
  request->blocking = blocking;
  request->callbacks = host_callbacks();
  return request;
}

static tanto_status send(tanto_request *request) {
  if (host_is_stopped(request->object.device)) return host_debugger_run_at_stop(request);
  host_debugger *debugger = request->snapshot ? request->snapshot->debugger : NULL;
  return debugger ? host_debugger_launch(debugger, request) : host_queue_add(request);
}

/* Takes over the caller's reference. */
static tanto_status submit(tanto_request *request, tanto_request **out) {
  /* A script could otherwise fill the host's memory with requests. */
  size_t bytes = (request->blocking ? 0 : sizeof(sim_error)) +
                 (request->snapshot ? sizeof *request->snapshot : 0);
  tanto_status status = host_charge_memory(bytes, &request->object.charge);
  if (status == TANTO_OK) status = send(request);
  if (status == TANTO_OK && request->blocking) status = host_queue_await(request);
  if (status == TANTO_OK && out) *out = request;
  else host_release(request);
  return status;
}

typedef struct transfer {
  bool writes;
  void *array;
  size_t bytes;
  bool blocking;
  tanto_global *global;
  host_reach reach;
} transfer;

static tanto_status enqueue_transfer(tanto_queue *queue, const transfer *t, tanto_request **out) {
  const void *array = t->array;
  if (t->bytes > 0) HOST_NEED(array);
  host_settings settings;
  HOST_TRY(host_settings_get(&settings));
  tanto_request *request = new_request(queue, t->blocking);
  if (!request) return TANTO_OUT_OF_MEMORY;
  request->settings = settings.launch;
  request->kind = t->writes ? HOST_WRITE : HOST_READ;
  request->global = host_retain(t->global);
  request->host_array = t->array;
  request->bytes = t->bytes;
  request->reach = t->reach;
  return submit(request, out);
}

static tanto_status enqueue_with_global(tanto_queue *queue, const transfer *t,
                                        tanto_request **out) {
  const tanto_global *global = t->global;
  HOST_USE(queue);
  HOST_NEED(global);
  HOST_TRY(host_check_same_device(queue, global, "global"));
  uint64_t least = sim_buffer_bytes_of(global->buffer, global->size);
  uint64_t most = tanto_global_bytes(global), offset = t->reach.offset;
  if (t->reach.kind == HOST_WHOLE && (t->bytes < least || t->bytes > most))
    return host_fail(TANTO_BAD_ARGUMENT,
                     "the host data has %zu bytes, but the global has %u %s: %" PRIu64
                     " bytes, or up to %" PRIu64 " with the padding of its pages",
                     t->bytes, global->size, sim_format_names[global->buffer->format], least, most);
  if (offset > most || t->bytes > most - offset)
    return host_fail(TANTO_BAD_ARGUMENT,
                     "%zu bytes at offset %" PRIu64
                     " pass the end of the global, whose pages have %" PRIu64,
                     t->bytes, offset, most);
  return enqueue_transfer(queue, t, out);
}

static tanto_status enqueue_by_address(tanto_queue *queue, tanto_place place, transfer t,
                                       tanto_request **out) {
  HOST_USE(queue);
  HOST_TRY(host_may_use_addresses());
  bool in_dram = place.memory == TANTO_DRAM;
  t.reach = (host_reach){HOST_BY_ADDRESS, .in_dram = in_dram, .place.address = place.address};
  HOST_TRY(host_bank_at(queue->object.device, place, &t.reach.place.bank));
  const tanto_chip *chip = tanto_device_chip(queue->object.device);
  const tanto_memory_map *map = in_dram ? &chip->dram : &chip->l1;
  const char *name = in_dram ? "a DRAM bank" : "L1";
  if (place.address > map->bank_bytes || t.bytes > map->bank_bytes - place.address)
    return host_fail(TANTO_BAD_ARGUMENT, "%zu bytes at 0x%x pass the end of %s, at 0x%x", t.bytes,
                     place.address, name, map->bank_bytes);
  if (t.writes && place.address < map->base)
    return host_fail(TANTO_BAD_ARGUMENT, "0x%x is in the reserved part of %s: write from 0x%x up",
                     place.address, name, map->base);
  return enqueue_transfer(queue, &t, out);
}

tanto_status tanto_queue_enqueue_read(tanto_queue *queue, tanto_global *global, void *dst,
                                      size_t bytes, bool blocking, tanto_request **request) {
  return enqueue_with_global(queue, &(transfer){false, dst, bytes, blocking, global}, request);
}

tanto_status tanto_queue_enqueue_write(tanto_queue *queue, tanto_global *global, const void *src,
                                       size_t bytes, bool blocking, tanto_request **request) {
  return enqueue_with_global(queue, &(transfer){true, (void *)src, bytes, blocking, global},
                             request);
}

tanto_status tanto_queue_enqueue_read_part(tanto_queue *queue, tanto_global *global,
                                           uint64_t offset, void *dst, size_t bytes, bool blocking,
                                           tanto_request **request) {
  transfer part = {false, dst, bytes, blocking, global, {HOST_PART, offset}};
  return enqueue_with_global(queue, &part, request);
}

tanto_status tanto_queue_enqueue_write_part(tanto_queue *queue, tanto_global *global,
                                            uint64_t offset, const void *src, size_t bytes,
                                            bool blocking, tanto_request **request) {
  transfer part = {true, (void *)src, bytes, blocking, global, {HOST_PART, offset}};
  return enqueue_with_global(queue, &part, request);
}

tanto_status tanto_queue_enqueue_read_at(tanto_queue *queue, tanto_place place, void *dst,
                                         size_t bytes, bool blocking, tanto_request **request) {
  return enqueue_by_address(queue, place, (transfer){false, dst, bytes, blocking}, request);
}

tanto_status tanto_queue_enqueue_write_at(tanto_queue *queue, tanto_place place, const void *src,
                                          size_t bytes, bool blocking, tanto_request **request) {
  return enqueue_by_address(queue, place, (transfer){true, (void *)src, bytes, blocking}, request);
}

tanto_status tanto_queue_enqueue_program(tanto_queue *queue, tanto_program *program, bool blocking,
                                         tanto_request **request) {
  HOST_USE(queue);
  HOST_NEED(program);
  HOST_TRY(host_check_same_device(queue, program, "program"));
  tanto_request *launch = new_request(queue, blocking);
  if (!launch) return TANTO_OUT_OF_MEMORY;
  launch->kind = HOST_LAUNCH;
  tanto_status status = host_snapshot_take(program, &launch->callbacks, &launch->snapshot);
  if (status == TANTO_OK) return submit(launch, request);
  host_release(launch);
  return status;
}

tanto_status tanto_queue_finish(tanto_queue *queue) {
  HOST_USE(queue);
  tanto_request *marker = new_request(queue, true);
  if (!marker) return TANTO_OUT_OF_MEMORY;
  marker->kind = HOST_FINISH;
  return submit(marker, NULL);
}

bool tanto_request_is_done(const tanto_request *request) { return atomic_load(&request->done); }

tanto_status tanto_request_wait(tanto_request *request) {
  HOST_NEED(request);
  if (host_is_stopped(request->object.device) && !tanto_request_is_done(request))
    return host_fail(TANTO_BAD_ARGUMENT,
                     "the device is at a debugger's stop, so this request cannot finish");
  return host_queue_await(request);
}

const tanto_report *tanto_request_report(const tanto_request *request) {
  bool succeeded = tanto_request_is_done(request) && request->status == TANTO_OK;
  return succeeded && request->kind == HOST_LAUNCH ? &request->report : NULL;
}
