/* Lua's API does not say which globals a function uses, so this reads the bytecode. */
#include <string.h>

#include "bindings/lua/kernel/bytecode.h"
#include "bindings/lua/kernel/image.h"

enum { OP_LOADK = 3, OP_GETUPVAL = 9, OP_GETTABUP = 11, OP_GETFIELD = 14, OP_SETTABUP = 15 };

typedef struct scanner {
  lua_State *L;
  int names;
  bool is_g; /* the environment is what the kernel will know as _G */
  lk_cursor at;
} scanner;

/* Pushes a table of those that are strings, by their positions from 0. */
static void read_constants(scanner *s) {
  lua_newtable(s->L);
  for (size_t i = 0, count = lk_read_size(&s->at), bytes; i < count; i++) {
    const char *text = lk_read_constant(&s->at, &bytes);
    if (!text) continue;
    lua_pushlstring(s->L, text, bytes);
    lua_rawseti(s->L, -2, (lua_Integer)i);
  }
}

static void note_name(scanner *s, uint32_t constant, bool only_read) {
  lua_State *L = s->L;
  int constants = lua_gettop(L);
  if (lua_rawgeti(L, constants, constant) == LUA_TSTRING) {
    lua_pushvalue(L, -1);
    bool is_new = lua_rawget(L, s->names) == LUA_TNIL;
    lua_pushvalue(L, -2);
    lua_pushboolean(L, only_read);
    if (is_new || !only_read) lua_rawset(L, s->names);
  }
  lua_settop(L, constants);
}

static void note_whole_environment(scanner *s) {
  lua_pushboolean(s->L, true);
  lua_setfield(s->L, s->names, "_ENV");
}

static uint32_t word_at(const unsigned char *code, size_t index) {
  uint32_t word;
  memcpy(&word, code + index * sizeof word, sizeof word);
  return word;
}

/* The constant with the name of the global that is read: NAME in `_G.NAME` too. */
static uint32_t global_read_by(scanner *s, uint32_t word, uint32_t next) {
  bool reads_g = lua_rawgeti(s->L, -1, word >> 24) == LUA_TSTRING &&
                 strcmp(lua_tostring(s->L, -1), LUA_GNAME) == 0;
  lua_pop(s->L, 1);
  uint32_t held_in = word >> 7 & 0xFF;
  bool only_indexes = (next & 0x7F) == OP_GETFIELD && (next >> 7 & 0xFF) == held_in &&
                      (next >> 16 & 0xFF) == held_in;
  return (s->is_g && reads_g && only_indexes ? next : word) >> 24;
}

static void scan_code(scanner *s, const unsigned char *code, size_t count, int environment) {
  bool holds_environment = false;
  for (size_t i = 0; i < count; i++) {
    uint32_t word = word_at(code, i);
    int op = word & 0x7F, a = word >> 7 & 0xFF, b = word >> 16 & 0xFF;
    if (op == OP_GETTABUP && b == environment)
      note_name(s, global_read_by(s, word, word_at(code, i + 1)), true);
    if (op == OP_SETTABUP && a == environment) note_name(s, (uint32_t)b, false);
    /* A long name, or one of very many constants, takes several instructions. */
    if (op == OP_LOADK && holds_environment) note_name(s, word >> 15, false);
    else if (holds_environment) note_whole_environment(s);
    holds_environment = op == OP_GETUPVAL && b == environment;
  }
}

/* Returns which of a nested function's upvalues is its parent's upvalue `outer`, or -1. */
static int read_upvalues(scanner *s, int outer) {
  int found = -1;
  for (size_t i = 0, count = lk_read_size(&s->at); i < count; i++, s->at += 3)
    if (!s->at[0] && s->at[1] == outer) found = (int)i;
  return found;
}

static void skip_debug_information(scanner *s) {
  size_t lines = lk_read_size(&s->at);
  s->at += lines;
  for (size_t numbers = 2 * lk_read_size(&s->at); numbers > 0; numbers--) lk_read_size(&s->at);
  lk_skip_names(&s->at);
}

static void scan_function(scanner *s, int environment, bool is_nested) {
  luaL_checkstack(s->L, LUA_MINSTACK, NULL);
  lk_skip_string(&s->at);
  lk_read_size(&s->at);
  lk_read_size(&s->at);
  s->at += 3;
  size_t count = lk_read_size(&s->at);
  const unsigned char *code = s->at;
  s->at += count * sizeof(uint32_t);
  read_constants(s);
  int inherited = read_upvalues(s, environment);
  if (is_nested) environment = inherited;
  scan_code(s, code, count, environment);
  lua_pop(s->L, 1);
  for (size_t nested = lk_read_size(&s->at); nested > 0; nested--)
    scan_function(s, environment, true);
  skip_debug_information(s);
}

void lk_find_globals(lua_State *L, int names, const char *bytecode, int environment, bool is_g) {
  scanner s = {L, lua_absindex(L, names), is_g, (lk_cursor)bytecode + LK_HEADER_BYTES};
  scan_function(&s, environment, false);
}
