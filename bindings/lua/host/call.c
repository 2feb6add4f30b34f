/* A host's call of a script, and how it ends. */
#include "bindings/lua/host/call.h"

#include "bindings/lua/host/sandbox.h"
#include "bindings/lua/script_error.h"
#include "src/base/source.h"
#include "src/launch/open_device.h"
#include "tanto_lua.h"

void bind_open_module(lua_State *L) {
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  bool is_open = luaL_getmetatable(L, bind_request.name) != LUA_TNIL;
  lua_pop(L, 1);
  if (is_open) return;
  luaL_requiref(L, "tanto", luaopen_tanto, 0);
  lua_pop(L, 1);
}

static int open_context(lua_State *L) {
  bind_open_context(L);
  return 0;
}

tanto_status bind_get_context(lua_State *L, bind_context **context) {
  HOST_NEED(L);
  *context = NULL;
  if (lua_checkstack(L, LUA_MINSTACK)) {
    if (!bind_context_of(L)) {
      lua_pushcfunction(L, open_context);
      if (lua_pcall(L, 0, 0, 0) != LUA_OK) lua_pop(L, 1);
    }
    *context = bind_context_of(L);
  }
  if (*context && (*context)->caller) return TANTO_OK;
  host_fail(TANTO_OUT_OF_MEMORY, "the Lua state has no memory left, or is closing");
  return TANTO_OUT_OF_MEMORY;
}

/* The report travels as the error value: finalizers and __close may yet fail on this thread. */
static int make_report(lua_State *L) {
  lua_settop(L, 1);
  sim_error *error = lua_newuserdatauv(L, sizeof *error, 0);
  bind_read_error(L, error);
  lua_Debug frame;
  if (bind_find_script_frame(L, 1, &frame)) {
    /* A plain Lua error in one of our modules is our bug, and whoever mends it needs every frame.
     */
    bool is_our_bug = lua_type(L, 1) == LUA_TSTRING &&
                      strncmp(lua_tostring(L, 1), "tanto/", strlen("tanto/")) == 0;
    bind_push_traceback(L, 1, !is_our_bug);
    sim_text_add(&error->message, "\n%s", lua_tostring(L, -1));
  }
  lua_settop(L, 2);
  return 1;
}

static const sim_error *report_on_top(lua_State *L, int outcome) {
  bool is_report = outcome == LUA_ERRRUN && lua_type(L, -1) == LUA_TUSERDATA &&
                   lua_rawlen(L, -1) == sizeof(sim_error);
  return is_report ? lua_touserdata(L, -1) : NULL;
}

static tanto_status take(const sim_error *report) {
  *host_error() = *report;
  return report->code;
}

static tanto_status take_failure(const bind_context *context, int outcome, const sim_error *report,
                                 bool was_stopped) {
  const sim_error *stop = &context->stop;
  if (was_stopped && !(report && report->code == stop->code && report->limit == stop->limit))
    return take(stop);
  if (report) return take(report);
  if (outcome != LUA_ERRMEM)
    return host_fail(TANTO_ASSERTION, "the script raised an error that cannot be printed");
  if (context->sandbox) return sandbox_report_shortage(context->sandbox);
  return host_fail(TANTO_OUT_OF_MEMORY, "the Lua state has no memory");
}

/* Lua says "cannot open FILE" or "cannot read FILE", and starts a syntax error with its place. */
static tanto_status take_load_failure(const char *message) {
  host_lua_message parts = host_split_lua_message(message);
  bool is_unread = parts.line == 0 && strncmp(message, "cannot ", strlen("cannot ")) == 0;
  host_fail(is_unread ? TANTO_IO : TANTO_COMPILE, "%s", message);
  snprintf(host_error()->file, sizeof host_error()->file, "%.*s", parts.name_bytes, message);
  host_error()->line = parts.line;
  return host_error()->code;
}

enum { HOOK_STEPS = 1000 };

/* Lua has no safe way to set a hook from another thread, so it must be there already. A coroutine
   keeps it after the call. */
static void await_interrupt(lua_State *L, lua_Debug *event) {
  bind_context *context = bind_context_of(L);
  if (context->caller && bind_is_stopped(L, context, event)) bind_raise_stop(L);
  if (lua_gethookcount(L) != HOOK_STEPS && context->stop.code == TANTO_OK)
    lua_sethook(L, lua_gethook(L), lua_gethookmask(L), HOOK_STEPS);
}

static void set_hook(lua_State *L, bind_context *context, lua_Hook hook) {
  if (lua_gethook(L) != context->hook) return; /* the host's own */
  context->hook = hook;
  context->hook_mask = hook ? LUA_MASKCOUNT : 0;
  lua_sethook(L, hook, context->hook_mask, HOOK_STEPS);
}

static void begin(lua_State *L, bind_context *context) {
  if (context->sandbox) {
    sandbox_begin_call(context->sandbox);
    return;
  }
  set_hook(L, context, await_interrupt);
  bind_begin_call(context, 0);
}

static bool end(lua_State *L, bind_context *context, const sim_error *report) {
  if (context->sandbox) {
    context->sandbox->is_crowded |= report && report->limit == host_limit_names[HOST_MEMORY_BYTES];
    return sandbox_end_call(L, context->sandbox);
  }
  set_hook(L, context, NULL);
  return bind_end_call(context);
}

static tanto_status call(lua_State *L, bind_context *context, int base, int results) {
  /* A sandbox follows the calls that a host makes with Lua's own functions too. */
  bool is_outermost =
      context->sandbox ? sandbox_is_outermost(L, context->sandbox, -1) : context->call_depth == 0;
  context->call_depth++;
  if (is_outermost) begin(L, context);
  uint64_t mark = bind_mark_pending(L);
  lua_pushcfunction(L, make_report);
  lua_insert(L, base);
  int outcome = lua_pcall(L, lua_gettop(L) - base - 1, results, base);
  lua_remove(L, base);
  const sim_error *report = report_on_top(L, outcome);
  lua_checkstack(L, LUA_MINSTACK);
  if (outcome != LUA_OK) bind_abandon_pending(L, mark);
  bool was_stopped = is_outermost ? end(L, context, report) : context->stop.code != TANTO_OK;
  context->call_depth--;
  if (outcome == LUA_OK && !was_stopped) return TANTO_OK;
  if (outcome == LUA_OK) bind_abandon_pending(L, mark);
  return take_failure(context, outcome, report, was_stopped);
}

tanto_status tanto_lua_pcall(lua_State *L, int arguments, int results) {
  HOST_NEED(L);
  int base = lua_gettop(L) - arguments;
  if (arguments < 0 || base < 1)
    return host_fail(TANTO_BAD_ARGUMENT, "the stack has no function under %d arguments", arguments);
  bind_context *context = NULL;
  tanto_status status = lua_type(L, base) == LUA_TSTRING ? take_load_failure(lua_tostring(L, base))
                                                         : bind_get_context(L, &context);
  if (context && status == TANTO_OK) status = call(L, context, base, results);
  if (status != TANTO_OK) lua_settop(L, base - 1);
  return status;
}

static int work_with_module(lua_State *L) {
  bind_open_module(L);
  lua_CFunction work = lua_tocfunction(L, 1);
  lua_remove(L, 1);
  return work(L);
}

tanto_status bind_call(lua_State *L, lua_CFunction work, void *data, int index, int results) {
  bind_context *context;
  HOST_TRY(bind_get_context(L, &context));
  if (index > lua_gettop(L) || (index < -lua_gettop(L) && index > LUA_REGISTRYINDEX))
    return host_fail(TANTO_BAD_ARGUMENT, "the stack has no value at %d", index);
  if (index) index = lua_absindex(L, index);
  lua_pushcfunction(L, work_with_module);
  lua_pushcfunction(L, work);
  lua_pushlightuserdata(L, data);
  if (index) lua_pushvalue(L, index);
  return tanto_lua_pcall(L, index ? 3 : 2, results);
}

/* The registry's address is the same for all of a state's threads, and never changes. */
void tanto_lua_interrupt(lua_State *L) {
  host_caller *caller = L ? host_caller_find(lua_topointer(L, LUA_REGISTRYINDEX)) : NULL;
  if (!caller) return;
  /* Once the call knows, it may end at once, and the next may enqueue. */
  uint64_t last = atomic_load(&caller->enqueued);
  atomic_compare_exchange_strong(&caller->call, &(host_call){HOST_IN_CALL}, HOST_INTERRUPTED);
  host_devices_interrupt(caller, last);
  host_caller_release(caller);
}
