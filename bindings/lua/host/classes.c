/* Lua runs the finalizer of a host's object with the hook off, so a script must not replace it. In
   place of such a metatable it gets a view, through which it can only read. */
#include "bindings/lua/host/sandbox.h"

static void push_view(lua_State *L, int metatable) {
  lua_newtable(L);
  lua_createtable(L, 0, 2);
  lua_pushvalue(L, metatable);
  lua_setfield(L, -2, "__index");
  lua_pushboolean(L, false);
  lua_setfield(L, -2, "__metatable");
  lua_setmetatable(L, -2);
}

/* Seals the metatable on top of the stack. Many metatables are their own __index, so a script could
   otherwise reach them as `object.__index`. */
static void seal(lua_State *L) {
  static const char *const ways_in[] = {"__metatable", "__index", "__newindex"};
  int metatable = lua_gettop(L), view = metatable + 1;
  lua_pushnil(L);
  for (size_t i = 0; i < SIM_COUNT(ways_in); i++, lua_settop(L, view)) {
    lua_pushstring(L, ways_in[i]);
    bool is_absent = lua_rawget(L, metatable) == LUA_TNIL;
    if (!lua_rawequal(L, -1, metatable) && !(is_absent && i == 0)) continue;
    if (lua_isnil(L, view)) push_view(L, metatable), lua_replace(L, view);
    lua_pushstring(L, ways_in[i]);
    lua_pushvalue(L, view);
    lua_rawset(L, metatable);
  }
  lua_pop(L, 1);
}

void sandbox_seal_class_of(lua_State *L, int index) {
  if (lua_type(L, index) != LUA_TUSERDATA || !lua_getmetatable(L, index)) return;
  seal(L);
  lua_pop(L, 1);
}

/* luaL_newmetatable keeps each under its __name. */
void sandbox_seal_classes(lua_State *L) {
  for (lua_pushnil(L); lua_next(L, LUA_REGISTRYINDEX); lua_pop(L, 1)) {
    if (lua_type(L, -2) != LUA_TSTRING || !lua_istable(L, -1)) continue;
    lua_pushliteral(L, "__name");
    lua_rawget(L, -2);
    bool is_class = lua_rawequal(L, -1, -3);
    lua_pop(L, 1);
    if (is_class) seal(L);
  }
}
