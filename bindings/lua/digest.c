#include "bindings/lua/digest.h"

#include <lauxlib.h>
#include <stdbool.h>
#include <xxhash.h>

/* No hook runs in here, so the work is bounded. A value counts as so many bytes, besides its own.
 */
enum { MOST_BYTES = 4 << 20, VALUE_BYTES = 64, MOST_DEPTH = 2 };

typedef struct digester {
  lua_State *L;
  size_t bytes; /* past the most, it has failed */
} digester;

static XXH128_hash_t digest_value(digester *d, int index, int depth);

/* Adds the key and the value on top of the stack to a sum, and pops the value. */
static void add_entry(digester *d, int depth, XXH128_hash_t *sum) {
  XXH128_hash_t both[] = {digest_value(d, -2, MOST_DEPTH), digest_value(d, -1, depth)};
  XXH128_hash_t entry = XXH3_128bits(both, sizeof both);
  sum->low64 += entry.low64;
  sum->high64 += entry.high64;
  lua_pop(d->L, 1);
}

static XXH128_hash_t digest_value(digester *d, int index, int depth) {
  lua_State *L = d->L;
  int type = lua_type(L, index);
  union {
    XXH128_hash_t sum;
    struct {
      lua_Integer whole;
      lua_Number real;
    };
  } plain = {0};
  const void *content = &plain;
  size_t size = sizeof plain;
  if (type == LUA_TSTRING) content = lua_tolstring(L, index, &size);
  else if (type == LUA_TBOOLEAN) plain.whole = lua_toboolean(L, index);
  else if (lua_isinteger(L, index)) plain.whole = lua_tointeger(L, index);
  else if (type == LUA_TNUMBER) plain.real = lua_tonumber(L, index), type = LUA_NUMTYPES;
  else if (type != LUA_TTABLE || depth == MOST_DEPTH) d->bytes = MOST_BYTES;
  else {
    int table = lua_absindex(L, index), top = lua_gettop(L);
    for (lua_pushnil(L); d->bytes <= MOST_BYTES && lua_next(L, table);)
      add_entry(d, depth + 1, &plain.sum);
    lua_settop(L, top);
  }
  d->bytes += VALUE_BYTES + size;
  return d->bytes > MOST_BYTES ? plain.sum : XXH3_128bits_withSeed(content, size, (unsigned)type);
}

int bind_digest(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  luaL_checktype(L, 2, LUA_TTABLE);
  digester d = {L};
  XXH128_hash_t sum = {0};
  for (int i = 1; lua_rawgeti(L, 2, i) != LUA_TNIL; i++, lua_settop(L, 2)) {
    lua_pushvalue(L, -1);
    if (lua_rawget(L, 1) != LUA_TNIL) add_entry(&d, 0, &sum);
  }
  if (d.bytes > MOST_BYTES) return 0;
  lua_pushlstring(L, (const char *)&sum, sizeof sum);
  return 1;
}
