/* Any Lua call can run a finalizer or a metamethod, which may release a handle whose object a
   binding is using. So each binding runs under a guard, which keeps every object that the binding
   takes from a handle alive until it ends, however it ends. */
#include <stdlib.h>
#include <string.h>

#include "bindings/lua/binding.h"
#include "src/base/stack.h"

typedef struct guard {
  void **pinned, *few[8];
  size_t count, capacity;
} guard;

/* A binding cannot yield, so a thread's guards nest. */
static _Thread_local guard *innermost;

void bind_pin(lua_State *L, void *object) {
  guard *g = innermost;
  if (!g) return; /* a host's own function, which is told to retain what it checks */
  if (g->count == g->capacity) {
    void **pinned = malloc(2 * g->capacity * sizeof *pinned);
    if (!pinned) bind_raise(L, TANTO_OUT_OF_MEMORY, "no host memory for a call's arguments");
    memcpy(pinned, g->pinned, g->count * sizeof *pinned);
    if (g->pinned != g->few) free(g->pinned);
    g->pinned = pinned;
    g->capacity *= 2;
  }
  g->pinned[g->count++] = host_retain(object);
}

/* One of our own errors would take more stack to raise. */
void bind_check_stack(lua_State *L, size_t kib) {
  if (host_has_stack(kib)) return;
  lua_pushliteral(L, "stack overflow: tanto needs a thread with a larger stack, such as 256 KiB");
  lua_error(L);
}

static int call_guarded(lua_State *L) {
  bind_check_stack(L, HOST_STACK_TO_CALL);
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_insert(L, 1);
  guard own = {own.few, .capacity = SIM_COUNT(own.few)}, *outer = innermost;
  innermost = &own;
  int outcome = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
  innermost = outer;
  while (own.count > 0) host_release(own.pinned[--own.count]);
  if (own.pinned != own.few) free(own.pinned);
  if (outcome != LUA_OK) bind_throw(L);
  return lua_gettop(L);
}

void bind_guard(lua_State *L) { lua_pushcclosure(L, call_guarded, 1); }

void bind_set_functions(lua_State *L, const luaL_Reg *functions) {
  for (; functions->name; functions++) {
    lua_pushcfunction(L, functions->func);
    bind_guard(L);
    lua_setfield(L, -2, functions->name);
  }
}
