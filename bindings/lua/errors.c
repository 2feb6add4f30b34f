#include "bindings/lua/fields.h"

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

void bind_raise_last(lua_State *L) {
  /* Allocating can run finalizers, and these may fail in their turn. */
  const sim_error error = *host_error();
  luaL_checkstack(L, 4, NULL);
  lua_createtable(L, 0, 6);
  luaL_setmetatable(L, ERROR_CLASS);
  bind_set_text(L, "code", sim_status_names[error.code]);
  bind_set_text(L, "message", error.message.chars);
  bind_set_text(L, "file", error.file);
  if (error.file[0]) host_set_integer(L, "line", error.line);
  if (error.kernel) {
    bind_set_text(L, "kernel", error.kernel);
    lua_createtable(L, 0, 2);
    bind_set_xy(L, (sim_xy){error.core_x, error.core_y});
    lua_setfield(L, -2, "core");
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
  lua_pop(L, 1);
  lua_pushcfunction(L, raise_from_lua);
  lua_setfield(L, -2, "raise");
}
