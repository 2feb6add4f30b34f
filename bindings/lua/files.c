#include "bindings/lua/files.h"

#include <unistd.h>

#include "bindings/lua/context.h"
#include "src/base/atomic_file.h"
#include "src/base/file.h"
#include "src/base/source.h"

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

static int files_as_source(lua_State *L) {
  size_t bytes, skipped;
  const char *text = luaL_checklstring(L, 1, &bytes);
  bind_check(L, host_source_skip_mark(luaL_checkstring(L, 2), text, &skipped));
  lua_pushlstring(L, text + skipped, bytes - skipped);
  return 1;
}

static int files_write(lua_State *L) {
  const char *path = bind_string(L, 1, "the path");
  for (int i = 2; i <= lua_gettop(L); i++)
    if (lua_type(L, i) != LUA_TSTRING) bind_wrong_type(L, i, "the content", "a string");
  host_draft draft = {0};
  bind_check(L, BIND_AS_CALLER(L, host_draft_open(&draft, path)));
  for (int i = 2; i <= lua_gettop(L); i++)
    host_draft_add(&draft, lua_tostring(L, i), lua_rawlen(L, i));
  bind_check(L, host_draft_publish(&draft));
  return 0;
}

int bind_open_files(lua_State *L) {
  static const luaL_Reg functions[] = {
      BIND_METHOD(files, read), BIND_METHOD(files, as_source), BIND_METHOD(files, write), {NULL}};
  bind_push_library(L, functions);
  return 1;
}
