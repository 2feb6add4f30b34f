/* A host with little room, on its stack or in Lua's heap, gets a result or an error. */
#include <pthread.h>
#include <unistd.h>

#include "spec/support/script.h"

static const char *const scripts[] = {
    "good()",
    "tanto.save('/dev/null', { x = tanto.ones { 2 } }, { format = 'npz', compress = true })",
    "tanto.ones { 2 }:save '/dev/null' tanto.launch { reader = function() end }",
    "tanto.launch { reader = { source = 'void kernel() { int x = ' .. ('('):rep(90) .. "
    "math.random(1e9) .. (')'):rep(90) .. '; }' } }",
    "tanto.launch { reader = { format = 'metal', source = 'void kernel_main() {} //' .. "
    "math.random(1e9) } }",
};
enum { SCRIPTS = sizeof scripts / sizeof *scripts };

static void *run_scripts(void *successes) {
  lua_State *L = open_state(NULL);
  for (size_t i = 0; i < SCRIPTS; i++) {
    if (run_script(L, scripts[i]) == TANTO_OK) ++*(int *)successes;
    else CHECK(strstr(tanto_last_error()->message, "256 KiB"));
  }
  lua_close(L);
  return NULL;
}

static int successes_on_stack(size_t kib) {
  int successes = 0;
  pthread_attr_t attributes;
  pthread_t thread;
  CHECK(pthread_attr_init(&attributes) == 0);
  CHECK(pthread_attr_setstacksize(&attributes, kib << 10) == 0);
  CHECK(pthread_create(&thread, &attributes, run_scripts, &successes) == 0);
  CHECK(pthread_join(thread, NULL) == 0 && pthread_attr_destroy(&attributes) == 0);
  return successes;
}

static void test_small_stacks(void) {
  size_t least = (size_t)sysconf(_SC_THREAD_STACK_MIN) >> 10;
  for (size_t kib = least > 48 ? least : 48; kib < 256; kib += 12) successes_on_stack(kib);
  CHECK(successes_on_stack(128) >= SCRIPTS - 1);
  CHECK_EQUAL(successes_on_stack(256), SCRIPTS);
}

typedef struct heap {
  long countdown; /* from the call that brings it to 0, nothing may grow */
  bool is_armed;
} heap;

static void *allocate(void *data, void *old, size_t old_bytes, size_t bytes) {
  heap *h = data;
  if (bytes == 0) {
    free(old);
    return NULL;
  }
  if (h->is_armed && (!old || bytes > old_bytes) && --h->countdown <= 0) return NULL;
  return realloc(old, bytes);
}

/* Each of these is the state's first use of a grammar. */
static void test_full_heap(void) {
  static const char work[] = "assert(#tanto.cores '0-2,0; 5,5' == 4)\n"
                             "assert(tanto.load('cramped.npy'):get(2) == 1)";
  bool succeeded = false;
  for (long allowed = 1; !succeeded; allowed++) {
    heap h = {allowed};
    lua_State *L = lua_newstate(allocate, &h);
    luaL_openlibs(L);
    luaL_requiref(L, "tanto", luaopen_tanto, 1);
    lua_pop(L, 1);
    if (allowed == 1) CHECK_OK(run_script(L, "tanto.ones { 2 }:save 'cramped.npy'"));
    CHECK_EQUAL(luaL_loadstring(L, work), LUA_OK);
    h.is_armed = true;
    succeeded = tanto_lua_pcall(L, 0, 0) == TANTO_OK;
    h.is_armed = false;
    CHECK_OK(run_script(L, work));
    lua_close(L);
  }
  CHECK(unlink("cramped.npy") == 0);
}

/* It runs first, since the compiler keeps the LPeg that it has found. */
static void test_lpeg_in_the_current_folder(void) {
  FILE *file = fopen("lpeg.lua", "w");
  CHECK(file && fputs("error 'this ran'", file) >= 0 && fclose(file) == 0);
  tanto_device *device;
  tanto_program *program;
  tanto_grid *grid;
  tanto_kernel *kernel;
  CHECK_OK(tanto_device_create(tanto_platform_get_default(), 0, &device));
  CHECK_OK(tanto_program_create(device, &program));
  CHECK_OK(tanto_grid_create(program, &(tanto_range){0}, 1, &grid));
  CHECK_OK(tanto_kernel_create(program, grid, TANTO_READER, TANTO_FORMAT_TANTO, NULL,
                               &(tanto_kernel_options){.source = "void kernel() {}"}, &kernel));
  tanto_kernel_release(kernel);
  tanto_grid_release(grid);
  tanto_program_release(program);
  tanto_device_release(device);
  CHECK(unlink("lpeg.lua") == 0);
}

int main(void) {
  char folder[] = "/tmp/tanto-cramped-XXXXXX";
  CHECK(mkdtemp(folder) && chdir(folder) == 0);
  test_lpeg_in_the_current_folder();
  test_full_heap();
  test_small_stacks();
  return rmdir(folder);
}
