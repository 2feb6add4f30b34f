#include "bindings/lua/bounded/bounded.h"

#include <stdlib.h>

/* One long string can be every argument. */
static void check_text(lua_State *L) {
  enum { FEW_ARGUMENTS = 8, MOST_MIB = 32 };
  size_t bytes = 0;
  for (int i = lua_gettop(L); i > 0; i--)
    if (lua_type(L, i) == LUA_TSTRING) bytes += lua_rawlen(L, i);
  if (bytes > MOST_MIB << 20 && lua_gettop(L) > FEW_ARGUMENTS)
    luaL_error(L, "the strings of one call can have at most %d MiB together", (int)MOST_MIB);
}

static int limit_text(lua_State *L) {
  check_text(L);
  return bounded_call_original(L);
}

static const char *skip_conversions(const char *at, const char *end, int count) {
  for (; (at = memchr(at, '%', (size_t)(end - at))); at += at[1] == '%' ? 2 : 1)
    if (at[1] != '%' && count-- == 0) return at;
  return end;
}

/* Raises a piece's error again, with the argument's number in the whole call. */
static int blame_argument(lua_State *L, int earlier) {
  static const char start[] = "bad argument #";
  const char *message = lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "";
  const char *reason = strchr(message, '(');
  if (!reason || strncmp(message, start, strlen(start)) != 0) return lua_error(L);
  lua_Integer number = strtoll(message + strlen(start), NULL, 10) + earlier;
  return luaL_error(L, "%s%I to 'format' %s", start, number, reason);
}

/* One number can take as long as thousands of instructions, so many are written in pieces. */
static int format(lua_State *L) {
  enum { PIECE = 256 };
  int top = lua_gettop(L);
  check_text(L);
  if (top <= PIECE) return bounded_call_original(L);
  size_t bytes;
  const char *at = luaL_checklstring(L, 1, &bytes), *end = at + bytes;
  luaL_checkstack(L, PIECE + LUA_MINSTACK, NULL);
  luaL_Buffer result;
  luaL_buffinit(L, &result);
  for (int done = 0; at < end; done += PIECE) {
    bounded_spend(L, PIECE);
    const char *stop = skip_conversions(at, end, PIECE);
    lua_pushvalue(L, lua_upvalueindex(BOUNDED_OWN));
    lua_pushlstring(L, at, (size_t)(stop - at));
    int count = 0;
    for (; count < PIECE && 2 + done + count <= top; count++) lua_pushvalue(L, 2 + done + count);
    if (lua_pcall(L, 1 + count, 1, 0) != LUA_OK) return blame_argument(L, done);
    luaL_addvalue(&result);
    at = stop;
  }
  luaL_pushresult(&result);
  return 1;
}

/* It doubles what it has, where Lua's own takes a step for each copy, even of nothing. */
static int repeat(lua_State *L) {
  size_t bytes, between, all;
  const char *text = luaL_checklstring(L, 1, &bytes);
  lua_Integer count = luaL_checkinteger(L, 2);
  const char *separator = luaL_optlstring(L, 3, "", &between);
  if (count <= 1 || __builtin_mul_overflow(bytes + between, count, &all) || all > LUA_MAXINTEGER)
    return bounded_call_original(L);
  all -= between;
  luaL_Buffer result;
  char *to = luaL_buffinitsize(L, &result, all);
  memcpy(mempcpy(to, text, bytes), separator, between);
  for (size_t done = bytes + between; done < all; done *= 2) {
    bounded_spend(L, 1);
    memcpy(to + done, to, sim_min(done, all - done));
  }
  luaL_pushresultsize(&result, all);
  return 1;
}

static void replace(lua_State *L, const char *library, const luaL_Reg *functions,
                    bounded_spender *spend) {
  for (bool is_open = lua_getglobal(L, library) == LUA_TTABLE; is_open && functions->name;
       functions++) {
    lua_pushlightuserdata(L, (void *)spend);
    lua_getfield(L, -2, functions->name);
    lua_pushcclosure(L, functions->func, 2);
    lua_setfield(L, -2, functions->name);
  }
  lua_pop(L, 1);
}

void bounded_install(lua_State *L, bounded_spender *spend) {
  static const luaL_Reg math[] = {{"max", limit_text}, {"min", limit_text}, {NULL}};
  static const luaL_Reg utf8[] = {{"char", limit_text}, {NULL}};
  static const luaL_Reg string[] = {
      {"char", limit_text}, {"format", format}, {"pack", limit_text}, {"rep", repeat}, {NULL}};
  replace(L, "math", math, spend);
  replace(L, "utf8", utf8, spend);
  replace(L, "string", string, spend);
  replace(L, "string", bounded_patterns, spend);
  replace(L, "table", bounded_tables, spend);
  lua_getglobal(L, "string");
  lua_pushnil(L);
  lua_setfield(L, -2, "dump");
  lua_pop(L, 1);
}
