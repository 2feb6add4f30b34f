/* The C side of tanto.inspect. */
#include "postmortem.h"

#include "context.h"
#include "fields.h"
#include "report.h"

#define REMAINS "tanto.Remains"

/* Returns the remains and their notes; or nil, and why there are none. */
static int copy_remains(lua_State *L) {
  tanto_device *device = bind_get(L, 1, &bind_device);
  host_remains *remains = bind_scratch(L, 1, sizeof *remains);
  luaL_setmetatable(L, REMAINS);
  const char *absent;
  tanto_status status = BIND_AS_CALLER(L, host_remains_copy(remains, device, &absent));
  if (status != TANTO_OK) host_remains_destroy(remains);
  bind_check(L, status);
  if (absent) {
    lua_pushnil(L);
    lua_pushstring(L, absent);
    return 2;
  }
  lua_pushlstring(L, remains->postmortem.notes, remains->postmortem.bytes);
  bind_urge_collector(L, remains->copied_bytes);
  return 2;
}

static const host_remains *remains_and_core(lua_State *L, uint32_t *core) {
  const host_remains *remains = luaL_checkudata(L, 1, REMAINS);
  if (!remains->arch) bind_raise(L, TANTO_CLOSED, "the copy of the chip was collected");
  *core = (uint32_t)bind_integer(L, 2, "the core", 0, sim_core_count(remains->arch) - 1);
  return remains;
}

static int remains_l1(lua_State *L) {
  uint32_t core;
  const host_remains *remains = remains_and_core(L, &core);
  lua_Integer size = remains->arch->l1_bytes, address = bind_integer(L, 3, "the address", 0, size);
  size_t bytes = (size_t)bind_integer(L, 4, "the number of bytes", 0, size - address);
  lua_pushlstring(L, (const char *)host_remains_l1(remains, core) + address, bytes);
  return 1;
}

static int remains_slot(lua_State *L) {
  uint32_t core;
  const host_remains *remains = remains_and_core(L, &core);
  uint32_t slot =
      (uint32_t)bind_integer(L, 3, "the slot", 0, remains->postmortem.dst_slots[core] - 1);
  lua_pushlstring(L, (const char *)host_remains_slot(remains, core, slot),
                  SIM_TILE_SIZE * sizeof(float));
  lua_pushstring(L, sim_format_names[remains->dst_formats[core][slot]]);
  return 2;
}

static int remains_collect(lua_State *L) {
  host_remains_destroy(luaL_checkudata(L, 1, REMAINS));
  return 0;
}

void bind_open_postmortem(lua_State *L) {
  static const luaL_Reg methods[] = {{"l1", remains_l1}, {"slot", remains_slot}, {NULL}};
  bind_define_userdata(L, REMAINS, methods, remains_collect);
  lua_pushcfunction(L, copy_remains);
  lua_setfield(L, -2, "copy_remains");
}
