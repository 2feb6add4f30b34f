/* What a host hands to its scripts: handles and callbacks. */
#include <pthread.h>

#include "spec/support/script.h"

#define ROUND_TRIP(name, position)                              \
  do {                                                          \
    tanto_##name *object = tanto_lua_check_##name(L, position); \
    tanto_lua_push_##name(L, object);                           \
    CHECK(lua_compare(L, -1, position, LUA_OPEQ));              \
    CHECK(tanto_lua_check_##name(L, -1) == object);             \
    tanto_lua_push_##name(L, NULL);                             \
    CHECK(lua_isnil(L, -1) && !tanto_lua_to_##name(L, -1));     \
    CHECK(tanto_lua_to_##name(L, position) == object);          \
    lua_pop(L, 2);                                              \
  } while (0)

static int round_trip(lua_State *L) {
  ROUND_TRIP(platform, 1);
  ROUND_TRIP(device, 2);
  ROUND_TRIP(program, 3);
  ROUND_TRIP(grid, 4);
  ROUND_TRIP(global, 5);
  ROUND_TRIP(local, 6);
  ROUND_TRIP(pipe, 7);
  ROUND_TRIP(semaphore, 8);
  ROUND_TRIP(kernel, 9);
  ROUND_TRIP(queue, 10);
  ROUND_TRIP(request, 11);
  return 0;
}

static int size_of(lua_State *L) {
  lua_pushinteger(L, tanto_global_size(tanto_lua_check_global(L, 1)));
  return 1;
}

static void test_handles(void) {
  lua_State *L = open_state(NULL);
  lua_register(L, "round_trip", round_trip);
  lua_register(L, "size_of", size_of);
  CHECK_OK(run_script(
      L,
      "local d = tanto.default_device() local p = tanto.Program(d) local g = tanto.Grid(p, 0, 0)\n"
      "local k = tanto.Kernel(p, g, 'reader', 'tanto', 'k', {}, {}, { source = 'void kernel() {}' "
      "})\n"
      "round_trip(d:platform(), d, p, g, tanto.Global(d, 'uint8', 8, 3), tanto.Local(d, 'uint8', "
      "8),\n"
      "  tanto.Pipe(p, g, 'input', 'uint8', 1, 1), tanto.Semaphore(p, g, 0), k, tanto.Queue(d, "
      "0),\n"
      "  tanto.Queue(d, 0):enqueue_program(p, false))\n"
      "assert(size_of(tanto.zeros { 32, 64 }:to(d)) == 32 * 64)"));
  CHECK_FAILS(L, "size_of(tanto.default_device())", TANTO_BAD_ARGUMENT, "must be a tanto.Global");
  CHECK_FAILS(L, "size_of(tanto.zeros { 32, 32 } + 0)", TANTO_BAD_ARGUMENT,
              "t:global() gives its raw");
  CHECK_OK(run_script(L, "size_of((tanto.zeros { 32, 32 } + 0):global())"));
  CHECK_FAILS(L, "size_of(tanto.zeros { 2 })", TANTO_BAD_ARGUMENT, "host");
  CHECK_FAILS(
      L, "local g = tanto.Global(tanto.default_device(), 'uint8', 8, 3) g:release() size_of(g)",
      TANTO_CLOSED, "released");
  lua_close(L);
}

static void test_push_before_require(void) {
  tanto_device *device;
  CHECK_OK(tanto_device_create(tanto_platform_get_default(), 0, &device));
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  luaL_loadstring(
      L, "local device = ... return device:id(), device == require('tanto').default_device()");
  tanto_lua_push_device(L, device);
  CHECK_OK(tanto_lua_pcall(L, 1, LUA_MULTRET));
  CHECK(lua_gettop(L) == 2 && lua_isinteger(L, 1) && lua_toboolean(L, 2));
  lua_close(L);
  tanto_device_release(device);
}

typedef struct heard {
  int lines, warnings, progress, endings;
  char last[256];
  tanto_queue *queue;
} heard;

static void hear_print(void *data, const char *line) {
  heard *h = data;
  h->lines++;
  snprintf(h->last, sizeof h->last, "%s", line);
}

static void hear_warning(void *data, const tanto_error *warning) {
  ((heard *)data)->warnings += warning->code == TANTO_MISSING_BARRIER && warning->line == 1;
}

static void *cancel(void *queue) {
  CHECK_OK(tanto_queue_cancel(queue));
  return NULL;
}

static void cancel_from_a_thread(void *data, const tanto_progress *progress) {
  heard *h = data;
  h->endings += progress->ended;
  if (progress->ended || !h->queue || progress->cores != 2) return;
  h->progress += progress->seconds > 0 && progress->cores_done == 0;
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, cancel, h->queue) == 0 && pthread_join(thread, NULL) == 0);
}

static void test_callbacks(void) {
  heard own = {0}, process = {0};
  lua_State *L = open_state(NULL);
  CHECK_OK(tanto_configure("threads", "1"));
  tanto_set_callbacks(&(tanto_callbacks){.print = hear_print, .data = &process});
  CHECK_OK(run_script(L, "launch('print(\"hello\");', '')"));
  CHECK_OK(tanto_lua_set_callbacks(
      L, &(tanto_callbacks){hear_print, hear_warning, cancel_from_a_thread, &own}));
  CHECK_OK(run_script(L, "launch('', 'print(\"one\"); print(\"two\");')"));
  CHECK(process.lines == 2 && strcmp(process.last, "(1,0) reader: hello") == 0);
  CHECK(own.lines == 4 && strcmp(own.last, "(1,0) writer: two") == 0);

  CHECK_OK(run_script(
      L, "tanto.configure { allow = 'missing_barrier' }\n"
         "tanto.launch { args = { x = tanto.zeros { 32, 32 }:to(tanto.default_device()) }, pipes = "
         "{ p = { 'input' } },\n"
         "  reader = { 'k.cpp', source = 'void kernel(global<bfloat16> x, pipe<bfloat16> p) {'\n"
         "    .. 'p.reserve_back(); p.read(0, x, 0, 1024); p.push_back(); read_barrier(); }' } }"));
  CHECK_EQUAL(own.warnings, 1);

  tanto_device *device;
  CHECK_OK(tanto_device_create(tanto_platform_get_default(), 0, &device));
  CHECK_OK(tanto_queue_create(device, 0, &own.queue));
  own.endings = 0;
  CHECK_FAILS(L, "for_ever()", TANTO_CANCELLED, "reader.cpp:1");
  CHECK(own.progress >= 1 && own.endings == 1);
  tanto_queue_release(own.queue);
  own.queue = NULL;
  CHECK_OK(run_script(L, "good()"));
  tanto_set_callbacks(NULL);
  lua_close(L);
  tanto_device_release(device);
}

int main(void) {
  test_handles();
  test_push_before_require();
  test_callbacks();
}
