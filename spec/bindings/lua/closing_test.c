/* Lua states that close with work still queued. Under ASan, this finds what they leak. */
#include <lauxlib.h>
#include <lualib.h>
#include <string.h>

#include "spec/support/check.h"
#include "tanto_lua.h"

static const char script[] =
    "local tanto, source = require 'tanto', ...\n"
    "local device = tanto.default_device()\n"
    "local program, queue = tanto.Program(device), tanto.Queue(device, 0)\n"
    "local grid, global = tanto.Grid(program, '8x8'), tanto.Global(device, 'uint8', 1 << 20, 10)\n"
    "tanto.Kernel(program, grid, 'reader', 'tanto', 'k.cpp', {}, {}, { source = source })\n"
    "  :set_args(grid, { tanto.Pipe(program, grid, 'input', 'uint8', 1, 1) })\n"
    "for i = 1, 5 do\n"
    "  queue:enqueue_write(global, string.char(i):rep(1 << 20), false)\n"
    "  queue:enqueue_program(program, false)\n"
    "  queue:enqueue_read(global, nil, false)\n"
    "end\n";

static void keep_warning(void *warnings, const char *message, int to_be_continued) {
  (void)to_be_continued;
  strncat(warnings, message, 200);
}

static void close_with_work(const char *kernel, const char *expected_warning) {
  char warnings[4096] = "";
  lua_State *L = luaL_newstate();
  lua_setwarnf(L, keep_warning, warnings);
  luaL_openlibs(L);
  luaL_requiref(L, "tanto", luaopen_tanto, 0);
  CHECK_EQUAL(luaL_loadstring(L, script), LUA_OK);
  lua_pushstring(L, kernel);
  CHECK_EQUAL(lua_pcall(L, 1, 0, 0), LUA_OK);
  lua_close(L);
  CHECK(expected_warning ? strstr(warnings, expected_warning) != NULL : warnings[0] == '\0');
}

int main(void) {
  close_with_work("void kernel(pipe<uint8> p) { p.reserve_back(); }", NULL);
  close_with_work("void kernel(pipe<uint8> p) { p.wait_front(); }", "deadlock");
  close_with_work("void kernel(pipe<uint8> p) { for (;;) { p.push_back(); p.pop_front(); } }",
                  "cancelled");
  close_with_work("void kernel(pipe<uint8> p) {}", NULL);
  return 0;
}
