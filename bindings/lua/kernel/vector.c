/* The operators of m:map's vectors, and those of their methods that are single instructions.
   lua/tanto/kernel/vector.lua makes the others of these. */
#include "bindings/lua/kernel/map.h"

SIM_INLINE lk_kind integers_for(lk_term a, lk_term b) {
  return a.kind == LK_UNSIGNED || b.kind == LK_UNSIGNED ? LK_UNSIGNED : LK_INTEGERS;
}

SIM_INLINE lk_kind common_kind(lua_State *L, lk_term a, lk_term b) {
  if (a.kind == LK_FLOATS || b.kind == LK_FLOATS) return LK_FLOATS;
  return lk_follows_slot(a) && lk_follows_slot(b) ? lk_run_of(L)->map.kind : integers_for(a, b);
}

SIM_INLINE int push_node(lua_State *L, lk_kind kind, sim_sfpu_opcode op, uint8_t mod, uint16_t b,
                         uint16_t c) {
  return lk_push_vector(L, kind, lk_node(L, op, mod, b, c, 0));
}

/* As in SFPI, a number comes second. */
SIM_INLINE int commute(lua_State *L, lk_kind kind, sim_sfpu_opcode op, lk_term a, lk_term b) {
  uint16_t left = lk_operand(L, a.node ? a : b, kind), right = lk_operand(L, a.node ? b : a, kind);
  return push_node(L, kind, op, 0, left, right);
}

static int add_integer(lua_State *L, lk_kind kind, lk_term x, uint32_t amount) {
  uint16_t c = lk_operand(L, x, kind);
  return lk_push_vector(L, kind, lk_node(L, SIM_I_SFPIADD, SIM_BY_IMM, LK_UNREAD, c, amount));
}

static int add(lua_State *L) {
  lk_term a = lk_term_at(L, 1), b = lk_term_at(L, 2);
  lk_kind kind = common_kind(L, a, b);
  if (kind == LK_FLOATS) return commute(L, kind, SIM_I_SFPADD, a, b);
  if (a.node && b.node) return commute(L, kind, SIM_I_SFPIADD, a, b);
  return add_integer(L, kind, a.node ? a : b, lk_bits_of(L, a.node ? b.number : a.number, kind));
}

static uint16_t negation(lua_State *L, lk_term x, lk_kind kind) {
  if (!x.node) return lk_constant(L, kind, lk_bits_of(L, -x.number, kind));
  uint16_t value = lk_operand(L, x, kind);
  if (kind == LK_FLOATS) return lk_node(L, SIM_I_SFPMOV, SIM_NEGATES, LK_UNREAD, value, 0);
  return lk_node(L, SIM_I_SFPIADD, LK_SUBTRACTS, value, SIM_L_ZERO, 0);
}

static int subtract(lua_State *L) {
  lk_term a = lk_term_at(L, 1), b = lk_term_at(L, 2);
  lk_kind kind = common_kind(L, a, b);
  if (kind != LK_FLOATS && !b.node) return add_integer(L, kind, a, -lk_bits_of(L, b.number, kind));
  uint16_t left = lk_operand(L, a, kind);
  if (kind == LK_FLOATS) return push_node(L, kind, SIM_I_SFPADD, 0, left, negation(L, b, kind));
  return push_node(L, kind, SIM_I_SFPIADD, LK_SUBTRACTS, lk_operand(L, b, kind), left);
}

static int call_upvalue(lua_State *L) {
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_insert(L, 1);
  lua_call(L, lua_gettop(L) - 1, 1);
  return 1;
}

/* The SFPU cannot multiply integers, so a function in Lua does. */
static int multiply(lua_State *L) {
  lk_term a = lk_term_at(L, 1), b = lk_term_at(L, 2);
  if (common_kind(L, a, b) != LK_FLOATS) return call_upvalue(L);
  return commute(L, LK_FLOATS, SIM_I_SFPMUL, a, b);
}

static int negate(lua_State *L) {
  lk_term x = lk_term_at(L, 1);
  lk_kind kind = common_kind(L, x, x);
  return lk_push_vector(L, kind, negation(L, x, kind));
}

static int combine(lua_State *L, sim_sfpu_opcode of_integers, sim_sfpu_opcode of_conditions) {
  lk_term a = lk_term_at(L, 1), b = lk_term_at(L, 2);
  if (a.kind == LK_CONDITION && b.kind == LK_CONDITION)
    return lk_push_logic(L, of_conditions, a, b);
  return commute(L, integers_for(a, b), of_integers, a, b);
}

static int both(lua_State *L) { return combine(L, SIM_I_SFPAND, SIM_I_BOTH); }
static int either(lua_State *L) { return combine(L, SIM_I_SFPOR, SIM_I_EITHER); }
static int differ(lua_State *L) { return combine(L, SIM_I_SFPXOR, SIM_I_SFPXOR); }

static int invert(lua_State *L) {
  lk_term x = lk_term_at(L, 1);
  if (x.kind == LK_CONDITION) return lk_push_logic(L, SIM_I_OPPOSITE, x, x);
  lk_kind kind = integers_for(x, x);
  return push_node(L, kind, SIM_I_SFPNOT, 0, LK_UNREAD, lk_operand(L, x, kind));
}

/* The chip shifts right by a negative count. */
static int shift(lua_State *L, bool goes_right) {
  lk_term x = lk_term_at(L, 1), count = lk_term_at(L, 2);
  lk_kind kind = integers_for(x, x);
  uint16_t value = lk_operand(L, x, kind);
  if (count.node)
    return push_node(L, kind, SIM_I_SFPSHFT, 0, value,
                     goes_right ? negation(L, count, kind) : lk_operand(L, count, kind));
  if (count.number < -31 || count.number > 31)
    lk_fail(L, TANTO_BAD_ARGUMENT, "a lane can be shifted by at most 31 bits, not %.14g",
            count.number);
  uint32_t bits = lk_bits_of(L, goes_right ? -count.number : count.number, kind);
  return lk_push_vector(L, kind, lk_node(L, SIM_I_SFPSHFT, SIM_BY_IMM, value, LK_UNREAD, bits));
}

static int shift_left(lua_State *L) { return shift(L, false); }
static int shift_right(lua_State *L) { return shift(L, true); }

/* Without this check, x:log(2) would silently be the natural logarithm. `count` includes x. */
static void check_argument_count(lua_State *L, int count) {
  if (lua_gettop(L) > count)
    lk_fail(L, TANTO_BAD_ARGUMENT, "this method of a vector takes %d argument%s, not %d", count - 1,
            sim_plural(count - 1), lua_gettop(L) - 1);
}

static bool is_unsigned(lk_term x) { return x.node ? x.kind == LK_UNSIGNED : x.number > 0; }

/* Integers are ordered by value, but are equal by their bits, so a bit pattern can be in hex. */
static uint8_t comparison_of(uint8_t signs, lk_kind kind, lk_term a, lk_term b) {
  bool differs = signs == (SIM_NEGATIVE | SIM_POSITIVE);
  if (kind == LK_FLOATS) return signs | SIM_OF_FLOATS | (differs ? SIM_UNORDERED : 0);
  if (differs || signs == SIM_ZERO) return signs;
  return signs | (is_unsigned(a) ? SIM_UNSIGNED_B : 0) | (is_unsigned(b) ? SIM_UNSIGNED_C : 0);
}

/* As in SFPI, the number 0 needs no constant. */
static int compare(lua_State *L) {
  lk_term a = lk_check_vector(L), b = lk_term_at(L, 2);
  check_argument_count(L, 2);
  lk_kind kind = common_kind(L, a, b);
  uint16_t left = lk_operand(L, a, kind);
  uint16_t right = !b.node && b.number == 0 ? SIM_L_ZERO : lk_operand(L, b, kind);
  uint8_t signs = (uint8_t)lua_tointeger(L, lua_upvalueindex(1));
  return lk_push_comparison(L, comparison_of(signs, kind, a, b), left, right);
}

static int where(lua_State *L) {
  lk_term holds = lk_check_vector(L), a = lk_term_at(L, 2), b = lk_term_at(L, 3);
  check_argument_count(L, 3);
  if (holds.kind != LK_CONDITION)
    lk_fail(L, TANTO_BAD_ARGUMENT, "only a condition has where(): write x:ne(0):where(a, b)");
  lk_kind kind = common_kind(L, a, b);
  uint16_t there = lk_operand(L, a, kind), elsewhere = lk_operand(L, b, kind);
  return lk_push_vector(L, kind,
                        lk_node_of_three(L, SIM_I_SELECT, lk_mask_of(L, holds), there, elsewhere));
}

static int mad(lua_State *L) {
  check_argument_count(L, 3);
  uint16_t a = lk_operand(L, lk_check_vector(L), LK_FLOATS);
  uint16_t b = lk_operand(L, lk_term_at(L, 2), LK_FLOATS);
  uint16_t c = lk_operand(L, lk_term_at(L, 3), LK_FLOATS);
  return lk_push_vector(L, LK_FLOATS, lk_node_of_three(L, SIM_I_SFPMAD, a, b, c));
}

static const char *const kind_names[] = {"float", "integer", "unsigned", "condition", NULL};

static int kind(lua_State *L) {
  lua_pushstring(L, kind_names[lk_term_at(L, 1).kind]);
  return 1;
}

/* convert(value, kind, as): an operand of that kind, whose bits are then taken as the other. */
static int convert(lua_State *L) {
  static const lk_kind kinds[] = {LK_FLOATS, LK_INTEGERS, LK_UNSIGNED, LK_INTEGERS};
  lk_kind from = kinds[luaL_checkoption(L, 2, NULL, kind_names)];
  lk_kind to = lua_isnone(L, 3) ? from : kinds[luaL_checkoption(L, 3, NULL, kind_names)];
  return lk_push_vector(L, to, lk_operand(L, lk_term_at(L, 1), from));
}

/* Each takes its operand c first. Those whose b is LK_CONDITION have no other. */
static const struct instruction {
  const char *name;
  uint8_t op, mod;
  lk_kind c, b, result;
} instructions[] = {
    {"float_abs", SIM_I_SFPABS, 1, LK_FLOATS, LK_CONDITION, LK_FLOATS},
    {"integer_abs", SIM_I_SFPABS, 0, LK_INTEGERS, LK_CONDITION, LK_INTEGERS},
    {"least", SIM_I_LEAST, 0, LK_FLOATS, LK_FLOATS, LK_FLOATS},
    {"most", SIM_I_MOST, 0, LK_FLOATS, LK_FLOATS, LK_FLOATS},
    {"exponent", SIM_I_SFPEXEXP, 0, LK_FLOATS, LK_CONDITION, LK_INTEGERS},
    {"mantissa", SIM_I_SFPEXMAN, 1, LK_FLOATS, LK_CONDITION, LK_INTEGERS},
    {"with_biased_exponent", SIM_I_SFPSETEXP, 0, LK_FLOATS, LK_INTEGERS, LK_FLOATS},
    {"with_mantissa", SIM_I_SFPSETMAN, 0, LK_FLOATS, LK_INTEGERS, LK_FLOATS},
    {"copysign", SIM_I_SFPSETSGN, 0, LK_FLOATS, LK_FLOATS, LK_FLOATS},
    {"leading_zeros", SIM_I_SFPLZ, 0, LK_INTEGERS, LK_CONDITION, LK_INTEGERS},
    {"to_bfloat16", SIM_I_SFP_STOCH_RND, 1, LK_FLOATS, LK_CONDITION, LK_FLOATS},
};

static int issue(lua_State *L) {
  const struct instruction *row = &instructions[lua_tointeger(L, lua_upvalueindex(1))];
  check_argument_count(L, row->b == LK_CONDITION ? 1 : 2);
  uint16_t c = lk_operand(L, lk_term_at(L, 1), row->c);
  uint16_t b = row->b == LK_CONDITION ? LK_UNREAD : lk_operand(L, lk_term_at(L, 2), row->b);
  return push_node(L, row->result, row->op, row->mod, b, c);
}

static int call_method(lua_State *L) {
  lk_check_vector(L);
  check_argument_count(L, (int)lua_tointeger(L, lua_upvalueindex(2)));
  return call_upvalue(L);
}

/* method(f): f as a function of C's, since a tail call of Lua's would lose the user's line. */
static int method(lua_State *L) {
  lua_Debug about;
  lua_settop(L, 1);
  lua_pushvalue(L, 1);
  lua_getinfo(L, ">u", &about);
  lua_pushinteger(L, about.nparams);
  lua_pushcclosure(L, call_method, 2);
  return 1;
}

static void set_closure(lua_State *L, const char *name, lua_CFunction function, size_t number) {
  lua_pushinteger(L, (lua_Integer)number);
  lua_pushcclosure(L, function, 1);
  lua_setfield(L, -2, name);
}

int lk_open_vectors(lua_State *L) {
  static const luaL_Reg operators[] = {{"__add", add},         {"__sub", subtract},
                                       {"__unm", negate},      {"__band", both},
                                       {"__bor", either},      {"__bxor", differ},
                                       {"__bnot", invert},     {"__shl", shift_left},
                                       {"__shr", shift_right}, {NULL}};
  lua_pushlightuserdata(L, NULL);
  luaL_newlib(L, operators);
  lua_pushvalue(L, 1);
  lua_pushcclosure(L, multiply, 1);
  lua_setfield(L, -2, "__mul");
  lua_pushvalue(L, -1);
  lua_setmetatable(L, -3);
  return 1;
}

int lk_open_instructions(lua_State *L) {
  static const luaL_Reg functions[] = {{"where", where},     {"mad", mad},       {"kind", kind},
                                       {"convert", convert}, {"method", method}, {NULL}};
  /* By their sets of signs, from 1. */
  static const char *const comparisons[] = {"lt", "eq", "le", "gt", "ne", "ge"};
  luaL_newlib(L, functions);
  for (size_t i = 0; i < SIM_COUNT(comparisons); i++)
    set_closure(L, comparisons[i], compare, i + 1);
  for (size_t i = 0; i < SIM_COUNT(instructions); i++)
    set_closure(L, instructions[i].name, issue, i);
  return 1;
}
