/* Fails each allocation, mapping and thread creation in turn. Every failure must come back as
   out_of_memory and leave a device that works. Under ASan, this also finds what it leaks. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#include "spec/support/script.h"

static atomic_long countdown; /* the call that brings it to 0 fails */

static _Thread_local bool is_spared;

static bool must_fail(void) { return !is_spared && atomic_fetch_sub(&countdown, 1) == 1; }

/* The linker sends our own calls here: see tools/scarcity.mk. */
// NOLINTBEGIN(bugprone-reserved-identifier)
#define WRAP(type, name, failure, parameters, arguments)                      \
  type __real_##name parameters;                                              \
  type __wrap_##name parameters;                                              \
  type __wrap_##name parameters {                                             \
    return must_fail() ? (errno = ENOMEM, failure) : __real_##name arguments; \
  }
WRAP(void *, malloc, NULL, (size_t bytes), (bytes))
WRAP(void *, calloc, NULL, (size_t count, size_t bytes), (count, bytes))
WRAP(void *, realloc, NULL, (void *old, size_t bytes), (old, bytes))
WRAP(void *, aligned_alloc, NULL, (size_t unit, size_t bytes), (unit, bytes))
WRAP(char *, strdup, NULL, (const char *text), (text))
WRAP(FILE *, open_memstream, NULL, (char **text, size_t *bytes), (text, bytes))
WRAP(void *, mmap, MAP_FAILED,
     (void *at, size_t bytes, int access, int flags, int file, off_t offset),
     (at, bytes, access, flags, file, offset))
WRAP(int, pthread_create, EAGAIN,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*start)(void *), void *data),
     (thread, attributes, start, data))

/* Lua tries a failed allocation again, so a single failure in the compiler's state shows nothing.
 */
void *__real_host_metered_allocate(void *meter, void *old, size_t old_bytes, size_t bytes);
void *__wrap_host_metered_allocate(void *meter, void *old, size_t old_bytes, size_t bytes);
void *__wrap_host_metered_allocate(void *meter, void *old, size_t old_bytes, size_t bytes) {
  is_spared = true;
  void *memory = __real_host_metered_allocate(meter, old, old_bytes, bytes);
  is_spared = false;
  return memory;
}
// NOLINTEND(bugprone-reserved-identifier)

enum { COUNT = 1024, LARGE = 1 << 17 };

static const char *const sources[] = {
    [TANTO_READER] =
        "void kernel(global<float> x, pipe<float> in, local<float> l, semaphore s) {\n"
        "  in.reserve_back(); in.read(0, x, 0, 1024); read_barrier(); in.push_back();\n"
        "}",
    [TANTO_MATH] =
        "void kernel(pipe<float> in, pipe<float> out) {\n"
        "  math<float> m; in.wait_front(); m.copy(in, 0, 0); m.square(0); in.pop_front();\n"
        "  out.reserve_back(); m.pack(0, out); out.push_back();\n"
        "}",
    [TANTO_WRITER] =
        "void kernel(global<float> y, pipe<float> out, uint32 at) {\n"
        "  out.wait_front(); out.write(0, y, at, 1024); write_barrier(); out.pop_front();\n"
        "}",
};

typedef struct objects {
  tanto_queue *queue;
  tanto_program *program;
  tanto_grid *grid;
  tanto_global *x, *y;
  tanto_local *scratch, *kept;
  tanto_pipe *in, *out;
  tanto_semaphore *semaphore;
  tanto_kernel *kernels[3];
} objects;

#define TRY(call)                          \
  do {                                     \
    tanto_status status = (call);          \
    if (status != TANTO_OK) return status; \
  } while (0)

static tanto_status make_kernels(objects *o) {
  /* A new define each time, so that the compiler runs too. */
  static int version;
  char value[16];
  snprintf(value, sizeof value, "%d", version++);
  for (tanto_kernel_kind kind = TANTO_READER; kind <= TANTO_MATH; kind++) {
    tanto_kernel_options options = {
        .source = sources[kind], .defines = &(tanto_define){"VERSION", value}, .define_count = 1};
    TRY(tanto_kernel_create(o->program, o->grid, kind, TANTO_FORMAT_TANTO, "k.cpp", &options,
                            &o->kernels[kind]));
  }
  tanto_arg in = {TANTO_ARG_PIPE, .pipe = o->in}, out = {TANTO_ARG_PIPE, .pipe = o->out};
  tanto_arg reader[] = {{TANTO_ARG_GLOBAL, .global = o->x},
                        in,
                        {TANTO_ARG_LOCAL, .local = o->scratch},
                        {TANTO_ARG_SEMAPHORE, .semaphore = o->semaphore}};
  TRY(tanto_kernel_set_args(o->kernels[TANTO_READER], o->grid, reader, 4));
  TRY(tanto_kernel_set_args(o->kernels[TANTO_MATH], o->grid, (tanto_arg[]){in, out}, 2));
  for (uint32_t x = 0; x < 2; x++) {
    tanto_arg writer[] = {
        {TANTO_ARG_GLOBAL, .global = o->y}, out, {TANTO_ARG_INTEGER, .integer = x * COUNT}};
    TRY(tanto_kernel_set_args_core(o->kernels[TANTO_WRITER], x, 0, writer, 3));
  }
  return TANTO_OK;
}

static tanto_status make_and_run(tanto_device *device, objects *o) {
  static float x[COUNT], y[LARGE];
  for (int i = 0; i < COUNT; i++) x[i] = (float)i;
  TRY(tanto_queue_create(device, 0, &o->queue));
  TRY(tanto_program_create(device, &o->program));
  TRY(tanto_grid_create(o->program, &(tanto_range){0, 0, 1, 0}, 1, &o->grid));
  TRY(tanto_global_create(device, TANTO_FLOAT32, COUNT, 10, &o->x));
  TRY(tanto_global_create(device, TANTO_FLOAT32, LARGE, 10, &o->y));
  TRY(tanto_local_create(o->program, o->grid, TANTO_FLOAT32, 1, &o->scratch));
  TRY(tanto_local_create_persistent(device, TANTO_FLOAT32, COUNT, &o->kept));
  TRY(tanto_pipe_create(o->program, o->grid, TANTO_INPUT, TANTO_FLOAT32, 1, 1, &o->in));
  TRY(tanto_pipe_create(o->program, o->grid, TANTO_OUTPUT, TANTO_FLOAT32, 1, 1, &o->out));
  TRY(tanto_pipe_set_local(o->in, o->kept));
  TRY(tanto_semaphore_create(o->program, o->grid, 0, &o->semaphore));
  TRY(make_kernels(o));
  TRY(tanto_queue_enqueue_write(o->queue, o->x, x, sizeof x, true, NULL));
  TRY(tanto_queue_enqueue_write(o->queue, o->y, memset(y, 0, sizeof y), sizeof y, true, NULL));
  TRY(tanto_queue_enqueue_program(o->queue, o->program, true, NULL));
  TRY(tanto_queue_enqueue_read(o->queue, o->y, y, sizeof y, true, NULL));
  for (int i = 0; i < 2 * COUNT; i++) CHECK_EQUAL(y[i], i % COUNT * (i % COUNT));
  return TANTO_OK;
}

static tanto_status square_on(tanto_device *device) {
  objects o = {0};
  tanto_status status = make_and_run(device, &o);
  for (int i = 0; i < 3; i++) tanto_kernel_release(o.kernels[i]);
  tanto_semaphore_release(o.semaphore);
  tanto_pipe_release(o.in);
  tanto_pipe_release(o.out);
  tanto_local_release(o.scratch);
  tanto_local_release(o.kept);
  tanto_global_release(o.x);
  tanto_global_release(o.y);
  tanto_grid_release(o.grid);
  tanto_program_release(o.program);
  tanto_queue_release(o.queue);
  return status;
}

/* Returns whether the work made that many calls. */
static bool fail_call(long number, int *refusals) {
  tanto_device *device = NULL;
  atomic_store(&countdown, number);
  tanto_status status = tanto_device_create(tanto_platform_get_default(), 0, &device);
  if (status == TANTO_OK) status = square_on(device);
  bool reached = atomic_exchange(&countdown, 0) <= 0;
  if (status != TANTO_OK) {
    CHECK_EQUAL(status, TANTO_OUT_OF_MEMORY);
    CHECK_EQUAL(tanto_last_error()->code, TANTO_OUT_OF_MEMORY);
    ++*refusals;
  }
  if (device) {
    CHECK_OK(square_on(device));
    CHECK_OK(tanto_device_close(device));
  }
  tanto_device_release(device);
  return reached;
}

/* A new text each time, so that both of its builds are made. */
static const char debugging[] =
    "version = (version or 0) + 1\n"
    "local stops = 0\n"
    "local seen = tanto.debug(function()\n"
    "  launch(('p.reserve_back(); int n = %d;\\np.push_back();'):format(version), '')\n"
    "end, { at = 'reader.cpp:2', watch = 'finding', taps = 'p', on_stop = function(stop)\n"
    "  if stop.reason ~= 'breakpoint' then return end\n"
    "  assert(stop.variables.n == version and tanto.inspect(0, 0) and stop:tap 'p')\n"
    "  stops = stops + 1\n"
    "end })\n"
    "assert(stops == 2 and seen:tap('p'):shape()[1] == 2)";

static void test_debugger(void) {
  lua_State *L = open_state(NULL);
  CHECK_OK(run_script(L, debugging));
  int refusals = 0;
  bool reached = true;
  for (long number = 1; reached; number++) {
    atomic_store(&countdown, number);
    tanto_status status = run_script(L, debugging);
    reached = atomic_exchange(&countdown, 0) <= 0;
    CHECK(status == TANTO_OK || status == TANTO_OUT_OF_MEMORY);
    refusals += status != TANTO_OK;
    CHECK_OK(run_script(L, debugging));
  }
  CHECK(refusals > 10);
  lua_close(L);
}

int main(void) {
  test_debugger();
  static const char *const modes[][2] = {{"basic", "false"}, {"strict", "true"}};
  CHECK_OK(tanto_configure("threads", "2"));
  for (int mode = 0; mode < 2; mode++) {
    CHECK_OK(tanto_configure("check", modes[mode][0]));
    CHECK_OK(tanto_configure("profile", modes[mode][1]));
    int refusals = 0;
    for (long number = 1; fail_call(number, &refusals); number++) {}
    CHECK(refusals > 50);
  }
  return 0;
}
