#include "src/base/lua_tables.h"

#include <lauxlib.h>
#include <string.h>

#include "sim/engine/ieee/convert.h"
#include "src/base/lua_fields.h"

/* A list, which also has each format under its name. */
void host_push_formats(lua_State *L) {
  lua_newtable(L);
  for (tanto_data_format format = 0; (int)format < SIM_FORMATS; format++) {
    const sim_format *row = &sim_formats[format];
    lua_createtable(L, 0, 13);
    host_set_string(L, "name", sim_format_names[format]);
    host_set_integer(L, "number", format);
    host_set_boolean(L, "float", !sim_is_integer(format));
    host_set_boolean(L, "signed", sim_is_signed(format));
    host_set_boolean(L, "block", sim_is_block(format));
    host_set_boolean(L, "wide", sim_needs_wide_dst(format));
    host_set_integer(L, "bits", row->bits);
    host_set_integer(L, "fraction_bits", row->fraction_bits);
    host_set_integer(L, "tile_bytes", row->tile_bytes);
    host_set_string(L, "type", row->host_type);
    host_set_integer(L, "bytes", sim_element_bytes(sim_is_block(format) ? TANTO_FLOAT32 : format));
    host_set_string(L, "metal_name", row->metal_name);
    host_set_integer(L, "metal_number", row->metal_number);
    lua_pushvalue(L, -1);
    lua_setfield(L, -3, sim_format_names[format]);
    host_append(L);
  }
}

void host_push_sfpu_op(lua_State *L, const sim_sfpu_op *op) {
  lua_createtable(L, 0, 8);
  host_set_string(L, "name", op->name);
  host_set_string(L, "shape", sim_sfpu_shape_names[op->shape]);
  host_set_string(L, "effect", op->effect);
  host_set_string(L, "stem", op->stem);
  host_set_string(L, "metal", op->metal);
  host_set_string(L, "init", op->init);
  host_set_string(L, "header", op->header);
  host_set_boolean(L, "takes_integers", op->takes & SIM_TAKES_INTEGERS);
  host_set_boolean(L, "metal_only", op->metal_only);
}

/* convert(bits, from, to) */
static int convert_element(lua_State *L) {
  uint32_t bits = (uint32_t)luaL_checkinteger(L, 1), converted = 0;
  lua_Unsigned from = (lua_Unsigned)luaL_checkinteger(L, 2);
  lua_Unsigned to = (lua_Unsigned)luaL_checkinteger(L, 3);
  if (from >= SIM_FORMATS || to >= SIM_FORMATS || sim_is_block(from) || sim_is_block(to))
    return luaL_error(L, "formats with elements of their own expected");
  sim_convert(&converted, to, &bits, from, 1);
  lua_pushinteger(L, converted);
  return 1;
}

/* The tables' __index. The SFPU's is large, and most kernels compile without it. */
static int make_when_asked(lua_State *L) {
  if (lua_type(L, 2) != LUA_TSTRING || strcmp(lua_tostring(L, 2), "sfpu_ops") != 0) return 0;
  lua_createtable(L, SIM_SFPU_OP_COUNT, 0);
  SIM_EACH_SFPU_OP(op) host_push_sfpu_op(L, op), host_append(L);
  lua_pushvalue(L, -1);
  lua_setfield(L, 1, "sfpu_ops");
  return 1;
}

int host_open_tables(lua_State *L) {
  static const luaL_Reg metamethods[] = {{"__index", make_when_asked}, {NULL}};
  lua_newtable(L);
  luaL_newlib(L, metamethods);
  lua_setmetatable(L, -2);
  lua_pushcfunction(L, convert_element);
  lua_setfield(L, -2, "convert");
  host_push_formats(L);
  lua_setfield(L, -2, "formats");
  lua_newtable(L);
#define OPTION(type, name) lua_pushliteral(L, #name), host_append(L);
  SIM_MATH_OPTIONS(OPTION)
  lua_setfield(L, -2, "math_options");
  lua_newtable(L);
  static const char *const fidelities[] = {SIM_FIDELITY_NAMES};
  for (size_t i = 0; i < SIM_COUNT(fidelities); i++)
    lua_pushstring(L, fidelities[i]), host_append(L);
  lua_setfield(L, -2, "fidelities");
  return 1;
}

static void set_names(lua_State *L, const char *key, const char *const *names, unsigned set) {
  if (!set) return;
  lua_newtable(L);
  for (; set; set &= set - 1) host_set_boolean(L, names[__builtin_ctz(set)], true);
  lua_setfield(L, -2, key);
}

/* row(position), or nothing if there is none. */
static int push_primitive(lua_State *L) {
  lua_Unsigned number = (lua_Unsigned)lua_tointeger(L, 1) - 1;
  if (number >= sim_catalogue_size) return 0;
  const sim_primitive *row = &sim_catalogue[number];
  lua_createtable(L, 0, 12);
  host_set_integer(L, "number", row->number);
  host_set_string(L, "api", sim_api_names[row->api]);
  host_set_string(L, "name", row->name);
  host_set_string(L, "result", row->result.type_name);
  host_set_string(L, "effect", row->effect);
  host_set_string(L, "needs", row->needs);
  host_set_string(L, "produces", row->produces);
  host_set_string(L, "deprecation", row->deprecation);
  host_set_boolean(L, "undoes", row->undoes);
  host_set_boolean(L, "moves_rows", row->moves_rows);
  host_set_boolean(L, "indexes", row->indexes);
  if (row->init) host_set_integer(L, "init", row->init->number + 1);
  if (row->sfpu) host_set_integer(L, "sfpu", row->sfpu->id + 1);
  set_names(L, "kinds", sim_kind_names, row->kinds);
  set_names(L, "receivers", sim_object_names, row->receivers);
  lua_createtable(L, (int)row->parameter_count, 0);
  for (const sim_parameter *p = row->parameters; p < row->parameters + row->parameter_count; p++) {
    lua_createtable(L, 0, 2);
    host_set_string(L, "name", p->name);
    host_set_string(L, "type", p->type == SIM_TYPE_SLOT ? "uint32" : p->type_name);
    host_set_boolean(L, "is_slot", p->type == SIM_TYPE_SLOT);
    set_names(L, "objects", sim_object_names, p->objects);
    host_append(L);
  }
  lua_setfield(L, -2, "parameters");
  return 1;
}

/* find(api, receiver, name): the position of each such row. A function's receiver is "". */
static int find_primitives(lua_State *L) {
  sim_api api = luaL_checkoption(L, 1, NULL, sim_api_names);
  const char *receiver = luaL_checkstring(L, 2), *name = luaL_checkstring(L, 3);
  int bit = sim_name_index(sim_object_names, receiver);
  lua_newtable(L);
  SIM_EACH_PRIMITIVE(row) {
    bool receives = bit < 0 ? !*receiver && !row->receivers : row->receivers >> bit & 1;
    if (row->api == api && receives && strcmp(row->name, name) == 0)
      lua_pushinteger(L, row->number + 1), host_append(L);
  }
  return 1;
}

int host_open_catalogue(lua_State *L) {
  static const luaL_Reg functions[] = {{"row", push_primitive}, {"find", find_primitives}, {NULL}};
  sim_open_catalogue();
  luaL_newlib(L, functions);
  return 1;
}
