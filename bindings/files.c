#include "files.h"

#include <unistd.h>

#include "context.h"
#include "file.h"

static int close_file(lua_State *L) {
  int *file = lua_touserdata(L, 1);
  if (*file >= 0) close(*file);
  *file = -1;
  return 0;
}

/* Pushes a descriptor that is closed when the call ends, however it does. */
static int *push_descriptor(lua_State *L) {
  int *file = lua_newuserdatauv(L, sizeof *file, 0);
  *file = -1;
  lua_createtable(L, 0, 1);
  lua_pushcfunction(L, close_file);
  lua_setfield(L, -2, "__close");
  lua_setmetatable(L, -2);
  lua_toclose(L, -1);
  return file;
}

static int files_read(lua_State *L) {
  const char *path = bind_string(L, 1, "the path");
  int *file = push_descriptor(L);
  size_t bytes = 0;
  bind_check(L, BIND_AS_CALLER(L, host_file_open(path, file, &bytes)));
  bind_push_charge(L, bytes);
  luaL_Buffer text;
  void *into = luaL_buffinitsize(L, &text, bytes);
  bind_check(L, host_file_read(path, *file, into, &bytes));
  luaL_pushresultsize(&text, bytes);
  return 1;
}

static int files_write(lua_State *L) {
  const char *path = bind_string(L, 1, "the path");
  int count = lua_gettop(L) - 1;
  struct iovec *parts = bind_scratch(L, (size_t)count, sizeof *parts);
  for (int i = 0; i < count; i++) {
    if (lua_type(L, i + 2) != LUA_TSTRING) bind_wrong_type(L, i + 2, "the content", "a string");
    parts[i].iov_base = (void *)lua_tolstring(L, i + 2, &parts[i].iov_len);
  }
  bind_check(L, BIND_AS_CALLER(L, host_file_write(path, parts, (size_t)count)));
  return 0;
}

int bind_open_files(lua_State *L) {
  static const luaL_Reg functions[] = {BIND_METHOD(files, read), BIND_METHOD(files, write), {NULL}};
  luaL_newlib(L, functions);
  return 1;
}
