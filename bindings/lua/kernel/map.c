/* One call of m:map: it opens the slot, and runs the trace that the function has left. */
#include "bindings/lua/kernel/map.h"

#include "sim/compute/vector_unit.h"

#define STEP_TO_NEXT_VECTOR 0x38008000U /* INCRWC(0, 2, 0, 0) */

static uint8_t transfer_of(lk_kind kind) {
  return (kind == LK_FLOATS ? SIM_AS_DST_FLOAT : SIM_AS_INT32) | SIM_NO_STEP;
}

/* As in C, integers of fewer than 32 bits are widened to signed ones. */
static lk_kind kind_of_slot(const lk_run *run, sim_slot slot) {
  if (slot.empty) slot.format = run->math_format, slot.bits = sim_formats[slot.format].bits;
  if (!sim_is_integer(slot.format)) return LK_FLOATS;
  bool is_narrow = !run->config.fp32_dst || (slot.bits > 0 && slot.bits < 32);
  return is_narrow || sim_is_signed(slot.format) ? LK_INTEGERS : LK_UNSIGNED;
}

static sim_step find_kind(sim_kernel *kernel, uint32_t index, lk_kind *kind) {
  sim_slot slot;
  SIM_TRY(sim_dst_check_size(kernel, (uint64_t)index + 1));
  SIM_TRY(sim_dst_source(kernel, index, &slot));
  *kind = kind_of_slot(kernel->context, slot);
  return SIM_OK;
}

static sim_step open_slot(sim_kernel *kernel, uint32_t *words) {
  lk_map *map = &((lk_run *)kernel->context)->map;
  sim_vector_unit *unit;
  SIM_TRY(sim_vector_unit_of(kernel, &unit));
  *map = (lk_map){unit->nodes, map->calls + 1, kernel->site, words[0], .end = SIM_MAX_NODES};
  SIM_TRY(find_kind(kernel, words[0], &map->kind));
  map->is_open = true;
  return SIM_OK;
}

/* The integers of a 16-bit DST are uint16, and wrap round as such. */
static tanto_data_format format_of_result(const lk_run *run) {
  if (run->map.result == LK_FLOATS) return TANTO_FLOAT32;
  bool wraps = !run->config.fp32_dst && run->map.kind != LK_FLOATS;
  return run->map.result == LK_UNSIGNED || wraps ? TANTO_UINT32 : TANTO_INT32;
}

static sim_step run_trace(sim_kernel *kernel, uint32_t *words) {
  const lk_run *run = kernel->context;
  kernel->steps += (uint64_t)run->map.count * SIM_SLOT_VECTORS;
  return sim_map_slot(kernel, words[0], run->map.nodes, run->map.count, format_of_result(run));
}

static sim_step repeat_trace(sim_kernel *kernel, uint32_t *words) {
  const lk_map *map = &((lk_run *)kernel->context)->map;
  lk_kind kind;
  if (!map->is_whole)
    return sim_fail(kernel, TANTO_BAD_ARGUMENT, "map_again() needs a map() that has succeeded");
  SIM_TRY(find_kind(kernel, words[0], &kind));
  if (kind == map->kind) return run_trace(kernel, words);
  return sim_fail(kernel, TANTO_FORMAT_MISMATCH,
                  "slot %u holds a different kind of number from the slot of the last map(): call "
                  "map() instead",
                  words[0]);
}

/* They are not in the catalogue, where machine code could call them with any nodes. */
static const sim_primitive opening = {"map", "", SIM_IN_MATH, open_slot, .receivers = SIM_ARG_MATH};
static const sim_primitive running = {"map", "", SIM_IN_MATH, run_trace, .receivers = SIM_ARG_MATH};
static const sim_primitive repeating = {"map_again", "", SIM_IN_MATH, repeat_trace,
                                        .receivers = SIM_ARG_MATH};

/* False unless the second argument can be a slot's number. */
static bool read_slot(lua_State *L, const sim_primitive *method, uint32_t *slot) {
  lk_check_outside_map(L, method);
  lk_check_math(L, method);
  lua_Integer given = lua_tointeger(L, 2);
  *slot = (uint32_t)given;
  return lua_isinteger(L, 2) && given == *slot;
}

static void call(lua_State *L, const sim_primitive *step, uint32_t word) {
  sim_step outcome = sim_call(lk_run_of(L)->kernel, step, &word);
  if (outcome != SIM_OK) lk_stop(L, outcome);
}

static int index_boolean(lua_State *L) {
  lk_fail(L, TANTO_BAD_ARGUMENT, "this is a boolean, not a condition: " LK_EQUALITY_HINT);
}

/* For `(x == 0):where(a, b)`. Their metatable is the natives' upvalue. */
static void explain_booleans(lua_State *L, bool explains) {
  lua_pushboolean(L, true);
  if (explains) lua_pushvalue(L, lua_upvalueindex(1));
  else lua_pushnil(L);
  lua_setmetatable(L, -2);
}

/* begin_map(m, slot, f): the arguments of f. */
static int begin_map(lua_State *L) {
  lk_run *run = lk_run_of(L);
  uint32_t slot;
  if (!read_slot(L, &opening, &slot) || !lua_isfunction(L, 3) || lua_gettop(L) > 3)
    lk_fail(L, TANTO_BAD_ARGUMENT,
            "map() takes a slot's number and a function, as in m:map(0, function(x) return x * x "
            "end)");
  lk_note_site_from(L, 2);
  call(L, &opening, slot);
  explain_booleans(L, true);
  lk_kind kind = run->map.kind;
  lk_push_vector(L, kind, lk_node(L, SIM_I_SFPLOAD, transfer_of(kind), LK_UNREAD, LK_UNREAD, 0));
  lk_push_vector(L, LK_INTEGERS, lk_node(L, SIM_I_POSITION, 0, LK_UNREAD, LK_UNREAD, 0));
  lk_push_vector(L, LK_INTEGERS, lk_node(L, SIM_I_POSITION, 1, LK_UNREAD, LK_UNREAD, 0));
  return 3;
}

/* finish_map(result) */
static int finish_map(lua_State *L) {
  lk_run *run = lk_run_of(L);
  if (!lua_islightuserdata(L, 1) && lua_type(L, 1) != LUA_TNUMBER) {
    if (run->map.is_open) lk_check_conditions_used(L);
    lk_refuse_term(L, 1, "what the function of map() returns");
  }
  lk_term y = lk_term_at(L, 1);
  lk_kind kind = lk_follows_slot(y) ? run->map.kind : y.kind;
  lk_node(L, SIM_I_SFPSTORE, transfer_of(kind), lk_operand(L, y, kind), LK_UNREAD, 0);
  lk_add_node(L, sim_decode(STEP_TO_NEXT_VECTOR, 0));
  lk_check_conditions_used(L);
  run->kernel->site = run->map.site;
  run->map.result = kind;
  run->map.is_whole = true;
  call(L, &running, run->map.slot);
  return 0;
}

static int map_again(lua_State *L) {
  uint32_t slot;
  if (!read_slot(L, &repeating, &slot) || lua_gettop(L) > 2)
    lk_fail(L, TANTO_BAD_ARGUMENT, "map_again() takes only a slot's number");
  lk_note_site_from(L, 1);
  call(L, &repeating, slot);
  return 0;
}

static int end_map(lua_State *L) {
  lk_run_of(L)->map.is_open = false;
  explain_booleans(L, false);
  return 0;
}

void lk_add_map_natives(lua_State *L) {
  static const luaL_Reg functions[] = {{"begin_map", begin_map},
                                       {"finish_map", finish_map},
                                       {"end_map", end_map},
                                       {"map_again", map_again},
                                       {"vectors", lk_open_vectors},
                                       {"instructions", lk_open_instructions},
                                       {NULL}};
  lua_newtable(L);
  lua_pushcfunction(L, index_boolean);
  lua_setfield(L, -2, "__index");
  luaL_setfuncs(L, functions, 1);
}
