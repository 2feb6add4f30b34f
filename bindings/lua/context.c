#include "bindings/lua/context.h"

#include <stdlib.h>
#include <string.h>

#include "bindings/lua/debugger.h"
#include "bindings/lua/script_error.h"
#include "src/launch/frugal.h"

static const char context_key;
static const double TICK_SECONDS = 0.05;

bind_context *bind_context_of(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &context_key);
  bind_context *context = lua_touserdata(L, -1);
  lua_pop(L, 1);
  return context;
}

/* Finalizers that are older than the context run after it has gone. */
host_caller *bind_caller_of(lua_State *L) {
  host_caller *caller = bind_context_of(L)->caller;
  if (!caller) bind_raise(L, TANTO_CLOSED, "the Lua state is closing");
  return caller;
}

void bind_enter(lua_State *L) {
  host_current_caller = bind_caller_of(L);
  host_current_caller->over_memory_limit = false;
}

/* A cancelled call has answered the Ctrl-C, and its report says more than "interrupted" would. */
tanto_status bind_leave(tanto_status status) {
  if (host_current_caller && status == TANTO_CANCELLED)
    atomic_store(&host_current_caller->ctrl_c, false);
  host_current_caller = NULL;
  return status;
}

tanto_callbacks bind_callbacks(lua_State *L) {
  bind_enter(L);
  tanto_callbacks callbacks = host_callbacks();
  bind_leave(TANTO_OK);
  return callbacks;
}

void bind_keep_device(tanto_device **kept, tanto_device *device) {
  tanto_device *before = *kept;
  *kept = tanto_device_retain(device);
  tanto_device_release(before);
}

tanto_status bind_open_private_device(bind_context *context) {
  tanto_device *device;
  HOST_TRY(tanto_device_create(tanto_platform_get_default(), TANTO_PRIVATE_DEVICE, &device));
  if (context->sandbox) host_be_frugal(device, context->caller->limits.memory_bytes);
  bind_keep_device(&context->only_device, device);
  tanto_device_release(device);
  return TANTO_OK;
}

static bool is_over(const tanto_request *request) {
  return tanto_request_is_done(request) && !host_queue_holds_failure(request);
}

static void prune_pending(lua_State *L) {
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

/* Charges are the weak keys of a table. A finalizer could be called early or undone, but a key
   goes only once nothing can reach it again. */
static void push_charges(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &context_key);
  lua_getiuservalue(L, -1, 1);
  lua_remove(L, -2);
}

void bind_collect(lua_State *L) {
  bind_context *context = bind_context_of(L);
  if (!context->caller || !lua_checkstack(L, LUA_MINSTACK)) return;
  prune_pending(L);
  lua_gc(L, LUA_GCCOLLECT);
  uint64_t live = 0;
  push_charges(L);
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) live += (uint64_t)lua_tointeger(L, -1);
  lua_pop(L, 1);
  host_refund_down_to(&context->charge, live);
  context->charged_when_collected = atomic_load(&context->caller->charged);
}

bool bind_collect_after(lua_State *L, tanto_status status) {
  bool over_limit = status == TANTO_DENIED && bind_caller_of(L)->over_memory_limit;
  if (!over_limit && status != TANTO_L1_OVERFLOW && status != TANTO_DRAM_OVERFLOW &&
      status != TANTO_OUT_OF_MEMORY)
    return false;
  if (over_limit) bind_collect(L); /* twice, for what the first round's finalizers let go */
  bind_collect(L);
  return true;
}

/* A collection for each buffer would make a loop slow, and many buffers quadratic. So there is none
   for a buffer near the top that goes no deeper than the last collection showed to be needed, and
   among many buffers there is one for each step down. */
bool bind_collect_above(lua_State *L, const void *object, const sim_buffer *buffer) {
  enum { MANY_BUFFERS = 64, STEP_BYTES = 64 << 10 };
  if (buffer->placement == SIM_IN_DRAM) return false;
  bind_context *context = bind_context_of(L);
  sim_memory *memory = host_memory(object);
  uint32_t depth = memory->arch->l1_bytes - buffer->address;
  uint32_t needed = context->l1_depth_when_collected;
  size_t buffers = sim_memory_l1_buffers(memory);
  bool is_excused =
      buffers > MANY_BUFFERS ? depth < needed + STEP_BYTES : depth <= sim_min(needed, STEP_BYTES);
  if (buffers == 1) context->l1_depth_when_collected = depth;
  if (buffers == 1 || is_excused) return false;
  bind_collect(L);
  bool has_freed = sim_memory_l1_buffers(memory) < buffers;
  context->l1_depth_when_collected = has_freed && buffers <= MANY_BUFFERS ? 0 : depth;
  return has_freed;
}

void bind_urge_collector(lua_State *L, uint64_t bytes) {
  if (bytes >= 1024 && lua_gc(L, LUA_GCISRUNNING) == 1)
    lua_gc(L, LUA_GCSTEP, (int)sim_min(bytes >> 10, 1 << 20));
}

bool bind_lacks_headroom(const bind_context *context, uint64_t more) {
  const host_caller *caller = context->caller;
  uint64_t limit = caller ? atomic_load(&caller->memory_limit) : 0;
  return limit > 0 &&
         atomic_load(&caller->charged) + more > context->charged_when_collected / 2 + limit / 2;
}

void bind_make_headroom(lua_State *L) {
  if (bind_lacks_headroom(bind_context_of(L), 0)) bind_collect(L);
}

void bind_push_charge(lua_State *L, uint64_t bytes) {
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  bind_context *context = bind_context_of(L);
  if (bind_caller_of(L)->limits.memory_bytes == 0) {
    lua_pushnil(L);
    return;
  }
  lua_newuserdatauv(L, 0, 0);
  BIND_ALLOCATE(L, host_charge_memory(bytes, &context->charge));
  if (context->sandbox) {
    host_refund(&context->charge); /* there is room, and its heap counts the bytes themselves */
    return;
  }
  push_charges(L);
  lua_pushvalue(L, -2);
  lua_pushinteger(L, (lua_Integer)bytes);
  lua_rawset(L, -3);
  lua_pop(L, 1);
}

void bind_tidy_pending(lua_State *L) {
  enum { FEW = 16 };
  const bind_context *context = bind_context_of(L);
  size_t count = context->pending_count;
  if (count <= FEW || is_over(context->pending[count / 2].request)) prune_pending(L);
}

int bind_prepare_pending(lua_State *L, int index) {
  bind_context *context = bind_context_of(L);
  bind_caller_of(L);
  if (context->pending_count == context->pending_capacity) {
    prune_pending(L);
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
  prune_pending(L);
}

/* Lua's own warnings are off unless the host turns them on. */
static void warn(lua_State *L, const char *message) {
  tanto_callbacks callbacks = bind_callbacks(L);
  host_warn_of_lost_failure(&callbacks, host_error());
  lua_warning(L, HOST_LOST_FAILURE, 1);
  lua_warning(L, message, 0);
}

/* Lua frees no memory until every finalizer has run, so the requests' arrays are still there. */
static int close_context(lua_State *L) {
  bind_context *context = lua_touserdata(L, 1);
  if (!context->caller) return 0;
  bind_drain(L, HOST_CLOSING_SECONDS, warn);
  free(context->pending);
  context->pending = NULL;
  context->pending_count = context->pending_capacity = 0;
  host_refund(&context->charge);
  bind_keep_device(&context->only_device, NULL);
  bind_keep_device(&context->last_launched, NULL);
  bind_detach_debugger(context->caller);
  host_caller_close(context->caller);
  context->caller = NULL;
  return 0;
}

void bind_open_context(lua_State *L) {
  if (bind_context_of(L)) return;
  bind_context *context = memset(lua_newuserdatauv(L, sizeof *context, 1), 0, sizeof *context);
  bind_push_weak_table(L);
  lua_setiuservalue(L, -2, 1);
  lua_createtable(L, 0, 1);
  lua_pushcfunction(L, close_context);
  lua_setfield(L, -2, "__gc");
  lua_setmetatable(L, -2);
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &context_key);
  lua_pop(L, 1);
  context->caller = host_caller_open(lua_topointer(L, LUA_REGISTRYINDEX));
  if (context->caller) return;
  lua_pushnil(L);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &context_key);
  luaL_error(L, "not enough memory");
}

/* Our own modules are compiled in, so their chunk names do not start with '@'. */
const char *bind_push_script_folder(lua_State *L) {
  lua_Debug frame;
  for (int level = 1; level < BIND_SEARCHED_FRAMES && lua_getstack(L, level, &frame); level++) {
    lua_getinfo(L, "S", &frame);
    if (frame.source[0] != '@') continue;
    const char *path = frame.source + 1, *slash = strrchr(path, '/');
    if (!slash) break;
    return lua_pushlstring(L, path, (size_t)(slash - path));
  }
  lua_pushnil(L);
  return NULL;
}
