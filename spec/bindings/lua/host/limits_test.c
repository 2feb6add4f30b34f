/* A host survives scripts that hit each limit, by each route, and then runs a good one. */
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "spec/support/folder.h"
#include "spec/support/script.h"

#define CHECK_DENIED(L, script, text)           \
  do {                                          \
    CHECK_FAILS(L, script, TANTO_DENIED, text); \
    CHECK_OK(run_script(L, "good()"));          \
  } while (0)

/* The short deadline is for the endless launch alone: on a busy machine it could stop `good`. */
static void check_stopped(lua_State *L, const char *script) {
  CHECK_OK(tanto_lua_set_limits(L, &(tanto_limits){.launch_seconds = 0.05}));
  CHECK_FAILS(L, script, TANTO_DENIED, "past the host's limit of 0.05 s");
  CHECK_OK(tanto_lua_set_limits(L, &(tanto_limits){.launch_seconds = 600}));
  CHECK_OK(run_script(L, "good()"));
}

static void test_deadline(void) {
  lua_State *L = open_state(NULL);
  check_stopped(L, "for_ever()");
  check_stopped(L, "for_ever(true, 1)");
  check_stopped(L, "coroutine.wrap(for_ever)()");
  check_stopped(L, "local r = for_ever(false) while not r:is_done() do end r:wait()");
  check_stopped(L, "local failure\n"
                   "setmetatable({}, { __gc = function() _, failure = pcall(for_ever) end })\n"
                   "collectgarbage() error(failure)");
  check_stopped(L, "tanto.launch { reader = function() while true do pcall(function()\n"
                   "  while true do end end) end end }");
  CHECK_EQUAL(tanto_lua_set_limits(L, &(tanto_limits){.launch_seconds = -1}), TANTO_BAD_ARGUMENT);
  lua_close(L);
}

static void test_memory(void) {
  static const char *const hoards[] = {
      "tanto.zeros { 1 << 10, 1 << 10 }",
      "tanto.empty_like(tanto.zeros { 32, 32 }, { shape = { 1 << 10, 1 << 10 } })",
      "tanto.Global(tanto.default_device(), 'uint8', 1 << 20, 10)",
      "tanto.Global(tanto.default_device(), 'uint8', 1 << 20, 10, { memory = 'l1' })",
      "tanto.Local(tanto.default_device(), 'uint8', 1 << 14)",
      "require('tanto.core').storage.new(1 << 20)",
      "coroutine.wrap(tanto.zeros) { 1 << 10, 1 << 10 }",
      "tanto.Program(tanto.default_device())",
      "tanto.Queue(tanto.default_device(), 0):enqueue_read(big, nil, false)",
  };
  for (size_t i = 0; i < sizeof hoards / sizeof *hoards; i++) {
    lua_State *L = open_state(&(tanto_limits){.memory_bytes = 8 << 20});
    char script[1024];
    snprintf(script, sizeof script,
             "big = tanto.Global(tanto.default_device(), 'uint8', 1 << 20, 10)\n"
             "local kept = {} for i = 1, 1e4 do kept[i] = %s end",
             hoards[i]);
    CHECK_DENIED(L, script, "memory limit");
    snprintf(script, sizeof script, "for _ = 1, 20 do local _ = %s end", hoards[i]);
    if (!strstr(script, "enqueue")) CHECK_OK(run_script(L, script));
    lua_close(L);
  }
}

static void test_memory_tricks(void) {
  lua_State *L = open_state(&(tanto_limits){.memory_bytes = 8 << 20});
  CHECK_DENIED(L,
               "tanto.launch { reader = function()\n"
               "  local kept = {} for i = 1, 12 do kept[i] = ('x'):rep(1 << 20) end end }",
               "memory limit");
  CHECK_OK(run_script(L, "for _ = 1, 40 do\n"
                         "  tanto.zeros { 1 << 18 }\n"
                         "  tanto.launch { reader = function() local _ = ('x'):rep(1 << 19) end }\n"
                         "end"));
  CHECK_DENIED(L, "tanto.zeros { 1 << 15, 1 << 15 }", "memory limit");
  CHECK_DENIED(L,
               "local revived = {}\n"
               "for i = 1, 10 do\n"
               "  setmetatable({ tanto.zeros { 1 << 10, 1 << 10 } },\n"
               "    { __gc = function(holder) revived[i] = holder end })\n"
               "  collectgarbage()\n"
               "end",
               "memory limit");
  CHECK_DENIED(L,
               "local program = tanto.Program(tanto.default_device())\n"
               "for _ = 1, 1e6 do tanto.Grid(program, 0, 0) end",
               "memory limit");
  CHECK_OK(run_script(L, "local device = tanto.default_device()\n"
                         "getmetatable(tanto.Global(device, 'uint8', 1, 0)).__gc = nil\n"
                         "for _ = 1, 20 do tanto.Global(device, 'uint8', 1 << 20, 10) end"));
  lua_close(L);
}

static void test_memory_of_kernels_and_reports(void) {
  lua_State *L = open_state(&(tanto_limits){.memory_bytes = 4 << 20});
  CHECK_DENIED(L,
               "local body = ('a.set(0, n + 1);'):rep(6000)\n"
               "tanto.build { reader = { source = 'void kernel(local<uint32> a, uint32 n) {' .. "
               "body .. '}' } }",
               "while compiling");
  CHECK_DENIED(L,
               "local defines, long = {}, ('x'):rep(1 << 16)\n"
               "for i = 1, 100 do defines['D' .. i] = long end\n"
               "tanto.build { reader = function() end, defines = defines }",
               "memory limit");
  static const char *const launches[] = {"built:run()",
                                         "queue:enqueue_program(built.program, false) "
                                         "queue:finish()"};
  for (size_t i = 0; i < sizeof launches / sizeof *launches; i++) {
    char script[1024];
    const char *format = "local locals, kept = {}, %s\n"
                         "for i = 1, 500 do locals['a' .. i] = { size = 1, format = 'uint8' } end\n"
                         "local built = tanto.build { locals = locals, reader = { source = 'void "
                         "kernel() {}' } }\n"
                         "local queue = tanto.Queue(tanto.default_device(), 0)\n"
                         "for i = 1, 200 do kept[i] = %s end";
    snprintf(script, sizeof script, format, "{}", launches[i]);
    CHECK_DENIED(L, script, "memory limit");
    snprintf(script, sizeof script, format, "setmetatable({}, { __mode = 'v' })", launches[i]);
    CHECK_OK(run_script(L, script));
  }
  lua_close(L);
}

static void test_permissions(void) {
  lua_State *L = open_state(&(tanto_limits){0});
  lua_register(L, "reopen", luaopen_tanto);
  CHECK_DENIED(L, "tanto.default_device():close()", "close the device");
  CHECK_DENIED(L, "tanto.configure { step_limit = 1 << 60 }", "change the settings");
  CHECK_DENIED(L, "require('tanto.core').configure('threads', '4096')", "change the settings");
  CHECK_DENIED(L,
               "package.loaded.tanto, package.loaded['tanto.core'] = nil\n"
               "reopen().configure { threads = 1 }",
               "change the settings");
  CHECK_DENIED(L,
               "tanto.launch { reader = { 'k.cpp', format = 'metal', args = {},\n"
               "  source = 'void kernel_main() {}' } }",
               "run clang");
  CHECK_OK(tanto_lua_set_limits(L, &(tanto_limits){.allow_close = true, .allow_configure = true}));
  CHECK_OK(run_script(L, "tanto.configure { threads = 2 } tanto.default_device():close() good()"));
  lua_close(L);
}

/* Reading is allowed under open/, and writing under open/out/. */
static bool allow_inside(void *folder, const char *path, tanto_file_access access) {
  char prefix[PATH_MAX + 16];
  snprintf(prefix, sizeof prefix, "%s/open/%s", (const char *)folder,
           access == TANTO_FILE_WRITE ? "out/" : "");
  return strncmp(path, prefix, strlen(prefix)) == 0;
}

static void test_files(char *folder) {
  CHECK(mkdir("open", 0700) == 0 && mkdir("open/out", 0700) == 0);
  CHECK(symlink("../secret.npy", "open/link.npy") == 0);
  CHECK(symlink("../../new.npy", "open/out/dangling.npy") == 0);
  lua_State *L = open_state(NULL);
  CHECK_OK(
      run_script(L, "local write = require('tanto.files').write\n"
                    "write('secret.h', 'void kernel() {}')\n"
                    "write('open/plain.cpp', 'void kernel() {}')\n"
                    "write('open/nosy.cpp', '#include \"../secret.h\"')\n"
                    "x = tanto.ones { 2 } x:save 'secret.npy'\n"
                    "function run(path) tanto.launch { reader = path } end\n"
                    "function make(path)\n"
                    "  local program = tanto.Program(tanto.default_device())\n"
                    "  tanto.Kernel(program, tanto.Grid(program, 0, 0), 'reader', 'tanto', path)\n"
                    "end\n"
                    "make 'open/nosy.cpp'"));
  CHECK_OK(tanto_lua_set_limits(
      L, &(tanto_limits){.allow_file = allow_inside, .data = folder, .allow_configure = true}));
  CHECK_OK(run_script(L, "run 'open/plain.cpp' x:save 'open/out/x.npy'\n"
                         "assert(tanto.load('open/out/x.npy'):get(2) == 1)"));
  CHECK_DENIED(L, "run 'secret.h'", "read secret.h");
  CHECK_DENIED(L, "make 'open/nosy.cpp'", "secret.h"); /* though it is in the compile cache */
  CHECK_DENIED(L, "tanto.launch { reader = { 'secret.h', format = 'lua' } }", "secret.h");
  CHECK_DENIED(L, "tanto.load 'secret.npy'", "read secret.npy");
  CHECK_DENIED(L, "tanto.load 'open/../secret.npy'", "read open/../secret.npy");
  CHECK_DENIED(L, "tanto.load 'open/link.npy'", "read open/link.npy");
  CHECK_DENIED(L, "x:save 'open/x.npy'", "write open/x.npy");
  CHECK_DENIED(L, "x:save 'open/out/none/../../../x.npy'", "write open/out/none");
  CHECK_DENIED(L, "require('tanto').record { trace = 'trace.json' }", "write trace.json");
  CHECK_DENIED(L, "require('tanto').record { report = 'page.html' }", "write page.html");
  CHECK_DENIED(L, "x:save 'open/out/dangling.npy'", "write open/out/dangling.npy");
  CHECK(access("new.npy", F_OK) != 0 && access("open/x.npy", F_OK) != 0);
  lua_close(L);
}

static void test_without_standard_libraries(void) {
  lua_State *L = open_state(&(tanto_limits){0});
  CHECK_OK(run_script(L,
                      "for _, name in ipairs { 'io', 'os', 'debug', 'package', 'require', 'load',\n"
                      "  'loadfile', 'dofile', 'coroutine', 'collectgarbage', 'math' } do\n"
                      "  _G[name] = nil\n"
                      "end\n"
                      "good()\n"
                      "local x = tanto.ones { 32, 32 }\n"
                      "assert((x + x):get(1, 1) == 2) x:save 'sandbox.npy'\n"
                      "local n = 3 tanto.launch { reader = function() assert(n == 3) end }"));
  lua_close(L);
}

int main(void) {
  char *folder = enter_new_folder();
  test_deadline();
  test_memory();
  test_memory_tricks();
  test_memory_of_kernels_and_reports();
  test_permissions();
  test_files(folder);
  test_without_standard_libraries();
  remove_folder(folder);
}
