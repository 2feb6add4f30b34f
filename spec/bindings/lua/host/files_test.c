/* Tensors' files keep to a sandbox's limits, and leave nothing open however a call ends. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "spec/bindings/lua/rig.h"
#include "spec/support/folder.h"

static bool allow_unless_secret(void *data, const char *path, tanto_file_access access) {
  (void)data, (void)access;
  return !strstr(path, "secret");
}

static const tanto_limits limits = {.memory_bytes = 8 << 20, .allow_file = allow_unless_secret};
static const char *const files[] = {
    "small.npz", "small.safetensors", "zeros.npz", "zeros.safetensors",
    "many.npz",  "lists.safetensors", "out.npz",   "fifo"};

static void make_files(void) {
  lua_State *L = open_state(NULL);
  CHECK_OK(run_script(
      L, "local small = { a = tanto.ones { 2 }, b = tanto.ones { 3 } }\n"
         "tanto.save('small.npz', small) tanto.save('small.safetensors', small)\n"
         "local zeros = { a = tanto.zeros({ 5 << 20 }, { dtype = 'uint16' }), b = small.b }\n"
         "tanto.save('zeros.npz', zeros, { compress = true })\n"
         "tanto.save('zeros.safetensors', zeros)\n"
         "local many = {} for i = 1, 600 do many[i .. ('x'):rep(1000)] = small.a end\n"
         "tanto.save('many.npz', many)\n"
         "local lists = '{\"a\":[' .. ('{},'):rep(50000) .. '{}]}'\n"
         "require('tanto.files').write('lists.safetensors', string.pack('<s8', lists))"));
  lua_close(L);
  CHECK(mkfifo("fifo", 0600) == 0);
}

static void test_limits(lua_State *L) {
  check_denied(L, "tanto.load 'secret.npz'", "allow_file");
  check_denied(L, "tanto.save('secret.npz', {})", "allow_file");
  check_denied(L, "tanto.save('secret.safetensors', {})", "allow_file");
  check_denied(L, "tanto.load 'zeros.npz'", "memory_bytes");
  check_denied(L, "tanto.load 'zeros.safetensors'", "memory_bytes");
  /* Here it is the libraries' own memory that would pass the limit. */
  check_denied(L, "tanto.load('many.npz', { only = {} })", "memory_bytes");
  check_denied(L, "tanto.load 'lists.safetensors'", "memory_bytes");
  CHECK_OK(run_script(L, "for _, path in ipairs { 'zeros.npz', 'zeros.safetensors' } do\n"
                         "  assert(tanto.load(path, { only = { 'b' } }).b:get(3) == 1)\n"
                         "end\n"
                         "local x = tanto.ones { 5 << 19 } -- which has no room for a copy\n"
                         "tanto.save('out.npz', { x = x }) x = nil\n"
                         "assert(tanto.load('out.npz', { dtype = 'bfloat16' }).x:get(1) == 1)"));
  lua_close(L);
}

static void *flood(void *nothing) {
  static const char zeros[4096];
  sigset_t broken;
  CHECK(sigemptyset(&broken) == 0 && sigaddset(&broken, SIGPIPE) == 0);
  CHECK(pthread_sigmask(SIG_BLOCK, &broken, NULL) == 0);
  int file = open("fifo", O_WRONLY);
  CHECK(write(file, "PK\3\4", 4) == 4);
  while (write(file, zeros, sizeof zeros) > 0) {}
  close(file);
  return nothing;
}

static void test_pipes(void) {
  lua_State *L = open_sandbox(&limits, 600);
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, flood, NULL) == 0);
  check_denied(L, "tanto.load 'fifo'", "memory_bytes");
  CHECK(pthread_join(thread, NULL) == 0);
  CHECK_OK(run_script(L, "x = { x = tanto.ones { 1 << 18 } }"));
  set_seconds(L, 0.05);
  check_denied(L, "tanto.load 'fifo'", "seconds");
  int idle_reader = open("fifo", O_RDONLY | O_NONBLOCK);
  check_denied(L, "tanto.save('fifo', x, { format = 'npz' })", "seconds");
  check_denied(L, "x.x:save 'fifo'", "seconds");
  close(idle_reader);
  lua_close(L);
}

static void test_no_yield_with_an_open_file(void) {
  lua_State *L = open_sandbox(&limits, 600);
  CHECK_FAILS(L, "coroutine.wrap(tanto.load)('small.npz', { only = coroutine.yield })",
              TANTO_ASSERTION, "yield across");
  lua_close(L);
}

static void test_each_allocation_fails(void) {
  static const char work[] = "tanto.save('out.npz', tanto.load 'small.safetensors')\n"
                             "assert(tanto.load('out.npz').b:get(3) == 1)";
  long growths;
  lua_State *L = open_scarce_state(&growths);
  CHECK_OK(run_script(L, work));
  for (long allowed = 0; !succeeds_within(L, work, allowed); allowed++) {}
  lua_close(L);
}

static int open_descriptors(void) {
  int count = 0;
  for (int file = 0; file < 256; file++) count += fcntl(file, F_GETFD) >= 0;
  return count;
}

int main(void) {
  const char *folder = enter_new_folder();
  make_files();
  int descriptors = open_descriptors();
  test_limits(open_sandbox(&limits, 600));
  test_limits(open_state(&limits));
  test_pipes();
  test_no_yield_with_an_open_file();
  test_each_allocation_fails();
  CHECK_EQUAL(open_descriptors(), descriptors);
  /* The folder must then be empty: no save has left a temporary file. */
  for (size_t i = 0; i < SIM_COUNT(files); i++) CHECK(unlink(files[i]) == 0);
  return rmdir(folder);
}
