/* What Metal's headers do by themselves, for k.llk and k.compute. */
#include <string.h>

#include "bindings/lua/kernel/lua_kernel.h"
#include "sim/chip/l1.h"
#include "src/base/lua_fields.h"
#include "src/base/lua_tables.h"

static uint32_t check_word(lua_State *L, int index, const char *what) {
  lua_Integer value = lua_tointeger(L, index);
  if (!lua_isinteger(L, index) || value < 0 || value > UINT32_MAX)
    lk_fail(L, TANTO_BAD_ARGUMENT, "%s must be an integer from 0 to %u", what, UINT32_MAX);
  return (uint32_t)value;
}

/* Checks the address at 1 and the width at `width`, and returns the latter. */
static uint32_t check_access(lua_State *L, int width) {
  uint32_t address = check_word(L, 1, "the address");
  uint32_t bytes = lua_isnoneornil(L, width) ? 4 : check_word(L, width, "the width");
  if (bytes != 1 && bytes != 2 && bytes != 4)
    lk_fail(L, TANTO_BAD_ARGUMENT, "an access has 1, 2 or 4 bytes, not %u", bytes);
  if (address % bytes != 0)
    lk_fail(L, TANTO_MISALIGNED, "a %u-byte access at 0x%x is not aligned to its size", bytes,
            address);
  if (address >= lk_run_of(L)->kernel->chip->arch->l1_bytes)
    lk_fail(L, TANTO_OUT_OF_BOUNDS, "address 0x%x is not in L1", address);
  lk_note_site(L);
  lk_run_of(L)->kernel->steps++;
  return bytes;
}

static int load_l1(lua_State *L) {
  uint32_t bytes = check_access(L, 2), value;
  sim_step step = sim_l1_load(lk_run_of(L)->kernel, (uint32_t)lua_tointeger(L, 1), bytes, &value);
  if (step != SIM_OK) lk_stop(L, step);
  lua_pushinteger(L, value);
  return 1;
}

static int store_l1(lua_State *L) {
  uint32_t bytes = check_access(L, 3), value = check_word(L, 2, "the value");
  if (bytes < 4 && value >> 8 * bytes)
    lk_fail(L, TANTO_BAD_ARGUMENT, "%u does not fit %u byte%s", value, bytes, sim_plural(bytes));
  sim_step step = sim_l1_store(lk_run_of(L)->kernel, (uint32_t)lua_tointeger(L, 1), bytes, value);
  if (step != SIM_OK) lk_stop(L, step);
  return 0;
}

/* page(global, number): its x and y on the NoC, its address there, and its bytes. */
static int page(lua_State *L) {
  const sim_kernel *kernel = lk_run_of(L)->kernel;
  const lk_object *object = lk_test_object(L, 1);
  if (!object || object->type != SIM_ARG_GLOBAL)
    lk_fail(L, TANTO_BAD_ARGUMENT,
            "only a tensor or a Global among the kernel's arguments has pages");
  const sim_buffer *buffer = kernel->args->items[object->handle].buffer;
  uint32_t number = check_word(L, 2, "a page's number");
  if (number >= buffer->pages)
    lk_fail(L, TANTO_OUT_OF_BOUNDS, "there is no page %u: the buffer has %u", number,
            (uint32_t)buffer->pages);
  const sim_arch *arch = kernel->chip->arch;
  sim_page at = sim_buffer_page(arch, buffer, number);
  sim_xy place =
      buffer->placement == SIM_IN_DRAM ? arch->bank_xy[at.bank] : sim_noc_xy(kernel->chip, at.bank);
  lua_pushinteger(L, place.x);
  lua_pushinteger(L, place.y);
  lua_pushinteger(L, at.address);
  lua_pushinteger(L, buffer->page_bytes);
  return 4;
}

static int tile_bytes(lua_State *L) {
  const sim_kernel *kernel = lk_run_of(L)->kernel;
  const lk_object *object = lk_test_object(L, 1);
  uint32_t index = object && object->type == SIM_ARG_PIPE
                       ? kernel->args->items[object->handle].index
                       : check_word(L, 1, "a buffer's index");
  const sim_cb_config *config = index < SIM_MAX_CBS ? kernel->core->cbs[index].config : NULL;
  if (!config) lk_fail(L, TANTO_OUT_OF_BOUNDS, "this core has no buffer %u", index);
  lua_pushinteger(L, sim_shaped_tile_bytes(config->format, config->tile));
  return 1;
}

static int noc(lua_State *L) {
  lua_pushinteger(L, lk_run_of(L)->config.noc);
  return 1;
}

static int formats(lua_State *L) {
  host_push_formats(L);
  return 1;
}

/* sfpu_ops(stem): Metal's ops that have this name in the contract, or without it all. */
static int sfpu_ops(lua_State *L) {
  const char *stem = luaL_optstring(L, 1, NULL);
  lua_newtable(L);
  SIM_EACH_SFPU_OP(op) {
    if (!op->tanto_only && (!stem || strcmp(op->stem, stem) == 0))
      host_push_sfpu_op(L, op), host_append(L);
  }
  return 1;
}

void lk_add_metal_natives(lua_State *L) {
  static const luaL_Reg functions[] = {{"load_l1", load_l1},   {"store_l1", store_l1},
                                       {"page", page},         {"tile_bytes", tile_bytes},
                                       {"noc", noc},           {"formats", formats},
                                       {"sfpu_ops", sfpu_ops}, {NULL}};
  luaL_setfuncs(L, functions, 0);
}
