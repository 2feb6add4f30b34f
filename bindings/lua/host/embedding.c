/* A host's handles in a state, and what it sets for the state. */
#include "bindings/lua/host/call.h"
#include "bindings/lua/host/sandbox.h"
#include "src/launch/frugal.h"
#include "tanto_lua.h"

static void *check(lua_State *L, int index, const bind_class *class) {
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  index = lua_absindex(L, index);
  return class == &bind_global ? bind_get_rows(L, index) : bind_get(L, index, class);
}

typedef struct inquiry {
  const bind_class *class;
  void *object;
} inquiry;

static int inquire(lua_State *L) {
  inquiry *asked = lua_touserdata(L, 1);
  lua_remove(L, 1);
  asked->object = check(L, 1, asked->class);
  return 0;
}

static void *test(lua_State *L, int index, const bind_class *class) {
  inquiry asked = {class};
  return bind_call(L, inquire, &asked, index, 0) == TANTO_OK ? asked.object : NULL;
}

#define CLASS(name)                                                \
  void tanto_lua_push_##name(lua_State *L, tanto_##name *handle) { \
    bind_open_module(L);                                           \
    bind_push(L, &bind_##name, handle);                            \
  }                                                                \
  tanto_##name *tanto_lua_check_##name(lua_State *L, int index) {  \
    return check(L, index, &bind_##name);                          \
  }                                                                \
  tanto_##name *tanto_lua_to_##name(lua_State *L, int index) {     \
    return test(L, index, &bind_##name);                           \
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

tanto_status tanto_lua_set_limits(lua_State *L, const tanto_limits *limits) {
  if (limits) HOST_KNOWN(limits, "tanto_limits");
  if (limits && !(limits->launch_seconds >= 0))
    return host_fail(TANTO_BAD_ARGUMENT, "launch_seconds is %g, but must be 0 or more",
                     limits->launch_seconds);
  bind_context *context;
  HOST_TRY(bind_get_context(L, &context));
  tanto_limits safe = sandbox_limits(limits);
  host_caller_set_limits(context->caller, context->sandbox ? &safe : limits);
  tanto_device *device = context->only_device;
  if (context->sandbox && device && atomic_load(&host_opened(device)->is_frugal))
    host_be_frugal(device, safe.memory_bytes);
  return TANTO_OK;
}

tanto_status tanto_lua_set_callbacks(lua_State *L, const tanto_callbacks *callbacks) {
  bind_context *context;
  HOST_TRY(bind_get_context(L, &context));
  if (callbacks) HOST_KNOWN(callbacks, "tanto_callbacks");
  context->caller->has_callbacks = callbacks != NULL;
  if (callbacks) context->caller->callbacks = *callbacks;
  return TANTO_OK;
}

tanto_status tanto_lua_set_device(lua_State *L, tanto_device *device) {
  bind_context *context;
  HOST_TRY(bind_get_context(L, &context));
  if (device) HOST_TRY(host_check_open(device));
  if (device) bind_keep_device(&context->only_device, device);
  else HOST_TRY(bind_open_private_device(context));
  bind_keep_device(&context->last_launched, NULL);
  return TANTO_OK;
}
