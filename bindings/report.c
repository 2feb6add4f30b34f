/* A report starts with its totals alone. tanto.report asks for the rest when it is first read. */
#include "report.h"

#include "facts.h"
#include "fields.h"

#define FACTS "tanto.Facts"

static void set_traffic(lua_State *L, const uint64_t bytes[2]) {
  bind_set_integer(L, "read_bytes", bytes[SIM_READ]);
  bind_set_integer(L, "written_bytes", bytes[SIM_WRITE]);
}

static void push_region(lua_State *L, const host_region *region) {
  lua_createtable(L, 0, 7);
  bind_set_text(L, "kind", region->kind);
  bind_set_text(L, "name", region->name);
  bind_set_text(L, "format", sim_format_names[region->format]);
  bind_set_integer(L, "address", region->address);
  bind_set_integer(L, "bytes", region->bytes);
  if (*region->kind != 'p') return;
  bind_set_integer(L, "index", region->index);
  lua_pushboolean(L, region->borrowed);
  lua_setfield(L, -2, "borrowed");
}

static void push_core(lua_State *L, const host_facts *facts, const host_core_facts *core) {
  static const char *const unit_names[SIM_UNITS] = {"unpack", "fpu", "sfpu", "pack"};
  lua_createtable(L, 0, 8);
  bind_set_xy(L, sim_logical_xy(facts->arch, core->index));
  bind_set_integer(L, "instructions", core->instructions);
  bind_set_integer(L, "l1_bytes", core->l1_bytes);
  lua_newtable(L);
  for (size_t i = 0; i < facts->region_count; i++) {
    if (!sim_cores_has(&facts->regions[i].cores, core->index)) continue;
    push_region(L, &facts->regions[i]);
    bind_append(L);
  }
  lua_setfield(L, -2, "buffers");
  lua_newtable(L);
  for (uint32_t noc = 0; noc < SIM_NOCS; noc++) {
    lua_createtable(L, 0, 3);
    bind_set_integer(L, "noc", noc);
    set_traffic(L, core->noc_bytes[noc]);
    bind_append(L);
  }
  lua_setfield(L, -2, "nocs");
  lua_createtable(L, 0, SIM_UNITS);
  for (int unit = 0; unit < SIM_UNITS; unit++)
    bind_set_integer(L, unit_names[unit], core->tiles[unit]);
  lua_setfield(L, -2, "tiles");
}

static const host_facts *facts_at(lua_State *L, int index) {
  const host_facts *facts = *(host_facts **)luaL_checkudata(L, index, FACTS);
  if (!facts) bind_raise(L, TANTO_CLOSED, "the report was collected");
  return facts;
}

static int facts_details(lua_State *L) {
  const host_facts *facts = facts_at(L, 1);
  const sim_arch *arch = facts->arch;
  lua_newtable(L);
  bind_set_text(L, "arch", arch->name);
  bind_set_integer(L, "l1_capacity", arch->l1_bytes - arch->l1_base);
  bind_set_integer(L, "transfers", facts->transfers);
  lua_newtable(L);
  for (uint32_t i = 0; i < facts->core_count; i++) {
    push_core(L, facts, &facts->cores[i]);
    bind_append(L);
  }
  lua_setfield(L, -2, "per_core");
  lua_newtable(L);
  for (uint32_t bank = 0; bank < arch->dram_banks; bank++) {
    lua_createtable(L, 0, 4);
    bind_set_integer(L, "bank", bank);
    set_traffic(L, facts->bank_bytes[bank]);
    bind_append(L);
  }
  lua_setfield(L, -2, "banks");
  return 1;
}

static int facts_collect(lua_State *L) {
  host_facts **facts = luaL_checkudata(L, 1, FACTS);
  host_facts_release(*facts);
  *facts = NULL;
  return 0;
}

void bind_push_report(lua_State *L, const tanto_request *request) {
  const tanto_report *report = &request->report;
  bind_push_function(L, "tanto.report", "new");
  lua_createtable(L, 0, 8);
  bind_set_integer(L, "cores", report->cores);
  bind_set_integer(L, "instructions", report->instructions);
  bind_set_number(L, "seconds", report->seconds);
  bind_set_integer(L, "l1_bytes", report->l1_bytes);
  bind_set_integer(L, "noc_bytes", report->noc_bytes);
  bind_set_integer(L, "dram_read_bytes", report->dram_read_bytes);
  bind_set_integer(L, "dram_written_bytes", report->dram_written_bytes);
  host_facts **facts = lua_newuserdatauv(L, sizeof(void *), 0);
  *facts = host_facts_retain(request->facts);
  luaL_setmetatable(L, FACTS);
  lua_call(L, 2, 1);
}

void bind_open_reports(lua_State *L) {
  static const luaL_Reg methods[] = {{"details", facts_details}, {NULL}};
  luaL_newmetatable(L, FACTS);
  lua_pushcfunction(L, facts_collect);
  lua_setfield(L, -2, "__gc");
  luaL_newlib(L, methods);
  lua_setfield(L, -2, "__index");
  lua_pop(L, 1);
}
