#include "bindings/lua/context.h"

#include <stdlib.h>
#include <string.h>

#include "bindings/lua/debugger.h"
#include "src/launch/frugal.h"

static const char context_key;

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

/* Charges are the weak keys of a table. A finalizer could be called early or undone, but a key
   goes only once nothing can reach it again. */
void bind_push_charges(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &context_key);
  lua_getiuservalue(L, -1, 1);
  lua_remove(L, -2);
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
