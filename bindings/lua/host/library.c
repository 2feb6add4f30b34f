/* The base and coroutine libraries, as a sandbox has them. */
#include <lualib.h>

#include "bindings/lua/host/output.h"
#include "bindings/lua/host/sandbox.h"
#include "bindings/lua/script_error.h"

void sandbox_wrap(lua_State *L, const char *name, lua_CFunction wrapper) {
  lua_getfield(L, -1, name);
  lua_pushcclosure(L, wrapper, 1);
  lua_setfield(L, -2, name);
}

static int call_original(lua_State *L) { return lua_tocfunction(L, lua_upvalueindex(1))(L); }

/* Replaces a bare error, on top of the stack, by the one that it stands for. */
static void explain(lua_State *L, int outcome) {
  bind_context *context = bind_context_of(L);
  bool is_stopped = context->stop.code != TANTO_OK;
  if (outcome != LUA_ERRMEM || (is_stopped && !bind_has_grace(context))) return;
  if (!is_stopped && context->sandbox->shortage == BIND_NOT_SHORT) return; /* the script's words */
  if (!is_stopped) sandbox_report_shortage(context->sandbox);
  const sim_error error = is_stopped ? context->stop : *host_error();
  context->sandbox->is_reporting = true;
  bind_push_error(L, &error);
  lua_replace(L, -2);
}

static bool has_failed(int outcome) { return outcome != LUA_OK && outcome != LUA_YIELD; }

/* The first slot holds what must not be returned: nothing of use, or the handler. */
static int finish_pcall(lua_State *L, int outcome, lua_KContext unused) {
  (void)unused;
  luaL_checkstack(L, LUA_MINSTACK / 2, NULL);
  explain(L, outcome);
  lua_pushboolean(L, !has_failed(outcome));
  lua_replace(L, 1);
  return lua_gettop(L);
}

static int call_protected(lua_State *L, int handler) {
  int outcome = lua_pcallk(L, lua_gettop(L) - 2, LUA_MULTRET, handler, 0, finish_pcall);
  return finish_pcall(L, outcome, 0);
}

static int pcall(lua_State *L) {
  luaL_checkany(L, 1);
  lua_pushnil(L);
  lua_insert(L, 1);
  return call_protected(L, 0);
}

static int handle_unless_stopped(lua_State *L) {
  if (bind_context_of(L)->stop.code != TANTO_OK) return 1;
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_insert(L, 1);
  lua_call(L, 1, 1);
  return 1;
}

static int xpcall(lua_State *L) {
  luaL_checktype(L, 2, LUA_TFUNCTION);
  lua_pushvalue(L, 2);
  lua_remove(L, 2);
  lua_pushcclosure(L, handle_unless_stopped, 1);
  lua_insert(L, 1);
  return call_protected(L, 1);
}

static int finish_body(lua_State *L, int outcome, lua_KContext unused) {
  (void)unused;
  if (!has_failed(outcome)) return lua_gettop(L);
  explain(L, outcome);
  return lua_error(L);
}

/* A coroutine that died in its hook would keep hooks off, and close its variables without them. */
static int run_body(lua_State *L) {
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_insert(L, 1);
  return finish_body(L, lua_pcallk(L, lua_gettop(L) - 1, LUA_MULTRET, 0, 0, finish_body), 0);
}

static int make_coroutine(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  lua_settop(L, 1);
  lua_pushcclosure(L, run_body, 1);
  return call_original(L);
}

/* The hook runs between the pieces, and so inside the parser. */
static int read_piece(lua_State *L) {
  enum { READER = 1, TEXT, DONE, PIECE_BYTES = 1024 };
  size_t done = (size_t)lua_tointeger(L, lua_upvalueindex(DONE));
  if (done == lua_rawlen(L, lua_upvalueindex(TEXT))) {
    if (lua_isnil(L, lua_upvalueindex(READER))) return 0;
    lua_pushvalue(L, lua_upvalueindex(READER));
    lua_call(L, 0, 1);
    if (lua_type(L, -1) != LUA_TSTRING) return 1;
    lua_replace(L, lua_upvalueindex(TEXT));
    done = 0;
  }
  size_t bytes;
  const char *text = lua_tolstring(L, lua_upvalueindex(TEXT), &bytes);
  bytes = sim_min(bytes - done, PIECE_BYTES);
  lua_pushinteger(L, (lua_Integer)done + (lua_Integer)bytes);
  lua_replace(L, lua_upvalueindex(DONE));
  lua_pushlstring(L, text + done, bytes);
  return 1;
}

static int load(lua_State *L) {
  enum { CHUNK = 1, NAME, MODE, STACK_TO_PARSE = 80 };
  bind_check_stack(L, STACK_TO_PARSE);
  const char *text = lua_tostring(L, CHUNK);
  if (!text) luaL_checktype(L, CHUNK, LUA_TFUNCTION);
  if (lua_gettop(L) < MODE) lua_settop(L, MODE);
  const char *name = luaL_optstring(L, NAME, text ? text : "=(load)");
  lua_pushstring(L, bind_is_our_chunk(name) ? "=(load)" : name);
  lua_replace(L, NAME);
  lua_pushstring(L, strchr(luaL_optstring(L, MODE, "t"), 't') ? "t" : "");
  lua_replace(L, MODE);
  lua_pushvalue(L, CHUNK);
  if (text) lua_pushnil(L), lua_insert(L, -2);
  else lua_pushliteral(L, "");
  lua_pushinteger(L, 0);
  lua_pushcclosure(L, read_piece, 3);
  lua_replace(L, CHUNK);
  return call_original(L);
}

/* The other options can make each allocation a whole collection. */
static int collect_garbage(lua_State *L) {
  static const char *const options[] = {"collect", "count",   "step", "isrunning",
                                        "stop",    "restart", NULL};
  const char *option = luaL_optstring(L, 1, options[0]);
  if (sim_name_index(options, option) < 0)
    bind_check(L,
               host_deny(HOST_SAFE_LIBRARY, "a sandbox has no collectgarbage(\"%.40s\")", option));
  return call_original(L);
}

static int get_metatable(lua_State *L) {
  sandbox_seal_class_of(L, 1);
  return call_original(L);
}

static void drop(lua_State *L, const char *name) {
  lua_pushnil(L);
  lua_setfield(L, -2, name);
}

void sandbox_restrict_library(lua_State *L) {
  static const luaL_Reg own[] = {
      {"pcall", pcall}, {"xpcall", xpcall}, {"print", bind_print}, {"warn", bind_warn}, {NULL}};
  lua_pushglobaltable(L);
  luaL_setfuncs(L, own, 0);
  sandbox_wrap(L, "load", load);
  sandbox_wrap(L, "getmetatable", get_metatable);
  sandbox_wrap(L, "collectgarbage", collect_garbage);
  lua_getfield(L, -1, LUA_COLIBNAME);
  sandbox_wrap(L, "create", make_coroutine);
  sandbox_wrap(L, "wrap", make_coroutine);
  lua_pop(L, 2);
}

static bool is_listed(lua_State *L, const char *list, const char *name) {
  lua_getfield(L, LUA_REGISTRYINDEX, list);
  return lua_getfield(L, -1, name) != LUA_TNIL;
}

/* It gives tanto, the standard libraries that there are, and the modules that the host has added.
 */
static int require(lua_State *L) {
  const char *name = bind_string(L, 1, "a module's name");
  bool is_internal = strncmp(name, "tanto.", strlen("tanto.")) == 0 || strcmp(name, "lpeg") == 0;
  if (is_internal ||
      !(is_listed(L, LUA_LOADED_TABLE, name) || is_listed(L, LUA_PRELOAD_TABLE, name)))
    bind_check(L, host_deny(HOST_SAFE_LIBRARY, "this sandbox has no module '%.100s'", name));
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_pushvalue(L, 1);
  lua_call(L, 1, 1);
  sandbox_seal_classes(L);
  return 1;
}

void sandbox_restrict_require(lua_State *L) {
  lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
  drop(L, LUA_LOADLIBNAME);
  lua_pushglobaltable(L);
  drop(L, LUA_LOADLIBNAME);
  sandbox_wrap(L, "require", require);
  lua_pop(L, 2);
}
