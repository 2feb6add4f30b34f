/* Makes a buffer in C, lets a script fill it with an op, and reads it back.
     cc embed.c $(pkg-config --cflags --libs tanto) && ./a.out [SCRIPT] */
#include <stdio.h>
#include <stdlib.h>
#include <tanto_lua.h>

enum { SIDE = 64, SIZE = SIDE * SIDE };

static const char default_script[] =
    "local out = tanto.from_global(..., { 64, 64 })\n"
    "local x = tanto.arange(64 * 64, { dtype = 'float32' }):reshape { 64, 64 }\n"
    "tanto.ops.tilize_untilize(x, { out = out })\n";

static bool allow_no_file(void *data, const char *path, tanto_file_access access) {
  (void)data, (void)path, (void)access;
  return false;
}

/* Our limits cover what tanto does for a script. Lua's own ways out are the host's to close. */
static lua_State *open_sandbox(void) {
  static const char *const unsafe[] = {"io",      "os",   "debug",    "package",
                                       "require", "load", "loadfile", "dofile"};
  lua_State *L = luaL_newstate();
  if (!L) exit(EXIT_FAILURE);
  luaL_openlibs(L);
  luaL_requiref(L, "tanto", luaopen_tanto, 1);
  lua_pop(L, 1);
  for (size_t i = 0; i < sizeof unsafe / sizeof *unsafe; i++) {
    lua_pushnil(L);
    lua_setglobal(L, unsafe[i]);
  }
  return L;
}

static void check(tanto_status status) {
  if (status == TANTO_OK) return;
  fprintf(stderr, "%s\n", tanto_last_error()->message);
  exit(EXIT_FAILURE);
}

int main(int argc, char **argv) {
  tanto_device *device;
  tanto_queue *queue;
  tanto_global *buffer;
  check(tanto_device_create(tanto_platform_get_default(), 0, &device));
  check(tanto_queue_create(device, 0, &queue));
  check(tanto_global_create(device, TANTO_FLOAT32, SIZE, 6, &buffer)); /* a page is a row */

  lua_State *L = open_sandbox();
  check(tanto_lua_set_limits(
      L,
      &(tanto_limits){.launch_seconds = 5, .memory_bytes = 1 << 30, .allow_file = allow_no_file}));
  if (argc > 1) luaL_loadfilex(L, argv[1], "t");
  else luaL_loadstring(L, default_script);
  tanto_lua_push_global(L, buffer);
  tanto_status status = tanto_lua_pcall(L, 1, 0);
  if (status != TANTO_OK) fprintf(stderr, "the script failed: %s\n", tanto_last_error()->message);
  lua_close(L);

  static float values[SIZE];
  check(tanto_queue_enqueue_read(queue, buffer, values, sizeof values, true, NULL));
  double sum = 0;
  for (int i = 0; i < SIZE; i++) sum += values[i];
  printf("the buffer runs from %g to %g, and its sum is %.0f\n", values[0], values[SIZE - 1], sum);

  tanto_global_release(buffer);
  tanto_queue_release(queue);
  tanto_device_release(device);
  return status == TANTO_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
