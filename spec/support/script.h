/* For C tests that run Lua scripts as a host would. */
#pragma once

#include <string.h>

#include "spec/support/check.h"
#include "tanto_lua.h"

/* What every script can call. `launch` runs a reader and a writer that share the pipe `p`. */
static const char script_prelude[] =
    "function launch(reader, writer, blocking, queue)\n"
    "  local device = tanto.default_device()\n"
    "  local program = tanto.Program(device)\n"
    "  local grid = tanto.Grid(program, '0-1,0')\n"
    "  local p = tanto.Pipe(program, grid, 'input', 'uint8', 1, 1)\n"
    "  for kind, body in pairs { reader = reader, writer = writer } do\n"
    "    local source = 'void kernel(pipe<uint8> p) {' .. body .. '}'\n"
    "    tanto.Kernel(program, grid, kind, 'tanto', kind .. '.cpp', {}, {}, { source = source })\n"
    "      :set_args(grid, { p })\n"
    "  end\n"
    "  return tanto.Queue(device, queue or 0):enqueue_program(program, blocking)\n"
    "end\n"
    "function for_ever(blocking, queue)\n"
    "  return launch('for (;;) { p.reserve_back(); p.push_back(); }',\n"
    "    'for (;;) { p.wait_front(); p.pop_front(); }', blocking, queue)\n"
    "end\n"
    "function good(seed)\n"
    "  local x = tanto.rand({ 64, 64 }, { seed = seed or 1 })\n"
    "  assert(tanto.ops.tilize_untilize(x):equal(x))\n"
    "end\n";

static inline tanto_status run_script(lua_State *L, const char *text) {
  luaL_loadbuffer(L, text, strlen(text), "=script");
  return tanto_lua_pcall(L, 0, 0);
}

static inline lua_State *open_state(const tanto_limits *limits) {
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  CHECK_OK(tanto_lua_set_limits(L, limits));
  luaL_requiref(L, "tanto", luaopen_tanto, 1);
  lua_pop(L, 1);
  CHECK_OK(run_script(L, script_prelude));
  return L;
}

static inline lua_State *open_sandbox(const tanto_limits *limits, double seconds) {
  lua_State *L = tanto_lua_open_sandbox(limits, seconds);
  CHECK(L);
  CHECK_OK(tanto_lua_set_callbacks(L, &(tanto_callbacks){0}));
  CHECK_OK(run_script(L, script_prelude));
  return L;
}

#define CHECK_LIMIT(name) \
  CHECK(tanto_last_error()->code == TANTO_DENIED && strcmp(tanto_last_error()->limit, name) == 0)

#define CHECK_FAILS(L, script, code, text)            \
  do {                                                \
    CHECK_EQUAL(run_script(L, script), code);         \
    CHECK(strstr(tanto_last_error()->message, text)); \
    CHECK_EQUAL(lua_gettop(L), 0);                    \
  } while (0)
