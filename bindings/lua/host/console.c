/* The console, whose engine is tanto.shell.console. This catches what it prints. */
#include <stdlib.h>

#include "bindings/lua/host/call.h"
#include "bindings/lua/host/output.h"
#include "bindings/lua/script_error.h"
#include "src/base/modules.h"
#include "tanto_lua.h"

enum { MOST_OUTPUT_BYTES = 1 << 20 };

typedef struct text {
  char *chars;
  size_t bytes, room;
} text;

struct tanto_console {
  lua_State *L;           /* NULL once that is closed */
  tanto_console **anchor; /* a userdata in the registry, whose user value is the engine */
  tanto_callbacks host;   /* the state's own, during a line */
  const char *line;
  bool goes_on, has_complained;
  sim_error error;
  text output;
  char **completions; /* one block */

  pthread_mutex_t lock; /* guards these two: a launch can print at any time */
  text heard;
  bool is_cut;
};

static void add(text *to, const char *chars) {
  size_t bytes = strlen(chars), needed = to->bytes + bytes + 1;
  char *grown = needed > to->room ? realloc(to->chars, 2 * needed) : to->chars;
  if (!grown) return;
  if (needed > to->room) to->room = 2 * needed;
  to->chars = grown;
  memcpy(to->chars + to->bytes, chars, bytes + 1);
  to->bytes += bytes;
}

/* There is always room for a line's error, after all that it may print. */
static void hear(tanto_console *console, const char *label, const char *line, size_t most) {
  pthread_mutex_lock(&console->lock);
  bool fits =
      console->heard.bytes + strlen(line) < most && !(console->is_cut && most == MOST_OUTPUT_BYTES);
  if (fits) add(&console->heard, label), add(&console->heard, line), add(&console->heard, "\n");
  else if (!console->is_cut)
    add(&console->heard, "... (the output of one line is cut off at 1 MiB)\n");
  console->is_cut |= !fits;
  pthread_mutex_unlock(&console->lock);
}

static void hear_print(void *console, const char *line) {
  hear(console, "", line, MOST_OUTPUT_BYTES);
}

static void hear_warning(void *console, const tanto_error *warning) {
  hear(console, "warning: ", warning->message, MOST_OUTPUT_BYTES);
}

static void pass_progress_on(void *data, const tanto_progress *progress) {
  const tanto_console *console = data;
  if (console->host.progress) console->host.progress(console->host.data, progress);
}

/* The engine's two functions have the anchor as their upvalue. */
static tanto_console *own_console(lua_State *L) {
  tanto_console *console = *(tanto_console **)lua_touserdata(L, lua_upvalueindex(1));
  if (!console) bind_raise(L, TANTO_CLOSED, "the console was destroyed");
  return console;
}

static int complain(lua_State *L) {
  const char *report = luaL_checkstring(L, 1);
  hear(own_console(L), "", report, 2 * (size_t)MOST_OUTPUT_BYTES);
  own_console(L)->has_complained = true;
  return 0;
}

static int note_error(lua_State *L) {
  sim_error error;
  bind_read_error(L, &error);
  own_console(L)->error = error;
  return 0;
}

static int forget_state(lua_State *L) {
  tanto_console *console = *(tanto_console **)lua_touserdata(L, 1);
  if (!console) return 0;
  bind_abandon_pending_for(L, console);
  console->L = NULL;
  return 0;
}

static void push_module_function(lua_State *L, const char *module, const char *name) {
  host_push_environment(L);
  lua_getfield(L, -1, "require");
  lua_pushstring(L, module);
  lua_call(L, 1, 1);
  lua_getfield(L, -1, name);
}

/* debug.traceback(message, level), for the engine. */
static int trace_back(lua_State *L) {
  int level = (int)luaL_optinteger(L, 2, 1);
  lua_settop(L, 1);
  if (!lua_isstring(L, 1)) return 1;
  lua_pushliteral(L, "\n");
  bind_push_traceback(L, level, false);
  lua_concat(L, 3);
  return 1;
}

static int start(lua_State *L) {
  enum { ANCHOR = 2 };
  tanto_console *console = lua_touserdata(L, 1);
  console->anchor = lua_newuserdatauv(L, sizeof(tanto_console *), 1);
  *console->anchor = NULL;
  lua_createtable(L, 0, 1);
  lua_pushcfunction(L, forget_state);
  lua_setfield(L, -2, "__gc");
  lua_setmetatable(L, ANCHOR);
  host_push_environment(L);
  lua_pushcfunction(L, luaopen_debug);
  lua_call(L, 0, 1);
  lua_pushcfunction(L, trace_back);
  lua_setfield(L, -2, "traceback");
  lua_setfield(L, -2, LUA_DBLIBNAME);
  push_module_function(L, "tanto.shell.globals", "set");
  lua_call(L, 0, 0);
  push_module_function(L, "tanto.shell.console", "new");
  lua_pushvalue(L, ANCHOR);
  lua_pushcclosure(L, complain, 1);
  lua_pushvalue(L, ANCHOR);
  lua_pushcclosure(L, note_error, 1);
  lua_call(L, 2, 1);
  lua_setiuservalue(L, ANCHOR, 1);
  lua_pushvalue(L, ANCHOR);
  lua_rawsetp(L, LUA_REGISTRYINDEX, console);
  *console->anchor = console;
  console->L = L;
  return 0;
}

tanto_console *tanto_console_create(lua_State *L) {
  tanto_console *console = host_allocate(1, sizeof *console);
  if (!console) return NULL;
  console->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  if (bind_call(L, start, console, 0, 0) == TANTO_OK) return console;
  tanto_console_destroy(console);
  return NULL;
}

void tanto_console_destroy(tanto_console *console) {
  if (!console) return;
  if (console->L && lua_checkstack(console->L, LUA_MINSTACK)) {
    bind_abandon_pending_for(console->L, console);
    lua_pushnil(console->L);
    lua_rawsetp(console->L, LUA_REGISTRYINDEX, console);
  }
  if (console->L) *console->anchor = NULL;
  free(console->output.chars);
  free(console->heard.chars);
  free(console->completions);
  free(console);
}

/* Calls a method of the engine with the line, and leaves its result on the stack. */
static void call_engine(lua_State *L, const tanto_console *console, const char *method) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, console);
  lua_getiuservalue(L, -1, 1);
  lua_getfield(L, -1, method);
  lua_insert(L, -2);
  lua_pushstring(L, console->line);
  lua_call(L, 2, 1);
}

static int restore_print(lua_State *L) {
  lua_pushglobaltable(L);
  lua_pushliteral(L, "print");
  lua_pushvalue(L, -1);
  lua_rawget(L, -3);
  if (lua_tocfunction(L, -1) != bind_print) return 0;
  lua_pop(L, 1);
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_rawset(L, -3);
  return 0;
}

/* Lua's own print writes to standard output. Ours stands in for it until this call ends. */
static void borrow_print(lua_State *L) {
  lua_pushglobaltable(L);
  int globals = lua_gettop(L);
  lua_pushliteral(L, "print");
  if (lua_rawget(L, globals) != LUA_TFUNCTION || !lua_iscfunction(L, -1)) return;
  lua_pushcclosure(L, restore_print, 1);
  lua_newtable(L);
  lua_insert(L, -2);
  lua_setfield(L, -2, "__close");
  lua_pushvalue(L, -1);
  lua_setmetatable(L, -2);
  lua_toclose(L, -1);
  lua_pushcfunction(L, bind_print);
  lua_setfield(L, globals, "print");
}

static int feed(lua_State *L) {
  tanto_console *console = lua_touserdata(L, 1);
  if (!bind_context_of(L)->sandbox) borrow_print(L);
  call_engine(L, console, console->line ? "feed" : "drop");
  console->goes_on = lua_toboolean(L, -1);
  return 0;
}

static tanto_status find_context(const tanto_console *console, bind_context **context) {
  HOST_NEED(console);
  if (console->L) return bind_get_context(console->L, context);
  host_fail(TANTO_CLOSED, "the console's Lua state was closed");
  return TANTO_CLOSED;
}

static tanto_status feed_and_listen(tanto_console *console) {
  bind_context *context;
  HOST_TRY(find_context(console, &context));
  host_caller *caller = context->caller;
  bool had_callbacks = caller->has_callbacks;
  console->host = bind_callbacks(console->L);
  caller->callbacks = (tanto_callbacks){hear_print, hear_warning, pass_progress_on, console};
  caller->has_callbacks = true;
  tanto_status status = bind_call(console->L, feed, console, 0, 0);
  if (caller->callbacks.data == console) {
    caller->callbacks = console->host;
    caller->has_callbacks = had_callbacks;
  }
  return status;
}

bool tanto_console_feed(tanto_console *console, const char *line) {
  if (!console) return false;
  console->line = line;
  console->goes_on = console->has_complained = false;
  console->error.code = TANTO_OK;
  if (feed_and_listen(console) != TANTO_OK) {
    console->error = *host_error();
    if (!console->has_complained) hear(console, "", console->error.message.chars, SIZE_MAX);
  }
  if (console->error.code != TANTO_OK) *host_error() = console->error;
  free(console->output.chars);
  pthread_mutex_lock(&console->lock);
  console->output = console->heard;
  console->heard = (text){0};
  console->is_cut = false;
  pthread_mutex_unlock(&console->lock);
  return console->goes_on;
}

const char *tanto_console_output(const tanto_console *console) {
  return console->output.chars ? console->output.chars : "";
}

tanto_status tanto_console_status(const tanto_console *console) { return console->error.code; }

static int complete(lua_State *L) {
  tanto_console *console = lua_touserdata(L, 1);
  call_engine(L, console, "completions");
  size_t count = lua_rawlen(L, -1), bytes = (count + 1) * sizeof(char *);
  for (size_t i = 1; i <= count; i++, lua_pop(L, 1)) {
    luaL_argcheck(L, lua_rawgeti(L, -1, (lua_Integer)i) == LUA_TSTRING, 1, "names expected");
    bytes += lua_rawlen(L, -1) + 1;
  }
  char **list = bytes <= 16 * MOST_OUTPUT_BYTES ? calloc(1, bytes) : NULL;
  if (!list) bind_raise(L, TANTO_OUT_OF_MEMORY, "no memory for %zu completions", count);
  char *next = (char *)(list + count + 1);
  for (size_t i = 0; i < count; i++, lua_pop(L, 1)) {
    lua_rawgeti(L, -1, (lua_Integer)i + 1);
    list[i] = next;
    next = stpcpy(next, lua_tostring(L, -1)) + 1;
  }
  free(console->completions);
  console->completions = list;
  return 0;
}

const char *const *tanto_console_complete(tanto_console *console, const char *line) {
  static const char *const none[] = {NULL};
  if (find_context(console, &(bind_context *){0}) != TANTO_OK) return none;
  console->line = line ? line : "";
  bool is_done = bind_call(console->L, complete, console, 0, 0) == TANTO_OK;
  return is_done ? (const char *const *)console->completions : none;
}
