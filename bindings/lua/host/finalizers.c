/* Lua runs a finalizer with hooks off, so a sandbox never lets Lua see a script's __gc. The object
   instead gets a sentinel that dies with it, and the sentinel's finalizer runs the script's
   finalizer in another coroutine. */
#include "bindings/lua/host/sandbox.h"

#define SENTINEL_CLASS "tanto.Sentinel"

static const char sentinels_key; /* of a table by object, with weak keys */

/* The object is at 1, and its sentinel or nil on top. */
static void set_sentinel(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &sentinels_key);
  lua_pushvalue(L, 1);
  lua_rotate(L, -3, -1);
  lua_rawset(L, -3);
  lua_pop(L, 1);
}

/* As in Lua, an error in a finalizer goes unheard. */
static void run(lua_State *L, lua_State *thread, bind_sandbox *sandbox) {
  lua_sethook(thread, sandbox->context->hook, sandbox->context->hook_mask, 1);
  lua_pcall(thread, 1, 0, 0);
  sandbox->running = L;
}

/* Finalizers that run between calls, as they do in lua_close, share the seconds of one call. */
static void run_between_calls(lua_State *L, lua_State *thread, bind_sandbox *sandbox) {
  double start = sim_now();
  sandbox->entry = L;
  bind_begin_call(sandbox->context, sandbox->spare_seconds);
  run(L, thread, sandbox);
  bool was_stopped = bind_end_call(sandbox->context);
  sandbox->spare_seconds = was_stopped ? 0 : sandbox->spare_seconds - (sim_now() - start);
}

static int finalize(lua_State *L) {
  bind_sandbox *sandbox = bind_context_of(L)->sandbox;
  sandbox->finalizers--;
  lua_getiuservalue(L, 1, 1);
  lua_replace(L, 1);
  lua_pushnil(L);
  set_sentinel(L);
  bool is_between_calls = sandbox_is_outermost(L, sandbox, 0);
  if (is_between_calls ? sandbox->spare_seconds <= 0 : host_must_stop(sandbox->caller)) return 0;
  lua_State *thread = lua_newthread(L);
  if (luaL_getmetafield(L, 1, "__gc") == LUA_TNIL) return 0;
  lua_pushvalue(L, 1);
  lua_xmove(L, thread, 2);
  (is_between_calls ? run_between_calls : run)(L, thread, sandbox);
  return 0;
}

static void add_sentinel(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &sentinels_key);
  lua_pushvalue(L, 1);
  if (lua_rawget(L, -2) != LUA_TNIL) return;
  lua_newuserdatauv(L, 0, 1);
  lua_pushvalue(L, 1);
  lua_setiuservalue(L, -2, 1);
  lua_pushvalue(L, -1);
  set_sentinel(L);
  luaL_setmetatable(L, SENTINEL_CLASS);
  bind_sandbox *sandbox = bind_context_of(L)->sandbox;
  sandbox->finalizers++;
  sandbox->has_new_finalizer = true;
}

static int set_metatable(lua_State *L) {
  enum { OBJECT = 1, METATABLE, KEY, FINALIZER };
  lua_CFunction original = lua_tocfunction(L, lua_upvalueindex(1));
  if (!lua_istable(L, OBJECT) || !lua_istable(L, METATABLE)) return original(L);
  lua_settop(L, METATABLE);
  lua_pushliteral(L, "__gc");
  lua_pushvalue(L, KEY);
  if (lua_rawget(L, METATABLE) == LUA_TNIL ||
      luaL_getmetafield(L, OBJECT, "__metatable") != LUA_TNIL)
    return original(L);
  add_sentinel(L);
  lua_settop(L, KEY);
  lua_pushvalue(L, KEY);
  /* Adding the sentinel may have run a finalizer that has changed it. */
  bool has_finalizer = lua_rawget(L, METATABLE) != LUA_TNIL;
  lua_pushvalue(L, KEY);
  lua_pushnil(L);
  lua_rawset(L, METATABLE);
  lua_pushvalue(L, METATABLE);
  lua_setmetatable(L, OBJECT);
  if (has_finalizer) lua_rawset(L, METATABLE);
  lua_settop(L, OBJECT);
  return 1;
}

void sandbox_watch_finalizers(lua_State *L) {
  luaL_newmetatable(L, SENTINEL_CLASS);
  lua_pushcfunction(L, finalize);
  lua_setfield(L, -2, "__gc");
  lua_pop(L, 1);
  bind_push_weak_table(L);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &sentinels_key);
  lua_pushglobaltable(L);
  sandbox_wrap(L, "setmetatable", set_metatable);
  lua_pop(L, 1);
}
