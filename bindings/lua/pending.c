/* A state's non-blocking requests. Each keeps its Lua memory alive until it is done, and a failure
   is kept until somebody has been told of it. */
#include <stdlib.h>

#include "bindings/lua/context.h"

static const double TICK_SECONDS = 0.05;

static bool is_over(const tanto_request *request) {
  return tanto_request_is_done(request) && !host_queue_holds_failure(request);
}

void bind_prune_pending(lua_State *L) {
  bind_context *context = bind_context_of(L);
  size_t kept = 0;
  for (size_t i = 0; i < context->pending_count; i++) {
    struct bind_pending pending = context->pending[i];
    if (!is_over(pending.request)) {
      context->pending[kept++] = pending;
      continue;
    }
    luaL_unref(L, LUA_REGISTRYINDEX, pending.anchor);
    tanto_request_release(pending.request);
  }
  context->pending_count = kept;
}

void bind_tidy_pending(lua_State *L) {
  enum { FEW = 16 };
  const bind_context *context = bind_context_of(L);
  size_t count = context->pending_count;
  if (count <= FEW || is_over(context->pending[count / 2].request)) bind_prune_pending(L);
}

int bind_prepare_pending(lua_State *L, int index) {
  bind_context *context = bind_context_of(L);
  bind_caller_of(L);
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
        (struct bind_pending){tanto_request_retain(request), anchor, context->requests_made++};
  else luaL_unref(L, LUA_REGISTRYINDEX, anchor);
}

uint64_t bind_mark_pending(lua_State *L) {
  const bind_context *context = bind_context_of(L);
  return context ? context->requests_made : 0;
}

static bool is_chosen(const struct bind_pending *pending, uint64_t mark, const void *data) {
  return pending->number >= mark && (!data || pending->request->callbacks.data == data);
}

static void abandon(lua_State *L, uint64_t mark, const void *data) {
  const bind_context *context = bind_context_of(L);
  for (size_t i = context ? context->pending_count : 0; i-- > 0;)
    if (is_chosen(&context->pending[i], mark, data))
      tanto_request_cancel(context->pending[i].request);
  for (size_t i = 0; context && i < context->pending_count; i++) {
    tanto_request *request = context->pending[i].request;
    if (!is_chosen(&context->pending[i], mark, data)) continue;
    while (!tanto_request_wait_for(request, TICK_SECONDS)) {}
    if (host_queue_holds_failure(request)) tanto_request_wait(request);
  }
}

void bind_abandon_pending(lua_State *L, uint64_t mark) { abandon(L, mark, NULL); }
void bind_abandon_pending_for(lua_State *L, const void *data) { abandon(L, 0, data); }

void bind_drain(lua_State *L, double seconds, void (*complain)(lua_State *L, const char *message)) {
  bind_context *context = bind_context_of(L);
  double deadline = sim_now() + seconds;
  for (size_t i = 0; i < context->pending_count; i++) {
    tanto_request *request = context->pending[i].request;
    while (!tanto_request_wait_for(request, TICK_SECONDS))
      if (sim_now() > deadline || atomic_load(&context->caller->ctrl_c))
        host_queue_cancel_for(request->queue, context->caller);
    if (host_queue_holds_failure(request) && tanto_request_wait(request) != TANTO_OK)
      complain(L, tanto_last_error()->message);
  }
  bind_prune_pending(L);
}
