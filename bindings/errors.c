#include "binding.h"

#define ERROR_CLASS "tanto.Error"

static int error_tostring(lua_State *L) {
  lua_getfield(L, 1, "message");
  luaL_tolstring(L, -1, NULL);
  return 1;
}

static int error_concat(lua_State *L) {
  luaL_tolstring(L, 1, NULL);
  luaL_tolstring(L, 2, NULL);
  lua_concat(L, 2);
  return 1;
}

static void set_core(lua_State *L, uint32_t x, uint32_t y) {
  lua_createtable(L, 0, 2);
  lua_pushinteger(L, x);
  lua_setfield(L, -2, "x");
  lua_pushinteger(L, y);
  lua_setfield(L, -2, "y");
  lua_setfield(L, -2, "core");
}

void bind_raise_last(lua_State *L) {
  /* Allocating can run finalizers, and these may fail in their turn. */
  const sim_error error = *host_error();
  luaL_checkstack(L, 4, NULL);
  lua_createtable(L, 0, 6);
  luaL_setmetatable(L, ERROR_CLASS);
  lua_pushstring(L, sim_status_names[error.code]);
  lua_setfield(L, -2, "code");
  lua_pushstring(L, error.message.chars);
  lua_setfield(L, -2, "message");
  if (error.file[0]) {
    lua_pushstring(L, error.file);
    lua_setfield(L, -2, "file");
    lua_pushinteger(L, error.line);
    lua_setfield(L, -2, "line");
  }
  if (error.kernel) {
    lua_pushstring(L, error.kernel);
    lua_setfield(L, -2, "kernel");
    set_core(L, error.core_x, error.core_y);
  }
  lua_error(L);
  __builtin_unreachable();
}

void bind_raise(lua_State *L, tanto_status code, const char *format, ...) {
  va_list args;
  va_start(args, format);
  sim_error_vset(host_error(), code, format, args);
  va_end(args);
  bind_raise_last(L);
}

/* raise(code, message) */
static int raise_from_lua(lua_State *L) {
  tanto_status code = (tanto_status)bind_enum(L, 1, "the error code", sim_status_names);
  bind_raise(L, code, "%s", luaL_checkstring(L, 2));
}

void bind_open_errors(lua_State *L) {
  static const luaL_Reg metamethods[] = {
      {"__tostring", error_tostring}, {"__concat", error_concat}, {NULL}};
  luaL_newmetatable(L, ERROR_CLASS);
  luaL_setfuncs(L, metamethods, 0);
  lua_setfield(L, -2, "Error");
  lua_pushcfunction(L, raise_from_lua);
  lua_setfield(L, -2, "raise");
}
