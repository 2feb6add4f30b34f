/* JSON from a user's file, as Lua values, through Jansson. */
#include <jansson.h>
#include <string.h>

#include "bindings/lua/files.h"
#include "bindings/lua/storage.h"

/* Jansson recurses, and allocates out of our sight. The sizes are above what it takes for each. */
enum { DEEPEST = 32, BYTES_FOR_A_BYTE = 3, BYTES_FOR_AN_ITEM = 112, BYTES_FOR_A_CONTAINER = 224 };

typedef struct source {
  const bind_storage *text;
  size_t at;
  json_t *root;
  json_error_t error;
} source;

static uint64_t memory_to_parse(lua_State *L, const bind_storage *text) {
  uint64_t memory = BYTES_FOR_A_BYTE * text->bytes;
  bool is_quoted = false, is_escaped = false;
  int depth = 0;
  for (size_t i = 0; i < text->bytes && depth >= 0; i++) {
    bind_poll_at(L, i);
    uint8_t byte = text->data[i];
    if (byte == '"' && !is_escaped) is_quoted = !is_quoted;
    is_escaped = byte == '\\' && !is_escaped;
    if (is_quoted) continue;
    if (byte == ',' || byte == ':') memory += BYTES_FOR_AN_ITEM;
    if (byte == '}' || byte == ']') depth--;
    if (byte != '{' && byte != '[') continue;
    memory += BYTES_FOR_A_CONTAINER;
    if (++depth > DEEPEST) bind_raise(L, TANTO_IO, "its JSON nests more than %d deep", DEEPEST);
  }
  return memory;
}

static size_t feed(void *into, size_t room, void *data) {
  source *s = data;
  if (host_interrupted()) return (size_t)-1;
  size_t bytes = sim_min(room, s->text->bytes - s->at);
  memcpy(into, s->text->data + s->at, bytes);
  s->at += bytes;
  return bytes;
}

static tanto_status parse(source *s) {
  s->root = json_load_callback(feed, s, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &s->error);
  if (s->root) return TANTO_OK;
  if (host_interrupted()) return host_report_stop(host_current_caller, "the script");
  if (!s->error.text[0]) return host_fail(TANTO_OUT_OF_MEMORY, "no host memory to parse JSON");
  return host_fail(TANTO_IO, "its JSON is damaged at byte %d: %s", s->error.position,
                   s->error.text);
}

/* null is false, so that it keeps its place. */
static void push_value(lua_State *L, json_t *value) {
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  if (json_is_object(value)) {
    lua_createtable(L, 0, (int)json_object_size(value));
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
      bind_poll(L);
      push_value(L, json_object_iter_value(at));
      lua_setfield(L, -2, json_object_iter_key(at));
    }
  } else if (json_is_array(value)) {
    lua_createtable(L, (int)json_array_size(value), 0);
    for (size_t i = 0; i < json_array_size(value); i++) {
      bind_poll_at(L, i);
      push_value(L, json_array_get(value, i));
      lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
  } else if (json_is_string(value)) {
    lua_pushlstring(L, json_string_value(value), json_string_length(value));
  } else if (json_is_integer(value)) {
    lua_pushinteger(L, json_integer_value(value));
  } else if (json_is_real(value)) {
    lua_pushnumber(L, json_real_value(value));
  } else {
    lua_pushboolean(L, json_is_true(value));
  }
}

static int parse_and_push(lua_State *L) {
  source *s = lua_touserdata(L, 1);
  host_charge *charge = lua_touserdata(L, 2);
  uint64_t memory = memory_to_parse(L, s->text);
  BIND_ALLOCATE(L, host_charge_memory(memory, charge));
  bind_check(L, BIND_AS_CALLER(L, parse(s)));
  push_value(L, s->root);
  return 1;
}

int bind_files_parse_json(lua_State *L) {
  source s = {bind_storage_at(L, 1)};
  host_charge charge = {0};
  lua_pushcfunction(L, parse_and_push);
  lua_pushlightuserdata(L, &s);
  lua_pushlightuserdata(L, &charge);
  int outcome = lua_pcall(L, 2, 1, 0);
  json_decref(s.root);
  host_refund(&charge);
  if (outcome != LUA_OK) bind_throw(L);
  return 1;
}
