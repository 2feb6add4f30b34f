/* What the modules under lua/tanto/kernel need from C. Kernels cannot reach these themselves. */
#include <string.h>

#include "bindings/lua/kernel/image.h"
#include "sim/chip/fault.h"
#include "sim/chip/print.h"
#include "src/base/lua_fields.h"

static unsigned check_receiver(lua_State *L, int index) {
  return lua_isnoneornil(L, index) ? 0 : 1U << luaL_checkoption(L, index, NULL, sim_object_names);
}

/* method(api, name, receiver): its function, and its number of parameters. */
static int method(lua_State *L) {
  const char *name = lua_type(L, 2) == LUA_TSTRING ? lua_tostring(L, 2) : "";
  const sim_primitive *found =
      sim_find_primitive(luaL_checkoption(L, 1, NULL, sim_api_names), check_receiver(L, 3), name);
  if (!found) return 0;
  lk_push_method(L, found);
  lua_pushinteger(L, found->parameter_count);
  return 2;
}

/* names(api, receiver) */
static int names(lua_State *L) {
  sim_api api = luaL_checkoption(L, 1, NULL, sim_api_names);
  unsigned receiver = check_receiver(L, 2);
  lua_newtable(L);
  SIM_EACH_PRIMITIVE(row) {
    if (row->api == api && (receiver ? row->receivers & receiver : !row->receivers))
      lua_pushstring(L, row->name), host_append(L);
  }
  return 1;
}

/* class(name): the metatable of such objects. */
static int class(lua_State *L) {
  luaL_newmetatable(L, luaL_checkstring(L, 1));
  return 1;
}

static void push_object(lua_State *L, unsigned type, uint32_t handle) {
  *(lk_object *)lua_newuserdatauv(L, sizeof(lk_object), 0) = (lk_object){type, handle};
  luaL_setmetatable(L, sim_object_names[__builtin_ctz(type)]);
}

static int arguments(lua_State *L) {
  lk_run *run = lk_run_of(L);
  const sim_args *args = run->kernel->args;
  lua_createtable(L, 0, (int)args->item_count + 4);
  run->k = lua_topointer(L, -1);
  for (uint32_t i = 0, listed = 0; i < args->item_count; i++) {
    lk_value value;
    memcpy(&value, (const char *)args->words + i * sizeof value, sizeof value);
    if (value.type == LK_AN_OBJECT) push_object(L, args->items[i].type, i);
    else if (value.type == LK_A_FLOAT) lua_pushnumber(L, value.number);
    else if (value.type == LK_A_BOOLEAN) lua_pushboolean(L, value.integer != 0);
    else lua_pushinteger(L, value.integer);
    if (args->items[i].name) lua_setfield(L, -2, args->items[i].name);
    else lua_rawseti(L, -2, ++listed);
  }
  return 1;
}

/* Gives the kernel's function, whether it must be called to get the real one, and a seed. */
static int load(lua_State *L) {
  const lk_run *run = lk_run_of(L);
  const lk_code *code = run->code;
  if (!code->is_chunk) lk_load_image(L, code->body);
  else if (luaL_loadbufferx(L, code->body, (size_t)(code->end - code->body), "=?", "b") != LUA_OK)
    lua_error(L);
  lua_pushboolean(L, code->is_chunk);
  lua_pushinteger(L, run->kernel->core->index * SIM_KERNEL_KINDS + run->kernel->kind);
  return 3;
}

int lk_push_params(lua_State *L, const tanto_kernel_options *options) {
  lua_newtable(L);
  for (size_t i = 0; i < options->compile_arg_count; i++) {
    lua_pushinteger(L, options->compile_args[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  for (size_t i = 0; i < options->named_arg_count; i++) {
    lua_pushinteger(L, options->named_args[i].value);
    lua_setfield(L, -2, options->named_args[i].name);
  }
  return 1;
}

int lk_push_defines(lua_State *L, const tanto_kernel_options *options) {
  lua_newtable(L);
  for (size_t i = 0; i < options->define_count; i++) {
    lua_pushstring(L, options->defines[i].value);
    lua_setfield(L, -2, options->defines[i].name);
  }
  return 1;
}

static int params(lua_State *L) { return lk_push_params(L, lk_run_of(L)->code->options); }
static int defines(lua_State *L) { return lk_push_defines(L, lk_run_of(L)->code->options); }

static int push_xy(lua_State *L, sim_xy at) {
  lua_pushinteger(L, at.x);
  lua_pushinteger(L, at.y);
  return 2;
}

static int core(lua_State *L) {
  const sim_kernel *kernel = lk_run_of(L)->kernel;
  return push_xy(L, sim_logical_xy(kernel->chip->arch, kernel->core->index));
}

static int physical(lua_State *L) {
  const sim_chip *chip = lk_run_of(L)->kernel->chip;
  const sim_arch *arch = chip->arch;
  lua_Unsigned x = (lua_Unsigned)lua_tointeger(L, 1), y = (lua_Unsigned)lua_tointeger(L, 2);
  if (!lua_isinteger(L, 1) || !lua_isinteger(L, 2) || x >= arch->grid_width ||
      y >= arch->grid_height)
    lk_fail(L, TANTO_BAD_ARGUMENT, "k.physical takes the x and y of one of the %ux%u cores",
            arch->grid_width, arch->grid_height);
  return push_xy(L, sim_noc_xy(chip, (uint32_t)(y * arch->grid_width + x)));
}

/* about(object): its name, format, index and address, where it has them. */
static int about(lua_State *L) {
  const sim_kernel *kernel = lk_run_of(L)->kernel;
  const lk_object *object = lk_test_object(L, 1);
  if (!object || object->type == SIM_ARG_MATH)
    lk_fail(L, TANTO_BAD_ARGUMENT, "this is a method: call it with a colon");
  const sim_arg *item = &kernel->args->items[object->handle];
  tanto_data_format format;
  lua_pushstring(L, item->name);
  lua_pushstring(L, lk_format_of(kernel, item, &format) ? sim_format_names[format] : NULL);
  lua_pushinteger(L, item->index);
  lua_pushinteger(L, item->buffer ? item->buffer->address : sim_semaphore_address(item->index));
  return 4;
}

static int print(lua_State *L) {
  size_t bytes;
  const char *text = luaL_checklstring(L, 1, &bytes);
  lk_note_site(L);
  if (sim_print(lk_run_of(L)->kernel, text, bytes) != SIM_OK) lk_stop(L, SIM_FAILED);
  return 0;
}

/* fail(code, message) */
static int fail(lua_State *L) {
  lk_fail(L, (tanto_status)luaL_checkoption(L, 1, NULL, sim_status_names), "%s",
          luaL_checkstring(L, 2));
}

static int module(lua_State *L) {
  lk_push_module(L, luaL_checkstring(L, 1));
  return 1;
}

void lk_open_natives(lua_State *L) {
  static const luaL_Reg functions[] = {{"method", method},       {"names", names},
                                       {"class", class},         {"load", load},
                                       {"arguments", arguments}, {"params", params},
                                       {"defines", defines},     {"core", core},
                                       {"physical", physical},   {"about", about},
                                       {"print", print},         {"fail", fail},
                                       {"module", module},       {NULL}};
  luaL_newlib(L, functions);
  lk_add_map_natives(L);
  lk_add_metal_natives(L);
  lk_add_scope_natives(L);
}
