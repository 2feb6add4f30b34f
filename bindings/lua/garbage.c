/* Lua's collector cannot see device memory or the host's limit. These functions run it when those
   are short, and count memory that Lua owns against the limit. */
#include "bindings/lua/context.h"

void bind_collect(lua_State *L) {
  bind_context *context = bind_context_of(L);
  if (!context->caller || !lua_checkstack(L, LUA_MINSTACK)) return;
  bind_prune_pending(L);
  lua_gc(L, LUA_GCCOLLECT);
  uint64_t live = 0;
  bind_push_charges(L);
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

/* A collection for each new buffer would make a loop slow, and many buffers quadratic. So a buffer
   near the top of L1 causes none, unless it lies deeper than the last collection showed to be
   needed. Among many buffers, there is one collection for each STEP_BYTES of depth. */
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
  bind_push_charges(L);
  lua_pushvalue(L, -2);
  lua_pushinteger(L, (lua_Integer)bytes);
  lua_rawset(L, -3);
  lua_pop(L, 1);
}
