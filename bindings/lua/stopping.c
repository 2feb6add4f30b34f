#include "bindings/lua/stopping.h"

#include <math.h>

#include "bindings/lua/script_error.h"

/* After a stop, our own modules get so many of the hook's events to tidy up in. */
enum { GRACE_EVENTS = 20000, EVENTS_OF_A_RAISE = 100 };

/* When the launches that earlier calls have left running must end; 0 if there is no such time. */
static double end_of_leftovers(const bind_context *context) {
  for (size_t i = context->pending_count; i-- > 0;) {
    const tanto_request *request = context->pending[i].request;
    if (!tanto_request_is_done(request)) return request->cutoff < INFINITY ? request->cutoff : 0;
  }
  return 0;
}

/* A call may have to wait behind those launches, which is not its own doing. */
void bind_begin_call(bind_context *context, double seconds) {
  host_caller *caller = context->caller;
  caller->cutoff = seconds > 0 ? sim_now() + seconds : INFINITY;
  caller->deadline = fmax(caller->cutoff, end_of_leftovers(context) + seconds);
  context->stop.code = TANTO_OK;
  context->stop_events = 0;
  atomic_store(&caller->call, HOST_IN_CALL);
}

static void keep_stop(lua_State *L, bind_context *context, const sim_error *error) {
  context->stop = *error;
  lua_Debug frame;
  if (!error->file[0] && bind_find_script_frame(L, 0, &frame))
    sim_error_place(&context->stop, bind_script_name(&frame), (uint32_t)frame.currentline);
}

bool bind_end_call(bind_context *context) {
  host_caller *caller = context->caller;
  bool was_stopped = atomic_load(&caller->call) > HOST_IN_CALL;
  if (was_stopped && context->stop.code == TANTO_OK) {
    host_report_stop(caller, "the script");
    context->stop = *host_error();
  }
  atomic_store(&caller->call, HOST_NO_CALL);
  caller->deadline = caller->cutoff = INFINITY;
  return was_stopped;
}

void bind_note_stop(lua_State *L, const sim_error *error) {
  bind_context *context = bind_context_of(L);
  bool is_a_stop = error->code == TANTO_CANCELLED || error->limit == host_limit_names[HOST_SECONDS];
  if (!is_a_stop || !context->caller || atomic_load(&context->caller->call) <= HOST_IN_CALL) return;
  if (context->stop.code == TANTO_OK) keep_stop(L, context, error);
  if (context->hook) bind_hurry_hook(L);
}

static bool is_ours(lua_State *L, lua_Debug *event) {
  lua_getinfo(L, "S", event);
  return *event->what == 'C' || bind_is_our_chunk(event->source);
}

static void describe_stop(lua_State *L, bind_context *context) {
  if (context->stop.code != TANTO_OK) return;
  host_report_stop(context->caller, "the script");
  keep_stop(L, context, host_error());
}

bool bind_has_grace(const bind_context *context) { return context->stop_events < GRACE_EVENTS; }

bool bind_is_stopped(lua_State *L, bind_context *context, lua_Debug *event) {
  if (!host_must_stop(context->caller)) return false;
  bind_hurry_hook(L);
  bool is_tidying = context->stop.code != TANTO_OK && bind_has_grace(context) && is_ours(L, event);
  if (bind_has_grace(context)) context->stop_events += is_tidying ? 1 : EVENTS_OF_A_RAISE;
  describe_stop(L, context);
  return !is_tidying;
}

void bind_raise_bare(lua_State *L) {
  lua_pushliteral(L, "not enough memory");
  lua_error(L);
  __builtin_unreachable();
}

void bind_raise_stop(lua_State *L) {
  const bind_context *context = bind_context_of(L);
  if (!bind_has_grace(context)) bind_raise_bare(L);
  bind_push_error(L, &context->stop);
  bind_throw(L);
}

static int do_nothing(lua_State *L) {
  (void)L;
  return 0;
}

/* Stock Lua answers Ctrl-C with a hook, which runs at the next call. */
void bind_poll(lua_State *L) {
  host_caller *caller = bind_caller_of(L);
  if (atomic_exchange(&caller->ctrl_c, false)) bind_raise(L, TANTO_CANCELLED, "interrupted");
  if (host_must_stop(caller)) {
    host_report_stop(caller, "the script");
    bind_raise_last(L);
  }
  if (!(lua_gethookmask(L) & LUA_MASKCALL)) return;
  lua_pushcfunction(L, do_nothing);
  lua_call(L, 0, 0);
}
