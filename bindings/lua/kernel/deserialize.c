/* Loads images, in a kernel's state. */
#include <string.h>

#include "bindings/lua/kernel/image.h"

typedef struct loader {
  lua_State *L;
  const char *at;
  int seen, environments; /* places on the stack */
} loader;

static void take(loader *l, void *to, size_t bytes) {
  memcpy(to, l->at, bytes);
  l->at += bytes;
}

static size_t take_size(loader *l) {
  size_t size;
  take(l, &size, sizeof size);
  return size;
}

static void push_string(loader *l) {
  size_t bytes = take_size(l);
  lua_pushlstring(l->L, l->at, bytes);
  l->at += bytes;
}

static void push_value(loader *l);

static void number_top(loader *l) {
  lua_pushvalue(l->L, -1);
  lua_rawseti(l->L, l->seen, (lua_Integer)lua_rawlen(l->L, l->seen) + 1);
}

static void fill_table(loader *l) {
  while (*l->at != LK_NIL) {
    push_value(l);
    push_value(l);
    lua_rawset(l->L, -3);
  }
  l->at++;
}

static void push_library(loader *l) {
  lua_pushglobaltable(l->L);
  for (int i = 0; i < 2; i++) {
    push_string(l);
    if (lua_rawlen(l->L, -1) == 0) lua_pushvalue(l->L, -2);
    else lua_getfield(l->L, -2, lua_tostring(l->L, -1));
    lua_replace(l->L, -3);
    lua_pop(l->L, 1);
  }
}

/* The first environment is the state's own globals, and any other falls back on those. */
static void push_globals(loader *l) {
  lua_State *L = l->L;
  lua_Integer number = (lua_Integer)take_size(l);
  if (number == 1) {
    lua_pushglobaltable(L);
  } else if (lua_rawgeti(L, l->environments, number) == LUA_TNIL) {
    lua_pop(L, 1);
    lua_newtable(L);
    lua_createtable(L, 0, 1);
    lua_pushglobaltable(L);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, -2);
    lua_pushvalue(L, -1);
    lua_rawseti(L, l->environments, number);
  }
  fill_table(l);
}

static void push_function(loader *l) {
  lua_State *L = l->L;
  size_t bytes = take_size(l);
  if (luaL_loadbufferx(L, l->at, bytes, "=?", "b") != LUA_OK) lua_error(L);
  l->at += bytes;
  number_top(l);
  int function = lua_gettop(L);
  for (int i = 1; lua_getupvalue(L, function, i); i++, lua_settop(L, function)) {
    if (*l->at != LK_SHARED) {
      push_value(l);
      lua_setupvalue(L, function, i);
      continue;
    }
    l->at++;
    lua_rawgeti(L, l->seen, (lua_Integer)take_size(l));
    lua_upvaluejoin(L, function, i, -1, (int)take_size(l));
  }
}

/* The user's code can run while an image is made, so a finalizer may have come after the check. */
static void set_metatable(lua_State *L) {
  if (lua_istable(L, -1)) {
    lua_pushliteral(L, "__gc");
    if (lua_rawget(L, -2) != LUA_TNIL)
      lk_fail(L, TANTO_BAD_ARGUMENT, "a Lua kernel cannot have finalizers (__gc)");
    lua_pop(L, 1);
  }
  lua_setmetatable(L, -2);
}

static void push_value(loader *l) {
  lua_State *L = l->L;
  luaL_checkstack(L, 8, NULL);
  lua_Integer integer;
  lua_Number number;
  enum lk_tag tag = (enum lk_tag) * l->at++;
  switch (tag) {
  case LK_FALSE:
  case LK_TRUE: lua_pushboolean(L, tag == LK_TRUE); break;
  case LK_INTEGER:
    take(l, &integer, sizeof integer);
    lua_pushinteger(L, integer);
    break;
  case LK_FLOAT:
    take(l, &number, sizeof number);
    lua_pushnumber(L, number);
    break;
  case LK_STRING: push_string(l); break;
  case LK_SEEN: lua_rawgeti(L, l->seen, (lua_Integer)take_size(l)); break;
  case LK_LIBRARY: push_library(l); break;
  case LK_GLOBALS: push_globals(l); break;
  case LK_FUNCTION: push_function(l); break;
  case LK_TABLE:
    lua_newtable(L);
    number_top(l);
    fill_table(l);
    push_value(l);
    set_metatable(L);
    break;
  default: lua_pushnil(L);
  }
}

void lk_load_image(lua_State *L, const char *value) {
  lua_newtable(L);
  lua_newtable(L);
  loader l = {L, value, lua_gettop(L) - 1, lua_gettop(L)};
  push_value(&l);
  /* The functions stay alive, so that a source's address goes on meaning the same file. */
  lua_pushvalue(L, l.seen);
  lua_setfield(L, LUA_REGISTRYINDEX, "tanto.loaded");
  lua_replace(L, l.seen);
  lua_pop(L, 1);
}
