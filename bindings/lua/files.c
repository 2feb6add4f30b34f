#include "bindings/lua/files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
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

static int files_is_taken(lua_State *L) {
  const char *path = bind_string(L, 1, "the path");
  bind_check(L, BIND_AS_CALLER(L, host_may_open(path, TANTO_FILE_WRITE)));
  lua_pushboolean(L, lstat(path, &(struct stat){0}) == 0);
  return 1;
}

static int files_make_folder(lua_State *L) {
  const char *path = bind_string(L, 1, "the path");
  struct stat about;
  if (stat(path, &about) == 0 && S_ISDIR(about.st_mode)) return 0;
  bind_check(L, BIND_AS_CALLER(L, host_may_open(path, TANTO_FILE_WRITE)));
  if (mkdir(path, 0777) != 0)
    bind_raise(L, TANTO_IO, "cannot make the folder %s: %s", path, strerror(errno));
  return 0;
}

static int push_text_and_path(lua_State *L) {
  const host_source *source = lua_touserdata(L, 1);
  if (!source->text) return 0;
  lua_pushlstring(L, source->text, source->bytes);
  lua_pushstring(L, source->path);
  return 2;
}

/* Frees the source, even if Lua has no memory for it. */
static int push_source(lua_State *L, host_source *source) {
  lua_pushcfunction(L, push_text_and_path);
  lua_pushlightuserdata(L, source);
  int status = lua_pcall(L, 1, 2, 0);
  host_source_free(source);
  return status == LUA_OK ? 2 : lua_error(L);
}

static int files_read_source(lua_State *L) {
  const char *path = bind_string(L, 1, "the path");
  host_source source;
  bind_check(L, BIND_AS_CALLER(L, host_source_read(path, &source)));
  return push_source(L, &source);
}

static int files_find_kernel(lua_State *L) {
  const char *path = bind_string(L, 1, "the path");
  tanto_kernel_options options = {.folder = luaL_optstring(L, 2, NULL)};
  host_source source;
  bind_check(L, BIND_AS_CALLER(L, host_source_of_kernel(path, &options, &source)));
  return push_source(L, &source);
}

int bind_open_files(lua_State *L) {
  static const luaL_Reg functions[] = {BIND_METHOD(files, read),
                                       BIND_METHOD(files, as_source),
                                       BIND_METHOD(files, write),
                                       BIND_METHOD(files, is_taken),
                                       BIND_METHOD(files, make_folder),
                                       BIND_METHOD(files, read_source),
                                       BIND_METHOD(files, find_kernel),
                                       {"reading", bind_files_reading},
                                       {"write_pieces", bind_files_write_pieces},
                                       {"parse_json", bind_files_parse_json},
                                       {NULL}};
  bind_push_library(L, functions);
  return 1;
}
