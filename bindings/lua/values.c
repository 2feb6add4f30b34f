#include <string.h>

#include "bindings/lua/binding.h"

void bind_wrong_type(lua_State *L, int index, const char *what, const char *wanted) {
  const char *found = lua_isnone(L, index) ? "nothing" : luaL_typename(L, index);
  if (lua_type(L, index) == LUA_TSTRING) found = lua_pushfstring(L, "'%s'", lua_tostring(L, index));
  else if (lua_type(L, index) == LUA_TNUMBER) found = luaL_tolstring(L, index, NULL);
  else if (luaL_getmetafield(L, index, "__name") == LUA_TSTRING) found = lua_tostring(L, -1);
  bind_raise(L, TANTO_BAD_ARGUMENT, "%s must be %s, not %.200s", what, wanted, found);
}

lua_Integer bind_integer(lua_State *L, int index, const char *what, lua_Integer low,
                         lua_Integer high) {
  int is_whole = 0;
  lua_Integer value = lua_type(L, index) == LUA_TNUMBER ? lua_tointegerx(L, index, &is_whole) : 0;
  if (is_whole && value >= low && value <= high) return value;
  char wanted[80];
  snprintf(wanted, sizeof wanted, "a whole number from %lld to %lld", (long long)low,
           (long long)high);
  bind_wrong_type(L, index, what, wanted);
}

uint32_t bind_u32(lua_State *L, int index, const char *what) {
  return (uint32_t)bind_integer(L, index, what, 0, UINT32_MAX);
}

bool bind_boolean(lua_State *L, int index, const char *what, bool otherwise) {
  if (lua_isnoneornil(L, index)) return otherwise;
  if (!lua_isboolean(L, index)) bind_wrong_type(L, index, what, "true or false");
  return lua_toboolean(L, index);
}

const char *bind_string(lua_State *L, int index, const char *what) {
  size_t length = 0;
  const char *text = lua_type(L, index) == LUA_TSTRING ? lua_tolstring(L, index, &length) : NULL;
  if (!text) bind_wrong_type(L, index, what, "a string");
  if (strlen(text) != length) bind_raise(L, TANTO_BAD_ARGUMENT, "%s has a NUL byte in it", what);
  return text;
}

static int position_among(lua_State *L, int index, const char *const *names) {
  if (lua_type(L, index) != LUA_TSTRING) return -1;
  int position = sim_name_index(names, lua_tostring(L, index));
  return position >= 0 && strlen(names[position]) == lua_rawlen(L, index) ? position : -1;
}

/* tanto.expect words the complaint, so that it reads alike from C and from Lua. */
static _Noreturn void refuse_choice(lua_State *L, int index, const char *what,
                                    const char *const *names) {
  bool is_missing = lua_isnone(L, index);
  index = lua_absindex(L, index);
  bind_push_function(L, "tanto.util.expect", "one_of");
  if (is_missing) lua_pushnil(L);
  else lua_pushvalue(L, index);
  lua_pushstring(L, what);
  lua_newtable(L);
  for (int i = 0; names[i]; i++) {
    lua_pushstring(L, names[i]);
    lua_rawseti(L, -2, i + 1);
  }
  lua_call(L, 3, 0);
  bind_wrong_type(L, index, what, "one of its names");
}

int bind_enum(lua_State *L, int index, const char *what, const char *const *names) {
  int position = position_among(L, index, names);
  if (position < 0) refuse_choice(L, index, what, names);
  return position;
}

void bind_options(lua_State *L, int index, const char *what, const char *const *keys) {
  if (lua_gettop(L) < index) lua_settop(L, index);
  if (lua_isnil(L, index)) {
    lua_newtable(L);
    lua_replace(L, index);
  }
  if (!lua_istable(L, index)) bind_wrong_type(L, index, what, "a table");
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
    if (position_among(L, -2, keys) >= 0) continue;
    int key = lua_absindex(L, -2);
    refuse_choice(L, key, lua_pushfstring(L, "a key of %s", what), keys);
  }
}

void bind_no_options(lua_State *L, int index, const char *name) {
  if (lua_istable(L, index)) bind_raise(L, TANTO_BAD_ARGUMENT, "%s takes no options", name);
}

int bind_field(lua_State *L, int table, const char *key) {
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  if (lua_getfield(L, table, key) != LUA_TNIL) return lua_gettop(L);
  lua_pop(L, 1);
  return 0;
}

void bind_convert(lua_State *L, int index, const char *metamethod) {
  index = lua_absindex(L, index);
  if (luaL_callmeta(L, index, metamethod)) lua_replace(L, index);
}

/* Not through the global `require`, which a sandbox may have taken away. */
void bind_push_function(lua_State *L, const char *module, const char *name) {
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
  lua_getfield(L, -1, module);
  lua_getfield(L, -1, name);
  lua_replace(L, -3);
  lua_pop(L, 1);
}

void bind_push_weak_table(lua_State *L) {
  lua_newtable(L);
  lua_createtable(L, 0, 1);
  lua_pushliteral(L, "k");
  lua_setfield(L, -2, "__mode");
  lua_setmetatable(L, -2);
}

void *bind_scratch(lua_State *L, size_t count, size_t bytes) {
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  return memset(lua_newuserdatauv(L, count * bytes, 0), 0, count * bytes);
}

static tanto_range read_corners(lua_State *L, int first, bool is_point) {
  uint32_t x = bind_u32(L, first, "a core's x"), y = bind_u32(L, first + 1, "a core's y");
  if (is_point) return (tanto_range){x, y, x, y};
  return (tanto_range){x, y, bind_u32(L, first + 2, "a core's x"),
                       bind_u32(L, first + 3, "a core's y")};
}

void bind_read_ranges(lua_State *L, int first, int last, bind_ranges *ranges) {
  int given = last - first + 1;
  ranges->count = 0;
  if (given == 2 || given == 4) {
    ranges->at[ranges->count++] = read_corners(L, first, given == 2);
    return;
  }
  if (given != 1)
    bind_raise(L, TANTO_BAD_ARGUMENT,
               "cores are given as x and y, as two corners, or as one grid, list or string");
  const tanto_grid *grid = bind_test(L, first, &bind_grid);
  if (grid) {
    for (; ranges->count < grid->range_count; ranges->count++)
      ranges->at[ranges->count] = grid->ranges[ranges->count];
    return;
  }
  bind_push_function(L, "tanto.util.cores", "ranges_of");
  lua_pushvalue(L, first);
  lua_call(L, 1, 1);
  int list = lua_gettop(L);
  for (; lua_rawgeti(L, list, (lua_Integer)ranges->count + 1) == LUA_TTABLE; lua_settop(L, list)) {
    if (ranges->count == SIM_MAX_CORES)
      bind_raise(L, TANTO_BAD_ARGUMENT, "there are more ranges than any chip has cores");
    for (int i = 1; i <= 4; i++) lua_rawgeti(L, list + 1, i);
    ranges->at[ranges->count++] = read_corners(L, list + 2, false);
  }
  lua_settop(L, list - 1);
}
