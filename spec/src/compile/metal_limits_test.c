/* A host's limits hold for Metal kernels, which an outside compiler reads. */
#include <unistd.h>

#include "spec/support/script.h"

static const char metal_prelude[] =
    "function metal(source, kind)\n"
    "  local device = tanto.default_device()\n"
    "  local program = tanto.Program(device)\n"
    "  tanto.Kernel(program, tanto.Grid(program, 0, 0), kind or 'reader', 'metal',\n"
    "    folder .. '/k.cpp', {}, {}, { source = source .. '\\nvoid kernel_main() {}' })\n"
    "  tanto.Queue(device, 0):enqueue_program(program)\n"
    "end\n";

static char folder[] = "/tmp/tanto-metal-XXXXXX";

static bool allow_all_but(void *name, const char *path, tanto_file_access access) {
  return access == TANTO_FILE_READ && !strstr(path, name);
}

static lua_State *open_metal_state(const tanto_limits *limits) {
  lua_State *L = open_state(limits);
  lua_pushstring(L, folder);
  lua_setglobal(L, "folder");
  CHECK_OK(run_script(L, metal_prelude));
  return L;
}

static void test_guarded_files(void) {
  char hidden[] = "secret";
  lua_State *L = open_metal_state(
      &(tanto_limits){.allow_compiler = true, .allow_file = allow_all_but, .data = hidden});
  CHECK_OK(run_script(L, "metal '#include \"open.h\"'"));
  CHECK_FAILS(L, "metal '#include \"secret.h\"'", TANTO_DENIED, "secret.h");
  CHECK(!strstr(tanto_last_error()->message, "password"));
  CHECK_FAILS(L, "metal('asm(\".include \\\\\"' .. folder .. '/secret.h\\\\\"\");')", TANTO_COMPILE,
              "assembly");
  CHECK(!strstr(tanto_last_error()->message, "password"));

  /* The cache has this one, and must ask all the same. */
  snprintf(hidden, sizeof hidden, "open.h");
  CHECK_FAILS(L, "metal '#include \"open.h\"'", TANTO_DENIED, "open.h");
  lua_close(L);
}

static void test_guarded_checkout(lua_State *owner) {
  static const char kernel[] = "metal('#include \"compute_kernel_api.h\"', 'math')";
  CHECK_OK(run_script(owner,
                      "home = require('spec.support').folder()\n"
                      "require('spec.support.checkout').write(function(...) home:write(...) end)\n"
                      "path = home.path"));
  lua_getglobal(owner, "path");
  setenv("TT_METAL_HOME", lua_tostring(owner, -1), true);
  CHECK_OK(tanto_configure("sfpu", "checkout"));

  char hidden[16] = "factor.h";
  lua_State *L = open_metal_state(
      &(tanto_limits){.allow_compiler = true, .allow_file = allow_all_but, .data = hidden});
  CHECK_FAILS(L, kernel, TANTO_DENIED, "factor.h");
  snprintf(hidden, sizeof hidden, "secret");
  CHECK_OK(run_script(L, kernel));
  snprintf(hidden, sizeof hidden, "functions.h");
  CHECK_FAILS(L, kernel, TANTO_DENIED, "functions.h");
  lua_close(L);
  CHECK_OK(run_script(owner, "local _ <close> = home"));
}

int main(void) {
  CHECK(mkdtemp(folder));
  lua_State *owner = open_metal_state(NULL);
  CHECK_OK(run_script(owner, "local write = require('tanto.files').write\n"
                             "write(folder .. '/open.h',\n"
                             "  'void f() {\\n#pragma GCC unroll 0\\nfor (;;) {} }')\n"
                             "write(folder .. '/secret.h', 'password')\n"
                             "metal ''"));

  lua_State *L = open_metal_state(&(tanto_limits){0});
  CHECK_FAILS(L, "metal ''", TANTO_DENIED, "clang");
  lua_close(L);
  test_guarded_files();
  test_guarded_checkout(owner);

  CHECK_OK(run_script(owner, "os.remove(folder .. '/open.h') os.remove(folder .. '/secret.h')"));
  lua_close(owner);
  CHECK_EQUAL(rmdir(folder), 0);
}
