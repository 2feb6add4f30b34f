/* An input is lent to a function, as a table of closures. That function cannot yield, so no script
   can keep a file open. */
#include "bindings/lua/files.h"
#include "bindings/lua/storage.h"
#include "src/base/lua_fields.h"
#include "src/base/zip_reader.h"

enum { STRETCH = 1 << 20 }; /* between two chances to stop */

typedef struct stream {
  bool is_open, is_zip;
  host_input input;
  uint64_t at, unforgotten;
  host_zip_reader reader;
} stream;

static stream *stream_of(lua_State *L) {
  bind_poll(L);
  stream *s = lua_touserdata(L, lua_upvalueindex(1));
  if (!s->is_open) bind_raise(L, TANTO_CLOSED, "the file was closed");
  return s;
}

static uint64_t size_at(lua_State *L, int index) {
  return (uint64_t)bind_integer(L, index, "a size", 0, LUA_MAXINTEGER);
}

static void await(lua_State *L, stream *s, uint64_t end) {
  for (; !s->input.is_whole && s->input.bytes < end; bind_poll(L))
    BIND_ALLOCATE(L, host_input_await(&s->input, end));
}

static int input_reach(lua_State *L) {
  stream *s = stream_of(L);
  uint64_t end = size_at(L, 1);
  await(L, s, end);
  lua_pushinteger(L, (lua_Integer)sim_min(end, s->input.bytes));
  return 1;
}

static int input_seek(lua_State *L) {
  stream *s = stream_of(L);
  s->at = size_at(L, 1);
  s->unforgotten = UINT64_MAX;
  s->is_zip = false;
  return 0;
}

static tanto_status read_on(stream *s, void *into, size_t bytes) {
  if (s->is_zip) return host_zip_read(&s->reader, into, bytes);
  s->at += bytes;
  return host_input_read(&s->input, s->at - bytes, into, bytes);
}

static uint64_t position(const stream *s) { return s->is_zip ? s->reader.at : s->at; }

static void fill(lua_State *L, stream *s, uint8_t *into, size_t bytes, bool forgets) {
  if (forgets) s->unforgotten = sim_min(s->unforgotten, position(s));
  for (size_t done = 0; done < bytes; done += STRETCH, bind_poll(L)) {
    bind_check(L, BIND_AS_CALLER(L, read_on(s, into + done, sim_min(bytes - done, STRETCH))));
    if (forgets) host_input_forget(&s->input, &s->unforgotten, position(s));
  }
}

static int input_text(lua_State *L) {
  stream *s = stream_of(L);
  size_t bytes = (size_t)bind_integer(L, 1, "the size", 0, STRETCH);
  luaL_Buffer text;
  fill(L, s, (uint8_t *)luaL_buffinitsize(L, &text, bytes), bytes, false);
  luaL_pushresultsize(&text, bytes);
  return 1;
}

static int input_take(lua_State *L) {
  stream *s = stream_of(L);
  size_t bytes = size_at(L, 1);
  lua_settop(L, 2);
  bind_storage *into = lua_isnil(L, 2) ? bind_new_storage(L, bytes) : bind_storage_at(L, 2);
  luaL_argcheck(L, bytes <= into->bytes, 2, "too short");
  fill(L, s, into->data, bytes, true);
  return 1;
}

static void push_member(lua_State *L, const host_zip_member *member) {
  lua_createtable(L, 0, 5);
  host_set_string(L, "name", member->name);
  host_set_boolean(L, "is_encrypted", member->is_encrypted);
  host_set_integer(L, "bytes", (lua_Integer)sim_min(member->bytes, LUA_MAXINTEGER));
  host_set_integer(L, "packed_bytes", (lua_Integer)sim_min(member->packed_bytes, LUA_MAXINTEGER));
  host_set_integer(L, "method", member->method);
}

static int input_members(lua_State *L) {
  stream *s = stream_of(L);
  await(L, s, UINT64_MAX);
  BIND_ALLOCATE(L, host_zip_reader_open(&s->reader));
  lua_newtable(L);
  for (uint64_t i = 0; i < s->reader.members; i++, bind_poll(L)) {
    host_zip_member member;
    bind_check(L, host_zip_describe(&s->reader, i, &member));
    push_member(L, &member);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

static int input_enter(lua_State *L) {
  stream *s = stream_of(L);
  lua_Integer number = bind_integer(L, 1, "the member", 1, (lua_Integer)s->reader.members);
  s->unforgotten = UINT64_MAX;
  s->is_zip = false;
  bind_check(L, BIND_AS_CALLER(L, host_zip_enter(&s->reader, (uint64_t)number - 1)));
  s->is_zip = true;
  return 0;
}

int bind_files_reading(lua_State *L) {
  static const luaL_Reg functions[] = {BIND_METHOD(input, reach),
                                       BIND_METHOD(input, seek),
                                       BIND_METHOD(input, text),
                                       BIND_METHOD(input, take),
                                       BIND_METHOD(input, members),
                                       BIND_METHOD(input, enter),
                                       {NULL}};
  const char *path = bind_string(L, 1, "the path");
  luaL_checktype(L, 2, LUA_TFUNCTION);
  lua_settop(L, 2);
  stream *s = bind_scratch(L, 1, sizeof *s);
  lua_insert(L, 2);
  lua_newtable(L);
  lua_pushvalue(L, 2);
  luaL_setfuncs(L, functions, 1);
  s->reader.input = &s->input;
  tanto_status status = BIND_AS_CALLER(L, host_input_open(&s->input, path));
  s->is_open = true;
  bool succeeded = status == TANTO_OK && lua_pcall(L, 1, 1, 0) == LUA_OK;
  s->is_open = false;
  host_zip_reader_close(&s->reader);
  host_input_close(&s->input);
  bind_check(L, status);
  if (!succeeded) bind_throw(L);
  return 1;
}
