/* m:map. Its function runs once for each tile, and each operation on a vector adds a node to a
   trace for the SFPU machine. The nodes are those that kernels/include/tanto/sfpi/ makes of the
   same expression, so that both give the same bits. Only comparisons differ: these are exact. */
#pragma once

#include "bindings/lua/kernel/lua_kernel.h"

#define LK_SIGN_BIT 0x80000000U
#define LK_EQUALITY_HINT "Lua's == and ~= cannot compare lanes, so write x:eq(y) or x:ne(y)"

enum { LK_SUBTRACTS = 2 }; /* the mod of an SFPIADD that gives c less b */
enum { LK_UNREAD = SIM_L_ZERO };

/* A vector is a light userdata, which makes no garbage. It holds its call of m:map, its kind and
   its node. */
enum { LK_KIND_SHIFT = 16, LK_CALL_SHIFT = 18 };

/* A vector or a number. */
typedef struct lk_term {
  lk_kind kind;
  uint16_t node; /* an operand, or for a condition where it waits; 0 for a number */
  double number;
} lk_term;

/* Where no other term decides, whole numbers and conditions take the slot's kind. */
static inline bool lk_follows_slot(lk_term x) {
  return x.kind == LK_CONDITION || (x.kind == LK_INTEGERS && !x.node);
}

/* operand.c */

_Noreturn void lk_refuse_node(lua_State *L);
_Noreturn void lk_refuse_term(lua_State *L, int index, const char *what);
/* Ends the kernel unless its first argument is a vector. */
lk_term lk_check_vector(lua_State *L);
/* A number as a lane of this kind. */
uint32_t lk_bits_of(lua_State *L, double number, lk_kind kind);
/* A vector as another kind. A condition gives 1 and 0. */
uint16_t lk_convert(lua_State *L, lk_term x, lk_kind kind);

/* For one more node or condition. */
SIM_INLINE lk_map *lk_room(lua_State *L) {
  lk_map *map = &lk_run_of(L)->map;
  if (!map->is_open || map->count == map->end) lk_refuse_node(L);
  return map;
}

/* These return the new value, as an operand. */
SIM_INLINE uint16_t lk_add_node(lua_State *L, sim_instruction node) {
  lk_map *map = lk_room(L);
  map->nodes[map->count] = node;
  return (uint16_t)(SIM_FIRST_NODE + map->count++);
}
SIM_INLINE uint16_t lk_node(lua_State *L, sim_sfpu_opcode op, uint8_t mod, uint16_t b, uint16_t c,
                            uint32_t imm) {
  return lk_add_node(L, (sim_instruction){op, mod, .a = LK_UNREAD, b, c, .imm = imm});
}
SIM_INLINE uint16_t lk_node_of_three(lua_State *L, sim_sfpu_opcode op, uint16_t a, uint16_t b,
                                     uint16_t c) {
  return lk_add_node(L, (sim_instruction){op, .a = a, b, c});
}
SIM_INLINE uint16_t lk_constant(lua_State *L, lk_kind kind, uint32_t bits) {
  return lk_node(L, SIM_I_CONSTANT, kind == LK_FLOATS ? SIM_LITERAL_FLOAT : SIM_ANY_BITS, LK_UNREAD,
                 LK_UNREAD, bits);
}
SIM_INLINE uint16_t lk_operand(lua_State *L, lk_term x, lk_kind kind) {
  if (!x.node) return lk_constant(L, kind, lk_bits_of(L, x.number, kind));
  return x.kind == kind ? x.node : lk_convert(L, x, kind);
}

/* Ends the kernel unless it is a number, or a vector of the function that is running. */
SIM_INLINE lk_term lk_term_at(lua_State *L, int index) {
  const lk_map *map = &lk_run_of(L)->map;
  int type = lua_type(L, index);
  if (type == LUA_TNUMBER)
    return (lk_term){lua_isinteger(L, index) ? LK_INTEGERS : LK_FLOATS, 0, lua_tonumber(L, index)};
  uintptr_t handle = (uintptr_t)lua_touserdata(L, index);
  if (type != LUA_TLIGHTUSERDATA || !map->is_open || handle >> LK_CALL_SHIFT != map->calls)
    lk_refuse_term(L, index, "an operand");
  return (lk_term){handle >> LK_KIND_SHIFT & 3, (uint16_t)handle};
}

/* Returns 1. */
SIM_INLINE int lk_push_vector(lua_State *L, lk_kind kind, uint16_t node) {
  uintptr_t handle = lk_run_of(L)->map.calls << LK_CALL_SHIFT | kind << LK_KIND_SHIFT | node;
  lua_pushlightuserdata(L, (void *)handle); /* NOLINT(performance-no-int-to-ptr) */
  return 1;
}

/* condition.c */

/* These push a condition, and return 1. */
int lk_push_comparison(lua_State *L, uint8_t mod, uint16_t left, uint16_t right);
int lk_push_logic(lua_State *L, sim_sfpu_opcode op, lk_term left, lk_term right);
/* All ones in the lanes where it holds. */
uint16_t lk_mask_of(lua_State *L, lk_term holds);
void lk_check_conditions_used(lua_State *L);

/* vector.c */

/* vectors(multiply_integers): the metatable that it gives all vectors. */
int lk_open_vectors(lua_State *L);
/* instructions(): a table of the functions that their methods are, or are made of. */
int lk_open_instructions(lua_State *L);
