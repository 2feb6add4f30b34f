/* The bytes of a host tensor. They live in a userdata, so the collector knows their size. */
#pragma once

#include "bindings/lua/binding.h"
#include "tanto_lua.h"

typedef struct bind_storage {
  size_t bytes;
  uint8_t data[];
} bind_storage;

/* Sets the field `storage` of the table on top of the stack. */
void bind_open_storage(lua_State *L);

/* More functions of that table, from the storage_*.c files. */
extern const luaL_Reg bind_storage_values[], bind_storage_layouts[];

/* Pushes one whose bytes are not set. */
bind_storage *bind_new_storage(lua_State *L, size_t bytes);
/* Pushes one with a copy of these bytes, or with zeros if `from` is NULL. */
uint8_t *bind_push_filled(lua_State *L, const void *from, size_t bytes);

/* Elements that lie in any order. A negative stride wraps round. */
typedef struct bind_view {
  const uint8_t *first;
  size_t width, rank;
  size_t dims[TANTO_MAX_RANK], strides[TANTO_MAX_RANK]; /* the strides are in bytes */
} bind_view;

/* Pushes a storage with a copy of them, in row-major order. */
void bind_push_gathered(lua_State *L, const bind_view *view);

bool bind_is_storage(lua_State *L, int index);
bind_storage *bind_storage_at(lua_State *L, int index);

/* For the loops over a storage, at each of their steps. Lua code may run. */
static inline void bind_poll_at(lua_State *L, size_t step) {
  if (step % (1 << 16) == 0 && step > 0) bind_poll(L);
}
