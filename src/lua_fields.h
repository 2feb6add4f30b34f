/* Building the table that is on top of a Lua stack. */
#ifndef HOST_LUA_FIELDS_H
#define HOST_LUA_FIELDS_H

#include <lua.h>

static inline void set_string(lua_State *L, const char *key, const char *value) {
  lua_pushstring(L, value);
  lua_setfield(L, -2, key);
}

static inline void set_integer(lua_State *L, const char *key, lua_Integer value) {
  lua_pushinteger(L, value);
  lua_setfield(L, -2, key);
}

#endif
