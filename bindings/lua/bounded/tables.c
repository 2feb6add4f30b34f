/* Lua's own table functions do the work. Where they might take long, they get a stand-in for the
   list, which spends a step on each access. */
#include "bindings/lua/bounded/bounded.h"

enum { QUICK_ITEMS = 1 << 20, QUICK_TEXTS = 1 << 15, ITEMS_PER_STEP = 4 };

static int get_item(lua_State *L) {
  bounded_spend(L, 1);
  lua_gettable(L, lua_upvalueindex(BOUNDED_OWN));
  return 1;
}

static int set_item(lua_State *L) {
  bounded_spend(L, 1);
  lua_settable(L, lua_upvalueindex(BOUNDED_OWN));
  return 0;
}

static int get_length(lua_State *L) {
  lua_len(L, lua_upvalueindex(BOUNDED_OWN));
  return 1;
}

static void stand_in(lua_State *L, int list) {
  static const luaL_Reg methods[] = {
      {"__index", get_item}, {"__newindex", set_item}, {"__len", get_length}, {NULL}};
  lua_newuserdatauv(L, 0, 0);
  lua_newtable(L);
  lua_pushvalue(L, lua_upvalueindex(BOUNDED_SPENDER));
  lua_pushvalue(L, list);
  luaL_setfuncs(L, methods, 2);
  lua_setmetatable(L, -2);
  lua_replace(L, list);
}

/* A metatable can make a list endless, or its items slow to reach. */
static bool has_metatable(lua_State *L, int list) {
  bool has = lua_getmetatable(L, list);
  lua_pop(L, has);
  return has;
}

static void watch(lua_State *L, int list, lua_Unsigned items) {
  if (lua_type(L, list) != LUA_TUSERDATA) luaL_checktype(L, list, LUA_TTABLE);
  if (has_metatable(L, list) || items > QUICK_ITEMS) stand_in(L, list);
  else bounded_spend(L, items / ITEMS_PER_STEP);
}

static lua_Unsigned span(lua_Integer first, lua_Integer last) {
  return last > first ? (lua_Unsigned)last - (lua_Unsigned)first : 0;
}

static int insert(lua_State *L) {
  if (lua_gettop(L) == 3) watch(L, 1, lua_rawlen(L, 1) + 1 - (lua_Unsigned)lua_tointeger(L, 2));
  return bounded_call_original(L);
}

static int remove_item(lua_State *L) {
  if (!lua_isnoneornil(L, 2)) watch(L, 1, lua_rawlen(L, 1) + 1 - (lua_Unsigned)lua_tointeger(L, 2));
  return bounded_call_original(L);
}

/* A number takes much longer to write than to move. */
static int concat(lua_State *L) {
  lua_Integer length = lua_istable(L, 1) ? (lua_Integer)lua_rawlen(L, 1) : 0;
  lua_Unsigned items = span(luaL_optinteger(L, 3, 1), luaL_optinteger(L, 4, length));
  watch(L, 1, items > QUICK_TEXTS ? LUA_MAXINTEGER : items);
  return bounded_call_original(L);
}

/* Without a metatable, it ends with the stack. */
static int unpack(lua_State *L) {
  if (has_metatable(L, 1)) stand_in(L, 1);
  int results = bounded_call_original(L);
  bounded_spend(L, (uint64_t)results / ITEMS_PER_STEP);
  return results;
}

static int move(lua_State *L) {
  enum { FROM = 1, FIRST, LAST, AT, TO, RESULT };
  lua_Integer first = luaL_checkinteger(L, FIRST), last = luaL_checkinteger(L, LAST);
  lua_Unsigned items = span(first, last);
  lua_settop(L, TO);
  bool is_within = lua_isnil(L, TO) || lua_rawequal(L, FROM, TO);
  lua_pushvalue(L, is_within ? FROM : TO);
  watch(L, FROM, items);
  if (is_within) lua_copy(L, FROM, TO);
  else watch(L, TO, items);
  bounded_call_original(L);
  lua_settop(L, RESULT);
  return 1;
}

static int compare(lua_State *L) {
  bounded_spend(
      L, 1 + (lua_type(L, 1) == LUA_TSTRING ? lua_rawlen(L, 1) / BOUNDED_BYTES_PER_STEP : 0));
  if (lua_isnil(L, lua_upvalueindex(BOUNDED_OWN))) {
    lua_pushboolean(L, lua_compare(L, 1, 2, LUA_OPLT));
    return 1;
  }
  lua_pushvalue(L, lua_upvalueindex(BOUNDED_OWN));
  lua_insert(L, 1);
  lua_call(L, 2, 1);
  return 1;
}

/* The hook sees an order that is written in Lua. */
static int sort(lua_State *L) {
  lua_settop(L, 2);
  if (lua_isnil(L, 2) || lua_iscfunction(L, 2)) bounded_push_closure(L, compare, 1);
  return bounded_call_original(L);
}

const luaL_Reg bounded_tables[] = {
    {"insert", insert},
    {"remove", remove_item},
    {"concat", concat},
    {"unpack", unpack},
    {"move", move},
    {"sort", sort},
    {NULL},
};
