/* Files whose content a Lua function gives piece by piece, each a string or a storage. */
#include <string.h>

#include "bindings/lua/files.h"
#include "bindings/lua/storage.h"
#include "src/base/zip_writer.h"

enum { PATH = 1, NEXT_PIECE, MEMBERS, COMPRESSES, OUTPUT }; /* on the stack */

typedef struct output {
  lua_State *L;
  host_draft draft;
  host_zip_writer zip;
  const uint8_t *piece; /* what is left of it */
  size_t left;
  bool has_raised; /* the error is on top of the stack */
} output;

/* Pushes it, or nil after the last. */
static int push_piece(lua_State *L) {
  output *out = lua_touserdata(L, 1);
  bind_poll(L);
  lua_call(L, 0, 1);
  const bind_storage *storage = bind_is_storage(L, -1) ? bind_storage_at(L, -1) : NULL;
  out->piece = storage ? storage->data : (const uint8_t *)lua_tolstring(L, -1, &out->left);
  if (storage) out->left = storage->bytes;
  return 1;
}

/* It does not raise, since libzip may be calling. */
static bool next_piece(output *out) {
  lua_State *L = out->L;
  lua_settop(L, OUTPUT);
  lua_pushcfunction(L, push_piece);
  lua_pushlightuserdata(L, out);
  lua_pushvalue(L, NEXT_PIECE);
  out->has_raised = lua_pcall(L, 2, 1, 0) != LUA_OK;
  return !out->has_raised && out->piece;
}

static tanto_status supply(void *data, void *into, size_t bytes) {
  output *out = data;
  for (size_t done = 0; done < bytes;) {
    if (out->left == 0) {
      host_caller *caller = host_current_caller;
      bind_leave(TANTO_OK);
      bool has_more = next_piece(out);
      host_current_caller = caller;
      if (!has_more) return host_fail(TANTO_BAD_ARGUMENT, "a tensor changed while it was saved");
    }
    size_t step = sim_min(bytes - done, out->left);
    memcpy((char *)into + done, out->piece, step);
    out->piece += step, out->left -= step, done += step;
  }
  return host_interrupted() ? host_report_stop(host_current_caller, "the script") : TANTO_OK;
}

static void add_members(lua_State *L, output *out) {
  for (lua_Integer i = 1; lua_rawgeti(L, MEMBERS, i) == LUA_TTABLE; i++, lua_pop(L, 3)) {
    bind_poll(L);
    lua_getfield(L, -1, "name");
    lua_getfield(L, -2, "bytes");
    const char *name = bind_string(L, -2, "the name");
    uint64_t bytes = (uint64_t)bind_integer(L, -1, "the size", 0, LUA_MAXINTEGER);
    BIND_ALLOCATE(L, host_zip_add(&out->zip, name, bytes, lua_toboolean(L, COMPRESSES)));
  }
}

static int write_pieces(lua_State *L) {
  output *out = lua_touserdata(L, OUTPUT);
  tanto_status status = TANTO_OK;
  if (lua_istable(L, MEMBERS)) {
    add_members(L, out);
    status = BIND_AS_CALLER(L, host_zip_write(&out->zip));
  } else {
    while (status == TANTO_OK && next_piece(out))
      status = BIND_AS_CALLER(L, host_draft_write(&out->draft, out->piece, out->left));
  }
  if (out->has_raised) bind_throw(L);
  bind_check(L, status);
  return 0;
}

int bind_files_write_pieces(lua_State *L) {
  const char *path = bind_string(L, PATH, "the path");
  output out = {L, .zip = {&out.draft, supply, &out}};
  lua_settop(L, COMPRESSES);
  lua_pushlightuserdata(L, &out);
  lua_pushcfunction(L, write_pieces);
  lua_insert(L, 1);
  bind_check(L, BIND_AS_CALLER(L, host_draft_open(&out.draft, path)));
  int outcome = lua_pcall(L, OUTPUT, 0, 0);
  host_zip_writer_close(&out.zip);
  if (outcome != LUA_OK) {
    host_draft_discard(&out.draft);
    bind_throw(L);
  }
  bind_check(L, host_draft_publish(&out.draft));
  return 0;
}
