#include "bindings/cli/natives.h"

#include <math.h>
#include <unistd.h>

#include "bindings/cli/findings.h"
#include "bindings/cli/terminal.h"
#include "bindings/lua/context.h"
#include "bindings/lua/fields.h"
#include "bindings/lua/script_error.h"

static int is_terminal(lua_State *L) {
  lua_pushboolean(L, isatty((int)luaL_checkinteger(L, 1)));
  return 1;
}

static int has_colour(lua_State *L) {
  lua_pushboolean(L, program_has_colour((int)luaL_checkinteger(L, 1)));
  return 1;
}

static int start_findings(lua_State *L) {
  if (!program_start_findings()) bind_raise(L, TANTO_IO, "standard output is not open");
  return 0;
}

static int print_finding(lua_State *L) {
  sim_error error;
  bind_read_error(L, &error);
  tanto_error view = host_error_view(&error);
  program_print_finding("error", &view);
  return 0;
}

static bool had_lost_failure;

static void complain(lua_State *L, const char *message) {
  (void)L;
  had_lost_failure = true;
  fflush(stdout);
  if (!program_print_finding("error", tanto_last_error()))
    fprintf(stderr, "tanto-lua: " HOST_LOST_FAILURE "%s\n", message);
}

static int drain(lua_State *L) {
  bind_drain(L, lua_toboolean(L, 1) ? INFINITY : 0, complain);
  lua_pushboolean(L, !had_lost_failure);
  return 1;
}

int program_open_natives(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"is_terminal", is_terminal},
      {"has_colour", has_colour},
      {"start_findings", start_findings},
      {"print_finding", print_finding},
      {"drain", drain},
      {NULL},
  };
  luaL_newlib(L, functions);
  bind_set_text(L, "default_path", LUA_PATH_DEFAULT);
  bind_set_text(L, "default_cpath", LUA_CPATH_DEFAULT);
  bind_set_text(L, "lua_release", LUA_RELEASE);
  return 1;
}
