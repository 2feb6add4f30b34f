/* The C side of tanto.inspect. */
#include "bindings/lua/context.h"
#include "bindings/lua/report.h"
#include "src/launch/kept_postmortems.h"

int bind_push_notes(lua_State *L, const host_postmortem *remains) {
  lua_pushlstring(L, remains->notes, remains->bytes);
  bind_urge_collector(L, remains->copied_bytes);
  return 2;
}

/* Remains(): the post-mortem of the last launch and its notes; or nil, and why there is none. */
static int create_remains(lua_State *L) {
  host_postmortem **remains = bind_new(L, &bind_remains);
  const char *absent;
  BIND_ALLOCATE(L, host_inspect(bind_context_of(L)->last_launched, remains, &absent));
  if (absent) {
    lua_pushnil(L);
    lua_pushstring(L, absent);
    return 2;
  }
  return bind_push_notes(L, *remains);
}

static const host_postmortem *remains_and_core(lua_State *L, uint32_t *core) {
  const host_postmortem *remains = bind_get(L, 1, &bind_remains);
  if (!remains->memory) bind_raise(L, TANTO_BAD_ARGUMENT, "this copy of the chip has no memory");
  *core = (uint32_t)bind_integer(L, 2, "the core", remains->first_core,
                                 remains->first_core + remains->core_count - 1);
  return remains;
}

static int remains_l1(lua_State *L) {
  uint32_t core;
  const host_postmortem *remains = remains_and_core(L, &core);
  lua_Integer size = remains->arch->l1_bytes, address = bind_integer(L, 3, "the address", 0, size);
  size_t bytes = (size_t)bind_integer(L, 4, "the number of bytes", 0, size - address);
  lua_pushlstring(L, (const char *)host_postmortem_l1(remains, core) + address, bytes);
  return 1;
}

static int remains_slot(lua_State *L) {
  uint32_t core;
  const host_postmortem *remains = remains_and_core(L, &core);
  uint32_t slot = (uint32_t)bind_integer(L, 3, "the slot", 0, remains->dst_slots[core] - 1);
  lua_pushlstring(L, (const char *)host_postmortem_slot(remains, core, slot),
                  SIM_TILE_SIZE * sizeof(float));
  lua_pushstring(L, sim_format_names[remains->dst_formats[core][slot]]);
  return 2;
}

static const luaL_Reg methods[] = {BIND_METHOD(remains, l1), BIND_METHOD(remains, slot), {NULL}};
const bind_class bind_remains = {"tanto.Remains", create_remains, methods};
