/* The plain C loops that the benchmarks are measured against, as a Lua module. */
#include <lauxlib.h>
#include <string.h>

/* buffer(bytes), with every page touched. */
static int buffer(lua_State *L) {
  size_t bytes = (size_t)luaL_checkinteger(L, 1);
  memset(lua_newuserdatauv(L, bytes, 0), 1, bytes);
  return 1;
}

/* copy(to, from) */
static int copy(lua_State *L) {
  memcpy(lua_touserdata(L, 1), lua_touserdata(L, 2), lua_rawlen(L, 1));
  return 0;
}

__attribute__((visibility("default"))) int luaopen_baselines(lua_State *L) {
  static const luaL_Reg functions[] = {{"buffer", buffer}, {"copy", copy}, {NULL}};
  luaL_newlib(L, functions);
  return 1;
}
