/* Building the table that is on top of a Lua stack. */
#ifndef HOST_LUA_FIELDS_H
#define HOST_LUA_FIELDS_H

#include <lua.h>
#include <stdint.h>

static inline void host_set_string(lua_State *L, const char *key, const char *value) {
  lua_pushstring(L, value);
  lua_setfield(L, -2, key);
}

static inline void host_set_integer(lua_State *L, const char *key, uint64_t value) {
  lua_pushinteger(L, (lua_Integer)value);
  lua_setfield(L, -2, key);
}

#endif
