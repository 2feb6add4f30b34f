/* The lines that have code. Lua's API gives only those of a function that has been made, so this
   reads the image. */
#include "bindings/lua/kernel/bytecode.h"
#include "bindings/lua/kernel/image.h"

typedef struct walk {
  const lk_code *code;
  sim_see_line *see;
  void *data;
  const char *file;
} walk;

/* Each instruction has a step from the last line, or else a mark that its line is in a list. */
static void read_lines(const walk *w, lk_cursor *at, size_t line, bool takes_varargs) {
  enum { LISTED = -128 };
  size_t count = lk_read_size(at);
  const int8_t *steps = (const int8_t *)*at;
  *at += count;
  lk_read_size(at);
  for (size_t i = 0, seen = 0; i < count; i++) {
    if (steps[i] == LISTED) lk_read_size(at);
    line = steps[i] == LISTED ? lk_read_size(at) : line + (size_t)steps[i];
    /* No hook runs before the arguments are in place. */
    if (line == seen || (i == 0 && takes_varargs)) continue;
    w->see(w->data, (sim_place){w->file, (uint32_t)line});
    seen = line;
  }
}

static void read_function(const walk *w, lk_cursor *at) {
  enum { UPVALUE_BYTES = 3 };
  lk_skip_string(at);
  size_t first_line = lk_read_size(at);
  lk_read_size(at);
  bool takes_varargs = (*at)[1];
  *at += 3;
  size_t instructions = lk_read_size(at);
  *at += instructions * sizeof(uint32_t);
  for (size_t constants = lk_read_size(at); constants > 0; constants--)
    lk_read_constant(at, &(size_t){0});
  size_t upvalues = lk_read_size(at);
  *at += upvalues * UPVALUE_BYTES;
  for (size_t nested = lk_read_size(at); nested > 0; nested--) read_function(w, at);
  read_lines(w, at, first_line, takes_varargs);
  lk_skip_names(at);
}

/* A chunk without a name is known by a part of its text, in brackets. */
static void read_dump(walk *w, const char *dump) {
  lk_cursor at = (lk_cursor)dump + LK_HEADER_BYTES, start = at;
  size_t bytes;
  const char *source = lk_read_string(&start, &bytes);
  bool is_named = bytes > 1 && (*source == '@' || *source == '=');
  w->file = w->code->files[0];
  for (uint32_t i = 0; i < w->code->file_count; i++) {
    const char *file = w->code->files[i];
    if (is_named ? strlen(file) == bytes - 1 && memcmp(file, source + 1, bytes - 1) == 0
                 : *file == '[')
      w->file = file;
  }
  read_function(w, &at);
}

static const char *skip_text(const char *at) {
  size_t bytes;
  memcpy(&bytes, at, sizeof bytes);
  return at + sizeof bytes + bytes;
}

static const char *read_value(walk *w, const char *at);

static const char *read_pairs(walk *w, const char *at) {
  while (*at != LK_NIL) at = read_value(w, read_value(w, at));
  return at + 1;
}

static const char *read_value(walk *w, const char *at) {
  switch (*at++) {
  case LK_INTEGER: return at + sizeof(lua_Integer);
  case LK_FLOAT: return at + sizeof(lua_Number);
  case LK_STRING: return skip_text(at);
  case LK_SEEN: return at + sizeof(size_t);
  case LK_SHARED: return at + 2 * sizeof(size_t);
  case LK_LIBRARY: return skip_text(skip_text(at));
  case LK_TABLE: return read_value(w, read_pairs(w, at));
  case LK_GLOBALS: return read_pairs(w, at + sizeof(size_t));
  case LK_FUNCTION: break;
  default: return at;
  }
  const char *dump = at + sizeof(size_t);
  read_dump(w, dump);
  at = skip_text(at);
  for (int upvalues = (uint8_t)dump[LK_HEADER_BYTES - 1]; upvalues > 0; upvalues--)
    at = read_value(w, at);
  return at;
}

void lk_each_line(const sim_code *code, sim_see_line *see, void *data) {
  walk w = {(const lk_code *)code, see, data};
  if (w.code->is_chunk) read_dump(&w, w.code->body);
  else read_value(&w, w.code->body);
}
