/* Opens tanto.core, which is all the C, and then the Lua module over it. */
#include "bindings/lua/context.h"
#include "bindings/lua/debugger.h"
#include "bindings/lua/dsl.h"
#include "bindings/lua/files.h"
#include "bindings/lua/prompt.h"
#include "bindings/lua/report.h"
#include "bindings/lua/sanitizer.h"
#include "bindings/lua/storage.h"
#include "sim/base/json.h"
#include "src/base/modules.h"
#include "src/base/settings.h"
#include "src/base/stack.h"
#include "tanto_lua.h"

/* configure(name, value, ...) */
static int configure(lua_State *L) {
  int count = lua_gettop(L) / 2;
  tanto_define *changes = bind_scratch(L, (size_t)count, sizeof *changes);
  for (int i = 0; i < count; i++) {
    changes[i].name = bind_string(L, 2 * i + 1, "a setting's name");
    changes[i].value = bind_string(L, 2 * i + 2, changes[i].name);
  }
  bind_check(L, BIND_AS_CALLER(L, host_configure(changes, (size_t)count)));
  return 0;
}

/* settings(): the text of each, by name. */
static int settings(lua_State *L) {
  host_settings current;
  bind_check(L, BIND_AS_CALLER(L, host_settings_get(&current)));
  lua_newtable(L);
  for (const host_setting *setting = host_setting_table; setting->name; setting++) {
    sim_text text;
    sim_text_clear(&text);
    setting->spell(&current, &text);
    lua_pushstring(L, text.chars);
    lua_setfield(L, -2, setting->name);
  }
  return 1;
}

static int now(lua_State *L) {
  lua_pushnumber(L, sim_now());
  return 1;
}

/* The stream writes into Lua's memory, so that an error cannot leak any. */
static int json_escape(lua_State *L) {
  enum { LONGEST_ESCAPE = 6 };
  size_t bytes;
  const char *text = luaL_checklstring(L, 1, &bytes);
  luaL_Buffer escaped;
  size_t room = LONGEST_ESCAPE * bytes + 1;
  FILE *file = fmemopen(luaL_buffinitsize(L, &escaped, room), room, "w");
  if (!file) bind_raise(L, TANTO_OUT_OF_MEMORY, "no host memory to write JSON");
  sim_json_escape(file, text, bytes);
  size_t written = (size_t)ftell(file);
  fclose(file);
  luaL_pushresultsize(&escaped, written);
  return 1;
}

static int open_core(lua_State *L) {
  static const luaL_Reg functions[] = {{"configure", configure},
                                       {"settings", settings},
                                       {"now", now},
                                       {"json_escape", json_escape},
                                       {NULL}};
  static const bind_class *const classes[] = {
      &bind_platform, &bind_device, &bind_program,   &bind_grid,    &bind_global,
      &bind_local,    &bind_pipe,   &bind_semaphore, &bind_kernel,  &bind_queue,
      &bind_request,  &bind_counts, &bind_recorder,  &bind_remains, &bind_debugger};
  bind_open_context(L);
  bind_push_library(L, functions);
  lua_pushliteral(L, TANTO_VERSION);
  lua_setfield(L, -2, "version");
  bind_open_errors(L);
  bind_open_storage(L);
  bind_open_dsl(L);
  bind_open_sanitizer(L);
  for (size_t i = 0; i < SIM_COUNT(classes); i++) bind_open_class(L, classes[i]);
  return 1;
}

int luaopen_tanto(lua_State *L) {
  bind_check_stack(L, HOST_STACK_TO_OPEN);
  host_preload_modules(L);
  luaL_requiref(L, "tanto.files", bind_open_files, 0);
  luaL_requiref(L, "tanto.core", open_core, 0);
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  lua_pushcfunction(L, bind_open_prompt);
  lua_setfield(L, -2, "tanto.prompt");
  lua_getfield(L, -1, "tanto.init");
  lua_call(L, 0, 1);
  host_share_lpeg(L);
  return 1;
}
