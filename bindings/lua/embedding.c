/* What <tanto_lua.h> offers a host. */
#include <string.h>

#include "bindings/lua/context.h"
#include "bindings/lua/script_error.h"
#include "tanto_lua.h"

/* The classes exist once the module is open, and a host may push before its script requires it. */
static void open_module(lua_State *L) {
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  bool is_open = luaL_getmetatable(L, bind_request.name) != LUA_TNIL;
  lua_pop(L, 1);
  if (is_open) return;
  luaL_requiref(L, "tanto", luaopen_tanto, 0);
  lua_pop(L, 1);
}

static void *check(lua_State *L, int index, const bind_class *class) {
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  index = lua_absindex(L, index);
  return class == &bind_global ? bind_get_rows(L, index) : bind_get(L, index, class);
}

#define CLASS(name)                                                \
  void tanto_lua_push_##name(lua_State *L, tanto_##name *handle) { \
    open_module(L);                                                \
    bind_push(L, &bind_##name, handle);                            \
  }                                                                \
  tanto_##name *tanto_lua_check_##name(lua_State *L, int index) {  \
    return check(L, index, &bind_##name);                          \
  }
CLASS(platform)
CLASS(device)
CLASS(program)
CLASS(grid)
CLASS(global)
CLASS(local)
CLASS(pipe)
CLASS(semaphore)
CLASS(kernel)
CLASS(queue)
CLASS(request)

static int open_context(lua_State *L) {
  bind_open_context(L);
  return 0;
}

static tanto_status get_caller(lua_State *L, host_caller **caller) {
  HOST_NEED(L);
  *caller = NULL;
  if (lua_checkstack(L, 1)) {
    lua_pushcfunction(L, open_context);
    if (lua_pcall(L, 0, 0, 0) == LUA_OK) *caller = bind_context_of(L)->caller;
    else lua_pop(L, 1);
  }
  if (*caller) return TANTO_OK;
  host_fail(TANTO_OUT_OF_MEMORY, "the Lua state has no memory left, or is closing");
  return TANTO_OUT_OF_MEMORY;
}

tanto_status tanto_lua_set_limits(lua_State *L, const tanto_limits *limits) {
  if (limits) HOST_KNOWN(limits, "tanto_limits");
  if (limits && !(limits->launch_seconds >= 0))
    return host_fail(TANTO_BAD_ARGUMENT, "launch_seconds is %g, but must be 0 or more",
                     limits->launch_seconds);
  host_caller *caller;
  HOST_TRY(get_caller(L, &caller));
  host_caller_set_limits(caller, limits);
  return TANTO_OK;
}

tanto_status tanto_lua_set_callbacks(lua_State *L, const tanto_callbacks *callbacks) {
  host_caller *caller;
  HOST_TRY(get_caller(L, &caller));
  if (callbacks) HOST_KNOWN(callbacks, "tanto_callbacks");
  caller->has_callbacks = callbacks != NULL;
  if (callbacks) caller->callbacks = *callbacks;
  return TANTO_OK;
}

/* The report travels as the error value: finalizers and __close may yet fail on this thread. */
static int make_report(lua_State *L) {
  lua_settop(L, 1);
  sim_error *error = lua_newuserdatauv(L, sizeof *error, 0);
  bind_read_error(L, error);
  luaL_traceback(L, L, NULL, 1);
  sim_text_add(&error->message, "\n%s", lua_tostring(L, -1));
  lua_settop(L, 2);
  return 1;
}

static tanto_status take_report(lua_State *L, int outcome) {
  if (outcome == LUA_ERRMEM) return host_fail(TANTO_OUT_OF_MEMORY, "the Lua state has no memory");
  if (outcome != LUA_ERRRUN || lua_type(L, -1) != LUA_TUSERDATA ||
      lua_rawlen(L, -1) != sizeof(sim_error))
    return host_fail(TANTO_ASSERTION, "the script raised an error that cannot be printed");
  *host_error() = *(const sim_error *)lua_touserdata(L, -1);
  return host_error()->code;
}

/* Lua says "cannot open FILE" or "cannot read FILE", and starts a syntax error with its place. */
static tanto_status take_load_failure(const char *message) {
  bool is_unread = strncmp(message, "cannot ", strlen("cannot ")) == 0;
  return host_fail(is_unread ? TANTO_IO : TANTO_COMPILE, "%s", message);
}

tanto_status tanto_lua_pcall(lua_State *L, int arguments, int results) {
  HOST_NEED(L);
  int base = lua_gettop(L) - arguments;
  if (arguments < 0 || base < 1)
    return host_fail(TANTO_BAD_ARGUMENT, "the stack has no function under %d arguments", arguments);
  tanto_status status = TANTO_OK;
  if (lua_type(L, base) == LUA_TSTRING) {
    status = take_load_failure(lua_tostring(L, base));
  } else if (!lua_checkstack(L, LUA_MINSTACK)) {
    status = take_report(L, LUA_ERRMEM);
  } else {
    uint64_t mark = bind_mark_pending(L);
    lua_pushcfunction(L, make_report);
    lua_insert(L, base);
    int outcome = lua_pcall(L, arguments, results, base);
    lua_remove(L, base);
    if (outcome == LUA_OK) return TANTO_OK;
    bind_abandon_pending(L, mark);
    status = take_report(L, outcome);
  }
  lua_settop(L, base - 1);
  return status;
}
