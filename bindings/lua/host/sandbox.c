#include "bindings/lua/host/sandbox.h"

#include <stdlib.h>

#include "bindings/lua/bounded/bounded.h"
#include "src/base/modules.h"
#include "src/base/stack.h"
#include "tanto_lua.h"

/* Calls and returns count too, since one step in C can take as long as the heap is large. They also
   show which coroutine runs. */
enum { HOOK_MASK = LUA_MASKCOUNT | LUA_MASKCALL | LUA_MASKRET, STACK_TO_NEST = 32 };

static bool allow_no_file(void *data, const char *path, tanto_file_access access) {
  (void)data, (void)path, (void)access;
  return false;
}

tanto_limits sandbox_limits(const tanto_limits *given) {
  enum { DEFAULT_BYTES = 1 << 30 };
  tanto_limits limits = given ? *given : (tanto_limits){0};
  if (!limits.allow_file) limits.allow_file = allow_no_file;
  limits.memory_bytes =
      limits.memory_bytes ? sim_min(limits.memory_bytes, INT64_MAX) : DEFAULT_BYTES;
  return limits;
}

void sandbox_begin_call(bind_sandbox *sandbox) {
  sandbox->is_crowded = sandbox->has_new_finalizer = sandbox->has_sealed = false;
  sandbox->shortage = BIND_NOT_SHORT;
  sandbox->grew_in[0] = '\0';
  double seconds = sandbox->caller->call_seconds;
  sandbox->spare_seconds = seconds > 0 ? seconds : HOST_CLOSING_SECONDS;
  bind_begin_call(sandbox->context, seconds);
}

/* The finalizers of its garbage are the call's own work, and must not fall to the next. */
bool sandbox_end_call(lua_State *L, bind_sandbox *sandbox) {
  bool is_stopping = atomic_load(&sandbox->caller->call) > HOST_IN_CALL;
  sandbox_make_room(L, sandbox,
                    sandbox->finalizers > 0 && (sandbox->has_new_finalizer || is_stopping));
  return bind_end_call(sandbox->context);
}

/* A host can call on any thread of the state. */
static bool is_inside_other_call(lua_State *L, const bind_sandbox *sandbox) {
  return sandbox->context->call_depth > 0 ||
         (L != sandbox->main && sandbox_has_call_on(sandbox->main)) ||
         (L != sandbox->entry && sandbox_has_call_on(sandbox->entry));
}

bool sandbox_is_outermost(lua_State *L, const bind_sandbox *sandbox, int level) {
  lua_Debug frame;
  return !is_inside_other_call(L, sandbox) && !lua_getstack(L, level + 1, &frame);
}

/* After an error, Lua calls __close from the level where the host's call began, which looks like a
   new call. Such a call has the variable and the error as its last arguments. */
static bool is_closing_variable(lua_State *L, lua_Debug *event) {
  int top = lua_gettop(L);
  lua_getinfo(L, "f", event);
  bool is_closing = false;
  for (int position = -2; position <= 2 && !is_closing; position++, lua_settop(L, top + 1))
    is_closing = position != 0 && lua_getlocal(L, event, position) &&
                 luaL_getmetafield(L, -1, "__close") != LUA_TNIL &&
                 (!lua_isfunction(L, -1) || lua_rawequal(L, -1, top + 1));
  lua_settop(L, top);
  return is_closing;
}

/* Nothing signals the end of a call made with Lua's own functions, so the next call ends it. */
static void tidy_after_direct_call(lua_State *L, bind_sandbox *sandbox) {
  bind_context *context = sandbox->context;
  if (context->stop.code == TANTO_OK) bind_begin_call(context, sandbox->caller->call_seconds);
  context->call_depth++;
  sandbox_end_call(L, sandbox);
  context->call_depth--;
}

static bool starts_call(lua_State *L, const bind_sandbox *sandbox, lua_Debug *event) {
  if (L != sandbox->entry) return !is_inside_other_call(L, sandbox);
  return event->event == LUA_HOOKCALL && sandbox_is_outermost(L, sandbox, 0) &&
         !is_closing_variable(L, event);
}

/* A host may also call with Lua's own functions, such as luaL_dostring. */
static void follow_direct_calls(lua_State *L, bind_sandbox *sandbox, lua_Debug *event) {
  bool has_call = atomic_load(&sandbox->caller->call) != HOST_NO_CALL;
  if (has_call && !starts_call(L, sandbox, event)) return;
  sandbox->entry = L;
  if (has_call) tidy_after_direct_call(L, sandbox);
  sandbox_begin_call(sandbox);
}

/* A host adds a class between calls, or in the function that returns the first of its objects. */
static void seal_new_classes(lua_State *L, bind_sandbox *sandbox, lua_Debug *event) {
  if (!sandbox->has_sealed) sandbox_seal_classes(L);
  sandbox->has_sealed = true;
  if (event->event != LUA_HOOKRET || lua_gettop(L) == 0 || lua_type(L, -1) != LUA_TUSERDATA) return;
  lua_getinfo(L, "S", event);
  if (*event->what == 'C') sandbox_seal_class_of(L, -1);
}

/* An error from the hook leaves hooks off until something catches it, so our xpcall then runs no
   handler. A coroutine that is being closed may still have an old handler, so a coroutine gets the
   bare error, for which Lua runs none. */
static void hook(lua_State *L, lua_Debug *event) {
  bind_context *context = bind_context_of(L);
  bind_sandbox *sandbox = context->sandbox;
  if (!context->caller) return;
  sandbox->running = L;
  sandbox->is_reporting = false;
  follow_direct_calls(L, sandbox, event);
  if (event->event == LUA_HOOKCALL && !host_has_stack(STACK_TO_NEST)) {
    sandbox->shortage = BIND_STACK_SHORT;
    bind_raise_bare(L);
  }
  if (sandbox->has_grown && !host_must_stop(context->caller)) sandbox_heed_growth(L, sandbox);
  if (bind_is_stopped(L, context, event))
    (L == sandbox->main ? bind_raise_stop : bind_raise_bare)(L);
  seal_new_classes(L, sandbox, event);
  int steps = bounded_steps_between_hooks(sandbox->longest_string);
  if (lua_gethookcount(L) != steps && context->stop.code == TANTO_OK)
    lua_sethook(L, lua_gethook(L), lua_gethookmask(L), steps);
}

static void spend(lua_State *L, uint64_t steps) {
  enum { FEW_STEPS = 1 << 10 };
  static _Thread_local uint64_t unseen;
  if ((unseen += steps + 1) < FEW_STEPS) return;
  unseen = 0;
  bind_poll(L);
}

static int furnish(lua_State *L) {
  bind_sandbox *sandbox = lua_touserdata(L, 1);
  lua_gc(L, LUA_GCSTOP); /* nearly all that this makes stays alive */
  host_open_closed_libraries(L);
  luaL_requiref(L, LUA_COLIBNAME, luaopen_coroutine, true);
  bind_open_context(L);
  sandbox->context = bind_context_of(L);
  sandbox->context->sandbox = sandbox;
  sandbox->caller = host_caller_retain(sandbox->context->caller);
  bounded_install(L, spend);
  sandbox_restrict_library(L);
  sandbox_watch_finalizers(L);
  luaL_requiref(L, "tanto", luaopen_tanto, true);
  sandbox_restrict_require(L);
  lua_gc(L, LUA_GCRESTART);
  return 0;
}

static tanto_status set_up(lua_State *L, bind_sandbox *sandbox, const tanto_limits *limits,
                           double seconds) {
  lua_pushcfunction(L, furnish);
  lua_pushlightuserdata(L, sandbox);
  int outcome = lua_pcall(L, 1, 0, 0);
  if (outcome != LUA_OK)
    return host_fail(outcome == LUA_ERRMEM ? TANTO_OUT_OF_MEMORY : TANTO_IO,
                     "cannot open a sandbox: %s",
                     lua_isstring(L, -1) ? lua_tostring(L, -1) : "tanto did not load");
  HOST_TRY(tanto_lua_set_limits(L, limits));
  HOST_TRY(host_charge_to(sandbox->caller, sandbox->meter.used, &sandbox->meter.charge));
  HOST_TRY(bind_open_private_device(sandbox->context));
  sandbox->caller->call_seconds = seconds;
  sandbox->context->hook = hook;
  sandbox->context->hook_mask = HOOK_MASK;
  lua_sethook(L, hook, HOOK_MASK, 1);
  return TANTO_OK;
}

static tanto_status open_sandbox(const tanto_limits *limits, double seconds, lua_State **out) {
  if (!(seconds >= 0))
    return host_fail(TANTO_BAD_ARGUMENT, "a sandbox's seconds are %g, but must be 0 or more",
                     seconds);
  HOST_TRY(host_check_stack(HOST_STACK_TO_CALL, "a sandbox"));
  bind_sandbox *sandbox = calloc(1, sizeof *sandbox);
  lua_State *L = sandbox ? lua_newstate(sandbox_allocate, sandbox) : NULL;
  if (!L) {
    free(sandbox);
    return host_fail(TANTO_OUT_OF_MEMORY, "no host memory for a sandbox");
  }
  sandbox->main = L;
  tanto_status status = set_up(L, sandbox, limits, seconds);
  if (status == TANTO_OK) *out = L;
  else lua_close(L);
  return status;
}

lua_State *tanto_lua_open_sandbox(const tanto_limits *limits, double seconds) {
  lua_State *L = NULL;
  open_sandbox(limits, seconds, &L);
  return L;
}
