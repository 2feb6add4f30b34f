/* How Lua's values become operands of m:map's nodes, or are refused. */
#include <math.h>

#include "bindings/lua/kernel/map.h"

void lk_refuse_node(lua_State *L) {
  if (!lk_run_of(L)->map.is_open)
    lk_fail(L, TANTO_BAD_ARGUMENT, "vectors exist only within the function of map()");
  lk_fail(L, TANTO_BAD_ARGUMENT,
          "the function of map() can have at most %d operations: look for an endless loop",
          SIM_MAX_NODES);
}

void lk_refuse_term(lua_State *L, int index, const char *what) {
  if (lua_islightuserdata(L, index))
    lk_fail(L, TANTO_BAD_ARGUMENT,
            "this vector is from an earlier call of map(), and ended with that call: only a slot "
            "keeps values");
  lk_fail(L, TANTO_BAD_ARGUMENT, "%s must be a vector or a number, not %s%s%s", what,
          lua_isnoneornil(L, index) ? "nil" : "a ",
          lua_isnoneornil(L, index) ? "" : luaL_typename(L, index),
          lua_isboolean(L, index) ? ": " LK_EQUALITY_HINT : "");
}

lk_term lk_check_vector(lua_State *L) {
  if (!lua_islightuserdata(L, 1))
    lk_fail(L, TANTO_BAD_ARGUMENT, "this is a method of a vector: call it with a colon");
  return lk_term_at(L, 1);
}

uint32_t lk_bits_of(lua_State *L, double number, lk_kind kind) {
  if (kind == LK_FLOATS) {
    if (isinf((float)number) && !isinf(number))
      lk_fail(L, TANTO_BAD_ARGUMENT, "a lane is a float32, which cannot hold %g", number);
    return sim_bits_of((float)number);
  }
  if (number < INT32_MIN || number > UINT32_MAX || number != floor(number))
    lk_fail(L, TANTO_BAD_ARGUMENT, "this operation takes integers of 32 bits, not %.14g", number);
  return (uint32_t)(int64_t)number;
}

static uint16_t of_one(lua_State *L, sim_sfpu_opcode op, uint16_t x) {
  return lk_node(L, op, 0, LK_UNREAD, x, 0);
}

static uint16_t bits_in(lua_State *L, uint16_t x, uint32_t bits) {
  return lk_node(L, SIM_I_SFPAND, 0, lk_constant(L, LK_INTEGERS, bits), x, 0);
}

/* The chip's cast takes a sign and 31 bits. So a size of 32 is halved, with a sticky last bit. */
static uint16_t cast_unsigned(lua_State *L, uint16_t x) {
  enum { ADDS = 1 };
  uint16_t half = lk_node(L, SIM_I_SFPSHFT, SIM_BY_IMM, x, LK_UNREAD, (uint32_t)-1);
  half = of_one(L, SIM_I_SFPCAST, lk_node(L, SIM_I_SFPOR, 0, bits_in(L, x, 1), half, 0));
  uint16_t large = lk_node(L, SIM_I_SFPDIVP2, ADDS, LK_UNREAD, half, 1);
  uint16_t small = of_one(L, SIM_I_SFPCAST, x);
  return lk_node_of_three(L, SIM_I_SELECT, bits_in(L, x, LK_SIGN_BIT), large, small);
}

static uint16_t to_floats(lua_State *L, lk_term x) {
  if (lk_run_of(L)->map.nodes[x.node - SIM_FIRST_NODE].op == SIM_I_POSITION)
    return of_one(L, SIM_I_SFPCAST, x.node);
  if (x.kind == LK_UNSIGNED) return cast_unsigned(L, x.node);
  uint16_t size = cast_unsigned(L, of_one(L, SIM_I_SFPABS, x.node));
  return lk_node(L, SIM_I_SFPSETSGN, 0, x.node, size, 0);
}

uint16_t lk_convert(lua_State *L, lk_term x, lk_kind kind) {
  if (x.kind == LK_CONDITION)
    return bits_in(L, lk_mask_of(L, x), kind == LK_FLOATS ? sim_bits_of(1) : 1);
  if (x.kind == LK_FLOATS)
    lk_fail(L, TANTO_BAD_ARGUMENT,
            "this operation takes integers, not floats: use x:to_int() for their values, or "
            "x:bits() for their bits");
  return kind == LK_FLOATS ? to_floats(L, x) : x.node;
}
