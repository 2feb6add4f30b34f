#include "bindings/lua/storage.h"

#include <string.h>

#include "bindings/lua/context.h"
#include "sim/memory/backing.h"

#define STORAGE_CLASS "tanto.Storage"
#define MAX_BYTES (INT64_C(1) << 35)

static int allocate(lua_State *L) {
  lua_newuserdatauv(L, sizeof(bind_storage) + (size_t)lua_tointeger(L, 1), 1);
  return 1;
}

bind_storage *bind_new_storage(lua_State *L, size_t bytes) {
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  bind_push_charge(L, bytes);
  lua_pushcfunction(L, allocate);
  lua_pushinteger(L, (lua_Integer)bytes);
  if (bytes > MAX_BYTES || lua_pcall(L, 1, 1, 0) != LUA_OK)
    bind_raise(L, TANTO_OUT_OF_MEMORY, "the host has no memory for %zu bytes", bytes);
  lua_insert(L, -2);
  lua_setiuservalue(L, -2, 1);
  luaL_setmetatable(L, STORAGE_CLASS);
  bind_storage *storage = lua_touserdata(L, -1);
  storage->bytes = bytes;
  return storage;
}

bool bind_is_storage(lua_State *L, int index) {
  return luaL_testudata(L, index, STORAGE_CLASS) != NULL;
}

bind_storage *bind_storage_at(lua_State *L, int index) {
  return luaL_checkudata(L, index, STORAGE_CLASS);
}

uint8_t *bind_push_filled(lua_State *L, const void *from, size_t bytes) {
  enum { STRETCH = 64 << 20 };
  uint8_t *data = bind_new_storage(L, bytes)->data;
  for (size_t done = 0; done < bytes; done += STRETCH) {
    bind_poll_at(L, done);
    size_t length = sim_min(bytes - done, STRETCH);
    if (from) memcpy(data + done, (const char *)from + done, length);
    else memset(data + done, 0, length);
  }
  return data;
}

static int storage_new(lua_State *L) {
  bind_push_filled(L, NULL, (size_t)bind_integer(L, 1, "the size", 0, MAX_BYTES));
  return 1;
}

static int storage_from_string(lua_State *L) {
  size_t bytes;
  const char *text = luaL_checklstring(L, 1, &bytes);
  bind_push_filled(L, text, bytes);
  return 1;
}

static int storage_to_string(lua_State *L) {
  const bind_storage *storage = bind_storage_at(L, 1);
  lua_pushlstring(L, (const char *)storage->data, storage->bytes);
  return 1;
}

static int storage_equal(lua_State *L) {
  const bind_storage *a = luaL_testudata(L, 1, STORAGE_CLASS),
                     *b = luaL_testudata(L, 2, STORAGE_CLASS);
  lua_pushboolean(L, a && b && a->bytes == b->bytes && memcmp(a->data, b->data, a->bytes) == 0);
  return 1;
}

static int storage_copy(lua_State *L) {
  const bind_storage *storage = bind_storage_at(L, 1);
  bind_push_filled(L, storage->data, storage->bytes);
  return 1;
}

/* discard(storage): its content is not needed again. The collector may be long in coming, so a
   large one gives its pages back now. Those of a smaller one are worth more to malloc. */
static int storage_discard(lua_State *L) {
  enum { LARGE_BYTES = 32 << 20 };
  bind_storage *storage = bind_storage_at(L, 1);
  if (storage->bytes >= LARGE_BYTES) sim_forget(storage->data, storage->bytes);
  return 0;
}

void bind_open_storage(lua_State *L) {
  static const luaL_Reg functions[] = {
      BIND_METHOD(storage, new),       BIND_METHOD(storage, from_string),
      BIND_METHOD(storage, to_string), BIND_METHOD(storage, copy),
      BIND_METHOD(storage, discard),   {NULL},
  };
  luaL_newmetatable(L, STORAGE_CLASS);
  lua_pushcfunction(L, storage_equal);
  lua_setfield(L, -2, "__eq");
  bind_hide_metatable(L);
  lua_pop(L, 1);
  /* These take no handle, and some are called for each element, so they go unguarded. */
  luaL_newlib(L, functions);
  luaL_setfuncs(L, bind_storage_values, 0);
  bind_set_functions(L, bind_storage_layouts);
  lua_setfield(L, -2, "storage");
}
