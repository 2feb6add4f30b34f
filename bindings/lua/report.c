/* A report starts with its totals alone. tanto.report asks for the rest when it is first read. */
#include "bindings/lua/report.h"

#include <string.h>

#include "bindings/lua/context.h"
#include "bindings/lua/fields.h"

#define MODEL "cycles, times and utilisations are modelled for Wormhole, not measured"

static void set_traffic(lua_State *L, const uint64_t bytes[2]) {
  host_set_integer(L, "read_bytes", bytes[SIM_READ]);
  host_set_integer(L, "written_bytes", bytes[SIM_WRITE]);
}

static void push_region(lua_State *L, const host_region *region) {
  lua_createtable(L, 0, 7);
  bind_set_text(L, "kind", region->kind);
  bind_set_text(L, "name", region->name);
  bind_set_text(L, "format", sim_format_names[region->format]);
  host_set_integer(L, "address", region->address);
  host_set_integer(L, "bytes", region->bytes);
  if (strcmp(region->kind, "pipe") != 0) return;
  host_set_integer(L, "index", region->index);
  host_set_boolean(L, "borrowed", region->borrowed);
}

static void push_core(lua_State *L, const host_counts *counts, const host_core_counts *core) {
  static const char *const unit_names[SIM_UNITS] = {"unpack", "fpu", "sfpu", "pack"};
  lua_createtable(L, 0, 8);
  bind_set_xy(L, sim_logical_xy(counts->arch, core->index));
  host_set_integer(L, "instructions", core->instructions);
  host_set_integer(L, "l1_bytes", core->l1_bytes);
  lua_newtable(L);
  for (size_t i = 0; i < counts->region_count; i++) {
    if (!sim_cores_has(&counts->regions[i].cores, core->index)) continue;
    push_region(L, &counts->regions[i]);
    host_append(L);
  }
  lua_setfield(L, -2, "buffers");
  lua_newtable(L);
  for (uint32_t noc = 0; noc < SIM_NOCS; noc++) {
    lua_createtable(L, 0, 3);
    host_set_integer(L, "noc", noc);
    set_traffic(L, core->noc_bytes[noc]);
    host_append(L);
  }
  lua_setfield(L, -2, "nocs");
  lua_createtable(L, 0, SIM_UNITS);
  for (int unit = 0; unit < SIM_UNITS; unit++)
    host_set_integer(L, unit_names[unit], core->tiles[unit]);
  lua_setfield(L, -2, "tiles");
}

static void set_sizes(lua_State *L, const host_counts *counts) {
  lua_newtable(L);
  for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++) {
    const tanto_kernel_sizes *sizes = &counts->sizes[kind];
    if (sizes->code_bytes == 0) continue;
    lua_createtable(L, 0, 5);
    host_set_integer(L, "code_bytes", sizes->code_bytes);
    host_set_integer(L, "data_bytes", sizes->data_bytes);
    host_set_integer(L, "stack_bytes", sizes->stack_bytes);
    host_set_integer(L, "code_capacity", counts->arch->code_bytes[kind]);
    host_set_integer(L, "ram_capacity", counts->arch->ram_bytes[kind]);
    lua_setfield(L, -2, sim_kind_names[kind]);
  }
  lua_setfield(L, -2, "sizes");
}

static int counts_details(lua_State *L) {
  const host_counts *counts = bind_get(L, 1, &bind_counts);
  const sim_arch *arch = counts->arch;
  lua_newtable(L);
  bind_set_text(L, "arch", arch->name);
  host_set_integer(L, "l1_capacity", arch->l1_bytes - arch->l1_base);
  host_set_integer(L, "transfers", counts->transfers);
  set_sizes(L, counts);
  lua_newtable(L);
  for (uint32_t i = 0; i < counts->core_count; i++) {
    push_core(L, counts, &counts->cores[i]);
    host_append(L);
  }
  lua_setfield(L, -2, "per_core");
  lua_newtable(L);
  for (uint32_t bank = 0; bank < arch->dram_banks; bank++) {
    lua_createtable(L, 0, 4);
    host_set_integer(L, "bank", bank);
    set_traffic(L, counts->bank_bytes[bank]);
    if (bind_has_cycles(counts))
      bind_set_number(L, "utilisation",
                      counts->timing->link_use[SIM_FIRST_BANK_LINK + bank] /
                          (double)sim_max(counts->timing->cycles, 1));
    host_append(L);
  }
  lua_setfield(L, -2, "banks");
  if (bind_has_cycles(counts)) bind_set_timing(L, counts);
  return 1;
}

static void append_xy(lua_State *L, sim_xy at) {
  lua_createtable(L, 0, 2);
  bind_set_xy(L, at);
  host_append(L);
}

/* What only the page needs. */
static int counts_scenery(lua_State *L) {
  const host_counts *counts = bind_get(L, 1, &bind_counts);
  const sim_arch *arch = counts->arch;
  lua_newtable(L);
  host_set_integer(L, "width", arch->noc_size.x);
  host_set_integer(L, "height", arch->noc_size.y);
  host_set_integer(L, "grid_width", arch->grid_width);
  host_set_integer(L, "l1_base", arch->l1_base);
  lua_newtable(L);
  for (uint32_t core = 0; core < sim_core_count(arch); core++)
    append_xy(L, sim_physical_xy(arch, core));
  lua_setfield(L, -2, "workers");
  lua_newtable(L);
  for (uint32_t bank = 0; bank < arch->dram_banks; bank++) append_xy(L, arch->bank_xy[bank]);
  lua_setfield(L, -2, "banks");
  bind_push_timeline(L, counts);
  lua_setfield(L, -2, "tracks");
  return 1;
}

static int push_text(lua_State *L) {
  lua_pushstring(L, lua_touserdata(L, 1));
  return 1;
}

/* source(kind, path): the text as it was compiled, or else as it is now, or nil. */
static int counts_source(lua_State *L) {
  const host_counts *counts = bind_get(L, 1, &bind_counts);
  tanto_kernel_kind kind = (tanto_kernel_kind)bind_enum(L, 2, "the kind", sim_kind_names);
  const char *path = bind_string(L, 3, "the path");
  for (size_t i = 0; i < counts->source_count; i++) {
    if (counts->sources[i].kind != kind || strcmp(counts->sources[i].source.path, path) != 0)
      continue;
    lua_pushstring(L, counts->sources[i].source.text);
    return 1;
  }
  host_source source;
  if (BIND_AS_CALLER(L, host_source_read(path, &source)) != TANTO_OK) return 0;
  lua_pushcfunction(L, push_text);
  lua_pushlightuserdata(L, source.text);
  int outcome = lua_pcall(L, 1, 1, 0);
  host_source_free(&source);
  return outcome == LUA_OK ? 1 : lua_error(L);
}

void bind_push_totals(lua_State *L, const tanto_report *report, host_counts *counts) {
  bind_push_function(L, "tanto.report", "new");
  lua_createtable(L, 0, 8);
  host_set_integer(L, "cores", report->cores);
  host_set_integer(L, "instructions", report->instructions);
  bind_set_number(L, "seconds", report->seconds);
  host_set_integer(L, "l1_bytes", report->l1_bytes);
  host_set_integer(L, "noc_bytes", report->noc_bytes);
  host_set_integer(L, "dram_read_bytes", report->dram_read_bytes);
  host_set_integer(L, "dram_written_bytes", report->dram_written_bytes);
  if (report->bottleneck) host_set_integer(L, "cycles", report->cycles);
  bind_set_text(L, "bottleneck", report->bottleneck);
  bind_set_text(L, "unmodelled", report->unmodelled);
  bind_set_text(L, "model", report->bottleneck ? MODEL : NULL);
  bind_push(L, &bind_counts, counts);
  lua_call(L, 2, 1);
}

void bind_push_report(lua_State *L, const tanto_request *request) {
  bind_push_totals(L, &request->report, request->counts);
  bind_push_warnings(L, &request->report);
  lua_setfield(L, -2, "warnings");
  bind_urge_collector(L, host_counts_bytes(request->counts));
}

static const luaL_Reg methods[] = {BIND_METHOD(counts, details),
                                   BIND_METHOD(counts, scenery),
                                   BIND_METHOD(counts, source),
                                   {NULL}};
const bind_class bind_counts = {"tanto.Counts", NULL, methods};
