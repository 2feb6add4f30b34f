/* A stopped kernel's frames and their variables, as lua/tanto/debug/coroutine.lua reads them. Each
   item is a letter and what goes with it. Nothing here can raise an error. */
#include "bindings/lua/kernel/lua_kernel.h"

enum { MOST_FRAMES = 64, DEEPEST = 6, MOST_ITEMS = 4096, STACK_ROOM = 2 * DEEPEST + 4 };

typedef struct writer {
  lua_State *L;
  FILE *out;
  int items_left; /* of the variable */
} writer;

static void put(const writer *w, char letter, const void *bytes, size_t count) {
  fputc(letter, w->out);
  fwrite(bytes, 1, count, w->out);
}

static void put_integer(const writer *w, char letter, lua_Integer value) {
  put(w, letter, &value, sizeof value);
}

static void put_name(const writer *w, char letter, const char *name) {
  put(w, letter, name, strlen(name) + 1);
}

static void put_value(writer *w, int index, int depth);

/* Its functions are left out, since `k` collects those that it has been asked for. */
static void put_table(writer *w, int table, int depth) {
  lua_State *L = w->L;
  fputc(lua_topointer(L, table) == lk_run_of(L)->k ? 'k' : '{', w->out);
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
    if (lua_isfunction(L, -1)) continue;
    if (w->items_left-- <= 0) {
      fputc('.', w->out);
      lua_pop(L, 2);
      break;
    }
    put_value(w, lua_gettop(L) - 1, DEEPEST);
    put_value(w, lua_gettop(L), depth + 1);
  }
  fputc('}', w->out);
}

static void put_value(writer *w, int index, int depth) {
  lua_State *L = w->L;
  const lk_object *object = lk_test_object(L, index);
  int type = lua_type(L, index);
  if (type == LUA_TNIL) {
    fputc('-', w->out);
  } else if (type == LUA_TBOOLEAN) {
    put_integer(w, 'b', lua_toboolean(L, index));
  } else if (lua_isinteger(L, index)) {
    put_integer(w, 'i', lua_tointeger(L, index));
  } else if (type == LUA_TNUMBER) {
    put(w, 'n', &(lua_Number){lua_tonumber(L, index)}, sizeof(lua_Number));
  } else if (type == LUA_TSTRING) {
    size_t bytes = sim_min(lua_rawlen(L, index), MOST_ITEMS);
    put_integer(w, 's', (lua_Integer)bytes);
    fwrite(lua_tostring(L, index), 1, bytes, w->out);
  } else if (object && object->type != SIM_ARG_MATH) {
    put_integer(w, 'o', object->handle);
  } else if (type == LUA_TTABLE && depth < DEEPEST) {
    put_table(w, index, depth);
  } else {
    put_name(w, '?', object ? "math object" : lua_typename(L, type));
  }
}

/* Pops its value. Lua's own variables have names in brackets. */
static void put_variable(writer *w, char letter, const char *name) {
  if (*name != '(' && strcmp(name, "_ENV") != 0) {
    put_name(w, letter, name);
    w->items_left = MOST_ITEMS;
    put_value(w, lua_gettop(w->L), 0);
  }
  lua_pop(w->L, 1);
}

static void put_frame(writer *w, lua_Debug *frame) {
  lua_State *L = w->L;
  lua_getinfo(L, "Snf", frame);
  put_name(w, 'F', lk_file_name(frame));
  put_name(w, 'N', frame->name && *frame->name != '?' ? frame->name : "");
  put_integer(w, 'i', frame->currentline);
  const char *name;
  for (int i = 1; (name = lua_getupvalue(L, -1, i)); i++) put_variable(w, 'U', name);
  lua_pop(L, 1);
  for (int i = 1; (name = lua_getlocal(L, frame, i)); i++) put_variable(w, 'V', name);
}

void lk_dump_frames(const sim_kernel *kernel, FILE *out) {
  const lk_run *run = kernel->context;
  if (!run || !lua_checkstack(run->thread, STACK_ROOM)) return;
  writer w = {run->thread, out};
  lua_Debug frame;
  for (int level = 0; level < MOST_FRAMES && lua_getstack(w.L, level, &frame); level++)
    if (lua_getinfo(w.L, "l", &frame) && frame.currentline >= 0) put_frame(&w, &frame);
}

/* Asking for a level takes as many steps. */
uint32_t lk_depth(const sim_kernel *kernel) {
  const lk_run *run = kernel->context;
  lua_Debug frame;
  int there = 0, beyond = 1;
  while (lua_getstack(run->thread, beyond, &frame)) there = beyond, beyond *= 2;
  while (beyond - there > 1) {
    int middle = (there + beyond) / 2;
    *(lua_getstack(run->thread, middle, &frame) ? &there : &beyond) = middle;
  }
  /* In a call of ours, it is still at the user's line. */
  for (int level = 0; there > 0 && lua_getstack(run->thread, level, &frame); level++, there--)
    if (lua_getinfo(run->thread, "l", &frame) && frame.currentline >= 0) break;
  return (uint32_t)there;
}
