/* Four threads make seeded random calls on both queues of one device, with objects that they
   share. Whatever the order, each call must succeed or give one of a few errors. */
#include <pthread.h>
#include <string.h>

#include "spec/support/check.h"

enum { THREADS = 4, CALLS = 1500, SLOTS = 4, COUNT = 1024 };

/* A program that copies a global to another, or with `stall` set, deadlocks. */
typedef struct copier {
  tanto_kernel *kernel; /* which keeps its program */
  tanto_pipe *pipe;
} copier;

static const char source[] =
    "void kernel(global<uint32> from, global<uint32> to, pipe<uint32> p, bool stall) {\n"
    "  if (stall) p.wait_front();\n"
    "  p.reserve_back(); p.read(0, from, 0, 1024); read_barrier(); p.push_back();\n"
    "  p.wait_front(); p.write(0, to, 0, 1024); write_barrier(); p.pop_front();\n"
    "}";

static tanto_device *device;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards only the slots */
static copier slots[SLOTS];

static uint32_t draw(uint32_t *state, uint32_t choices) {
  *state = *state * 1664525 + 1013904223;
  return (*state >> 16) % choices;
}

static void release(copier c) {
  tanto_kernel_release(c.kernel);
  tanto_pipe_release(c.pipe);
}

static copier make_copier(uint32_t core) {
  tanto_program *program;
  tanto_grid *grid;
  copier c;
  CHECK_OK(tanto_program_create(device, &program));
  CHECK_OK(tanto_grid_create(program, &(tanto_range){core, 0, core, 0}, 1, &grid));
  CHECK_OK(tanto_pipe_create(program, grid, TANTO_INPUT, TANTO_UINT32, 1, 1, &c.pipe));
  CHECK_OK(tanto_kernel_create(program, grid, TANTO_READER, TANTO_FORMAT_TANTO, "copy.cpp",
                               &(tanto_kernel_options){.source = source}, &c.kernel));
  tanto_program_release(program);
  tanto_grid_release(grid);
  return c;
}

static copier borrow(uint32_t slot) {
  pthread_mutex_lock(&lock);
  copier c = {tanto_kernel_retain(slots[slot].kernel), tanto_pipe_retain(slots[slot].pipe)};
  pthread_mutex_unlock(&lock);
  return c;
}

static void replace(uint32_t slot, copier fresh) {
  pthread_mutex_lock(&lock);
  copier old = slots[slot];
  slots[slot] = fresh;
  pthread_mutex_unlock(&lock);
  release(old);
}

/* Another thread's stall, cancellation or cleared arguments may reach this one. */
static bool went_through(tanto_status status) {
  CHECK(status == TANTO_OK || status == TANTO_DEADLOCK || status == TANTO_CANCELLED ||
        status == TANTO_BAD_ARGUMENT);
  if (status == TANTO_BAD_ARGUMENT) CHECK(strstr(tanto_last_error()->message, "no arguments"));
  return status == TANTO_OK;
}

static tanto_global *new_global(tanto_memory memory) {
  tanto_global *global;
  CHECK_OK(tanto_global_create_with(device, TANTO_UINT32, COUNT,
                                    &(tanto_global_options){.page_bytes = 256, .memory = memory},
                                    &global));
  return global;
}

static void set_args(copier c, tanto_global *from, tanto_global *to, bool stall) {
  tanto_arg args[] = {{TANTO_ARG_GLOBAL, .global = from},
                      {TANTO_ARG_GLOBAL, .global = to},
                      {TANTO_ARG_PIPE, .pipe = c.pipe},
                      {TANTO_ARG_INTEGER, .integer = stall}};
  CHECK_OK(tanto_kernel_set_args(c.kernel, tanto_kernel_grid(c.kernel), args, 4));
}

/* On objects of its own, so that the result is known. Returns whether nothing cancelled it. */
static bool checked_copy(tanto_queue *queue, uint32_t *state) {
  uint32_t sent[COUNT], received[COUNT] = {0};
  for (int i = 0; i < COUNT; i++) sent[i] = draw(state, 1 << 16);
  copier c = make_copier(draw(state, 8));
  tanto_global *from = new_global(draw(state, 2)), *to = new_global(draw(state, 2));
  set_args(c, from, to, false);
  bool whole =
      went_through(tanto_queue_enqueue_write(queue, from, sent, sizeof sent, true, NULL)) &&
      went_through(
          tanto_queue_enqueue_program(queue, tanto_kernel_program(c.kernel), true, NULL)) &&
      went_through(tanto_queue_enqueue_read(queue, to, received, sizeof received, true, NULL));
  if (whole) CHECK_EQUAL(memcmp(sent, received, sizeof sent), 0);
  tanto_global_release(from);
  tanto_global_release(to);
  release(c);
  return whole;
}

static void touch_shared(tanto_queue *queue, uint32_t *state) {
  copier c = borrow(draw(state, SLOTS));
  tanto_program *program = tanto_kernel_program(c.kernel);
  uint32_t choice = draw(state, 10);
  if (choice < 3) {
    tanto_global *from = new_global(draw(state, 2)), *to = new_global(draw(state, 2));
    set_args(c, from, to, draw(state, 20) == 0);
    tanto_global_release(from);
    tanto_global_release(to);
  } else if (choice == 3) {
    tanto_local *local;
    CHECK_OK(tanto_local_create_persistent(device, TANTO_UINT32, COUNT, &local));
    CHECK_OK(tanto_pipe_set_local(c.pipe, draw(state, 2) ? local : NULL));
    tanto_local_release(local);
  } else if (choice == 4) {
    CHECK_OK(tanto_program_clear_args(program));
  } else {
    tanto_request *request = NULL;
    went_through(tanto_queue_enqueue_program(queue, program, draw(state, 2), &request));
    if (request && draw(state, 2)) went_through(tanto_request_wait(request));
    tanto_request_release(request);
  }
  release(c);
}

static void *make_calls(void *seed) {
  uint32_t state = *(uint32_t *)seed;
  int copies = 0;
  for (int call = 0; call < CALLS; call++) {
    tanto_queue *queue;
    CHECK_OK(tanto_queue_create(device, draw(&state, 2), &queue));
    uint32_t choice = draw(&state, 50);
    if (choice == 0) CHECK_OK(tanto_queue_cancel(queue));
    else if (choice < 4) went_through(tanto_queue_finish(queue));
    else if (choice < 8) replace(draw(&state, SLOTS), make_copier(draw(&state, 8)));
    else if (choice < 16) copies += checked_copy(queue, &state);
    else touch_shared(queue, &state);
    tanto_queue_release(queue);
  }
  CHECK(copies > CALLS / 20);
  return NULL;
}

int main(void) {
  CHECK_OK(tanto_device_create(tanto_platform_get_default(), 0, &device));
  for (uint32_t slot = 0; slot < SLOTS; slot++) slots[slot] = make_copier(slot);
  pthread_t threads[THREADS];
  uint32_t seeds[THREADS] = {1, 2, 3, 4};
  for (int i = 0; i < THREADS; i++)
    CHECK_EQUAL(pthread_create(&threads[i], NULL, make_calls, &seeds[i]), 0);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  for (uint32_t slot = 0; slot < SLOTS; slot++) replace(slot, (copier){0});
  CHECK_OK(tanto_device_close(device));
  tanto_device_release(device);
  return 0;
}
