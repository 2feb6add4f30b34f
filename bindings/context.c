#include "context.h"

#include <stdlib.h>
#include <string.h>

static const char context_key;
static const double CLOSING_SECONDS = 2, TICK_SECONDS = 0.05;

bind_context *bind_context_of(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &context_key);
  bind_context *context = lua_touserdata(L, -1);
  lua_pop(L, 1);
  return context;
}

void bind_enter(lua_State *L) { host_current_caller = &bind_context_of(L)->caller; }

tanto_status bind_leave(tanto_status status) {
  host_current_caller = NULL;
  return status;
}

static bool keep_waiting(host_caller *caller, tanto_queue *queue) {
  (void)queue;
  return !atomic_load(&((bind_context *)caller)->interrupted);
}

void bind_prune_pending(lua_State *L) {
  bind_context *context = bind_context_of(L);
  size_t kept = 0;
  for (size_t i = 0; i < context->pending_count; i++) {
    struct bind_pending pending = context->pending[i];
    if (!tanto_request_is_done(pending.request) || host_queue_holds_failure(pending.request)) {
      context->pending[kept++] = pending;
      continue;
    }
    luaL_unref(L, LUA_REGISTRYINDEX, pending.anchor);
    tanto_request_release(pending.request);
  }
  context->pending_count = kept;
}

int bind_prepare_pending(lua_State *L, int index) {
  bind_context *context = bind_context_of(L);
  if (context->closed)
    bind_raise(L, TANTO_CLOSED, "the Lua state is closing, so a request must be blocking");
  if (context->pending_count == context->pending_capacity) {
    bind_prune_pending(L);
    size_t capacity = 2 * context->pending_count + 4;
    struct bind_pending *pending = realloc(context->pending, capacity * sizeof *pending);
    if (!pending) bind_raise(L, TANTO_OUT_OF_MEMORY, "no host memory to track a request");
    context->pending = pending;
    context->pending_capacity = capacity;
  }
  lua_pushvalue(L, index);
  return luaL_ref(L, LUA_REGISTRYINDEX);
}

void bind_add_pending(lua_State *L, tanto_request *request, int anchor) {
  bind_context *context = bind_context_of(L);
  if (request)
    context->pending[context->pending_count++] =
        (struct bind_pending){tanto_request_retain(request), anchor};
  else luaL_unref(L, LUA_REGISTRYINDEX, anchor);
}

void bind_drain(lua_State *L, double seconds, void (*complain)(lua_State *L, const char *message)) {
  bind_context *context = bind_context_of(L);
  double deadline = sim_now() + seconds;
  for (size_t i = 0; i < context->pending_count; i++) {
    tanto_request *request = context->pending[i].request;
    while (!host_queue_watch(request, TICK_SECONDS))
      if (sim_now() > deadline || !keep_waiting(&context->caller, request->queue))
        host_queue_cancel_for(request->queue, &context->caller);
    if (host_queue_holds_failure(request) && tanto_request_wait(request) != TANTO_OK)
      complain(L, tanto_last_error()->message);
  }
  bind_prune_pending(L);
}

static void warn(lua_State *L, const char *message) {
  lua_warning(L, "a request failed, and nobody waited for it: ", 1);
  lua_warning(L, message, 0);
}

/* Lua frees no memory until every finalizer has run, so the requests' arrays are still there. */
static int close_context(lua_State *L) {
  bind_context *context = bind_context_of(L);
  context->closed = true;
  bind_drain(L, CLOSING_SECONDS, warn);
  free(context->pending);
  context->pending = NULL;
  context->pending_count = context->pending_capacity = 0;
  return 0;
}

void bind_open_context(lua_State *L) {
  if (bind_context_of(L)) return;
  bind_context *context = bind_scratch(L, 1, sizeof *context);
  context->caller.keep_waiting = keep_waiting;
  lua_createtable(L, 0, 1);
  lua_pushcfunction(L, close_context);
  lua_setfield(L, -2, "__gc");
  lua_setmetatable(L, -2);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &context_key);
}

/* Our own modules are compiled in, so their chunk names do not start with '@'. */
const char *bind_push_script_folder(lua_State *L) {
  lua_Debug frame;
  for (int level = 1; lua_getstack(L, level, &frame); level++) {
    lua_getinfo(L, "S", &frame);
    if (frame.source[0] != '@') continue;
    const char *path = frame.source + 1, *slash = strrchr(path, '/');
    if (!slash) break;
    return lua_pushlstring(L, path, (size_t)(slash - path));
  }
  lua_pushnil(L);
  return NULL;
}
