/* Reading what lua_dump wrote. Its format is the same in every release of Lua 5.4. */
#pragma once

#include <lua.h>

_Static_assert(LUA_VERSION_NUM == 504, "this reads the bytecode of Lua 5.4");

/* The header's last byte is the number of upvalues. */
enum { LK_HEADER_BYTES = 16 + sizeof(lua_Integer) + sizeof(lua_Number) };

typedef const unsigned char *lk_cursor;

/* Seven bits a byte, high ones first, up to a byte whose top bit is set. */
static inline size_t lk_read_size(lk_cursor *at) {
  size_t size = 0;
  do size = size << 7 | (**at & 0x7F);
  while (!(*(*at)++ & 0x80));
  return size;
}

static inline const char *lk_read_string(lk_cursor *at, size_t *bytes) {
  size_t size = lk_read_size(at);
  *bytes = size > 0 ? size - 1 : 0;
  *at += *bytes;
  return (const char *)*at - *bytes;
}

static inline void lk_skip_string(lk_cursor *at) { lk_read_string(at, &(size_t){0}); }

/* NULL unless it is a string. */
static inline const char *lk_read_constant(lk_cursor *at, size_t *bytes) {
  enum { INTEGER = 3, FLOAT = 19, SHORT_STRING = 4, LONG_STRING = 20 };
  int tag = *(*at)++;
  if (tag == INTEGER) *at += sizeof(lua_Integer);
  if (tag == FLOAT) *at += sizeof(lua_Number);
  return tag == SHORT_STRING || tag == LONG_STRING ? lk_read_string(at, bytes) : NULL;
}

/* Those of a function's locals and upvalues, with which it ends. */
static inline void lk_skip_names(lk_cursor *at) {
  for (size_t locals = lk_read_size(at); locals > 0; locals--) {
    lk_skip_string(at);
    lk_read_size(at);
    lk_read_size(at);
  }
  for (size_t upvalues = lk_read_size(at); upvalues > 0; upvalues--) lk_skip_string(at);
}
