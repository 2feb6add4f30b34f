/* The nodes that are no instruction of the chip's, and what the planner makes of a trace. */
#include "spec/support/trace.h"

enum { RAW = SIM_AS_INT32, RESULT = 3 };
static uint16_t x, y, z;

#define X (*element_at(0, lane))
#define Y (*element_at(2, lane))
#define Z (*element_at(4, lane))

static void begin(void) {
  start(TANTO_FLOAT32);
  EACH(lane, SIM_LANES) X = lane % 5 ? any_bits() : 0, Y = any_bits(), Z = any_bits();
  x = load(RAW, 0), y = load(RAW, 1), z = load(RAW, 2);
}

static void finish(uint16_t value) {
  store(value, RAW, RESULT);
  run_trace(1);
}

#define CHECK_RESULT(value, expected) \
  finish(value);                      \
  EACH(lane, SIM_LANES) CHECK_EQUAL(*element_at(2 * RESULT, lane), (uint32_t)(expected))
#define CHECK_NODE(value, expected) \
  begin();                          \
  CHECK_RESULT(value, expected)

static uint32_t all_if(bool holds) { return holds ? ~0U : 0; }

static void test_CONSTANT(void) { CHECK_NODE(constant(0x89ABCDEF, SIM_ANY_BITS), 0x89ABCDEF); }
static void test_BOTH(void) { CHECK_NODE(NODE(BOTH, 0, x, y), X & Y); }
static void test_EITHER(void) { CHECK_NODE(NODE(EITHER, 0, x, y), X | Y); }
static void test_OPPOSITE(void) { CHECK_NODE(NODE(OPPOSITE, 0, ZEROES, x), ~X); }
static void test_LEAST(void) { CHECK_NODE(NODE(LEAST, 0, x, y), rank_of(X) < rank_of(Y) ? X : Y); }
static void test_MOST(void) { CHECK_NODE(NODE(MOST, 0, x, y), rank_of(X) < rank_of(Y) ? Y : X); }

static void test_TEST(void) {
  EACH(signs, 8) {
    CHECK_NODE(NODE(TEST, signs, ZEROES, x), all_if(signs & (X & SIGN ? SIM_NEGATIVE
                                                             : X      ? SIM_POSITIVE
                                                                      : SIM_ZERO)));
  }
}

static double number_in(uint32_t bits, uint32_t mod, uint32_t is_unsigned) {
  if (mod & SIM_OF_FLOATS) return sim_float_of(bits);
  return mod & is_unsigned ? (double)bits : (double)(int32_t)bits;
}

static uint32_t sign_of_difference(uint32_t left, uint32_t right, uint32_t mod) {
  double b = number_in(left, mod, SIM_UNSIGNED_B), c = number_in(right, mod, SIM_UNSIGNED_C);
  return b < c ? SIM_NEGATIVE : b > c ? SIM_POSITIVE : b == c ? SIM_ZERO : SIM_UNORDERED;
}

static void test_COMPARE(void) {
  EACH(mod, 2 * SIM_UNSIGNED_C) {
    CHECK_NODE(NODE(COMPARE, mod, x, y), all_if(mod & sign_of_difference(X, Y, mod)));
    CHECK_NODE(NODE(COMPARE, mod, y, y), all_if(mod & sign_of_difference(Y, Y, mod)));
  }
}

static void test_SELECT(void) {
  begin();
  uint16_t is_zero = NODE(TEST, SIM_ZERO, ZEROES, x);
  CHECK_RESULT(NODE(SELECT, 0, y, z, .a = is_zero), X ? Z : Y);
}

/* A READ gives the value that the register had at that point of the trace. */
static void test_READ(void) {
  CHECK_NODE(NODE(READ, 0, ZEROES, ZEROES, .imm = 15), 2 * lane);
  begin();
  add_word(move_word(SFPLOADI, 4, 2, 77));
  uint16_t first = NODE(READ, 0, ZEROES, ZEROES, .imm = 4);
  add_word(move_word(SFPLOADI, 4, 2, 88));
  CHECK_RESULT(first, 77);
  begin();
  finish(NODE(READ, 0, ZEROES, ZEROES, .imm = 13));
  CHECK_FAULT(SIM_UNLOADED_CONSTANT, 13);
}

static void test_WRITE(void) {
  begin();
  NODE(WRITE, 0, ZEROES, y, .imm = 6);
  add_word(word_of(SFPNOT, 0, 6, 5, 0));
  CHECK_RESULT(NODE(READ, 0, ZEROES, ZEROES, .imm = 5), ~Y);
}

static void test_ASSIGN(void) {
  CHECK_NODE(NODE(ASSIGN, 0, y, z), Z);
  EACH(has_else, 2) {
    begin();
    begin_if(x, SIM_ZERO);
    uint16_t variable = NODE(ASSIGN, 0, SIM_L_UNSET, NODE(SFPNOT, 0, ZEROES, y));
    begin_else();
    if (has_else) variable = NODE(ASSIGN, 0, variable, z);
    end_if();
    if (has_else) {
      CHECK_RESULT(variable, X ? Z : ~Y);
      continue;
    }
    uint32_t unset = 0;
    EACH(lane, SIM_LANES) unset += X != 0;
    finish(variable);
    CHECK_FAULT(SIM_UNSET_LANES, unset);
  }
}

static void test_POSITION(void) {
  start(TANTO_FLOAT32);
  sim_machine_enter(&machine, 5);
  EACH(is_column, 2) {
    store(NODE(POSITION, is_column, ZEROES, ZEROES), RAW, 0);
    next_vector();
    machine.addressing.counter = 0;
    run_trace(SIM_SLOT_VECTORS);
    EACH(row, 32)
      EACH(column, 32) {
        uint32_t i = row / 16 * 512 + column / 16 * 256 + row % 16 * 16 + column % 16;
        CHECK_EQUAL(dst[5].words[i], is_column ? column : row);
      }
  }
}

static uint16_t times(uint16_t a, uint16_t b) { return NODE(SFPMUL, 0, a, b); }
static uint16_t plus(uint16_t a, uint16_t b) { return NODE(SFPADD, 0, a, b); }

static uint64_t cycles_until(uint16_t value) {
  finish(value);
  enum { LOADS_AND_STORE = 4 };
  return machine.cycles - LOADS_AND_STORE;
}

#define CHECK_CYCLES(value, expected) (begin(), CHECK_EQUAL(cycles_until(value), expected))

/* An instruction that reads a multiply-add's result waits a cycle for it. */
static void test_cycles(void) {
  CHECK_CYCLES(x, 0);
  CHECK_CYCLES((times(x, y), z), 0);
  CHECK_CYCLES(NODE(SFPAND, 0, x, y), 1);
  CHECK_CYCLES(times(x, y), 2);
  CHECK_CYCLES(plus(times(x, y), z), 2);
  CHECK_CYCLES(times(times(x, y), z), 4);
  CHECK_CYCLES(times(x, constant(0x40400000, SIM_LITERAL_FLOAT)), 2);
  CHECK_CYCLES(times(x, constant(0x40400000, SIM_VARIABLE_FLOAT)), 3);
  CHECK_CYCLES(times(x, constant(0x40400001, SIM_LITERAL_FLOAT)), 4);
  CHECK_CYCLES(NODE(SFPIADD, 1, ZEROES, x, .imm = -2048), 1);
  CHECK_CYCLES(NODE(SFPIADD, 1, ZEROES, x, .imm = 2048), 2);
}

static sim_plan *plan_with_alive(uint32_t count) {
  EACH(i, count) load(RAW, 0);
  EACH(i, count) store((uint16_t)(SIM_FIRST_NODE + i), RAW, 1);
  return plan_of_trace(1);
}

/* A plan's crowd is the most values that are alive at once. The machine has room for 166. */
static void test_crowds(void) {
  const uint32_t counts[] = {8, 9, 166, 167};
  EACH(i, SIM_COUNT(counts)) {
    sim_plan *plan = plan_with_alive(counts[i]);
    CHECK_EQUAL(plan->crowd, counts[i]);
    CHECK_EQUAL(plan->crowd_site, counts[i] - 1);
    CHECK_EQUAL(plan->is_too_crowded, counts[i] > 166);
    free(plan);
  }
}

/* Random programs with branches, beside what each lane would do alone. */
enum { VARIABLES = 12, OUTER = 4 };
static struct {
  uint16_t value;
  uint32_t lanes[SIM_LANES];
} variables[VARIABLES];

static void add_statements(uint32_t in_scope, uint32_t enabled, int depth) {
  for (uint32_t left = draw(6); left > 0; left--) {
    uint32_t a = draw(in_scope), b = draw(in_scope), how = draw(4), holds = 0;
    if (depth < 4 && draw(3) == 0) {
      EACH(lane, SIM_LANES) holds |= variables[a].lanes[lane] >> 31 << lane;
      begin_if(variables[a].value, SIM_NEGATIVE);
      add_statements(in_scope, enabled & holds, depth + 1);
      begin_else();
      add_statements(in_scope, enabled & ~holds, depth + 1);
      end_if();
      continue;
    }
    bool declares = in_scope < VARIABLES && draw(3) == 0;
    uint32_t to = declares ? in_scope++ : draw(in_scope);
    uint16_t value =
        how ? NODE(SFPIADD, how & 2, variables[a].value, variables[b].value) : variables[a].value;
    if (declares) variables[to].value = SIM_L_UNSET;
    variables[to].value = declares && draw(2) ? value : NODE(ASSIGN, 0, variables[to].value, value);
    EACH(lane, SIM_LANES) {
      uint32_t p = variables[a].lanes[lane], q = variables[b].lanes[lane];
      if (enabled >> lane & 1) variables[to].lanes[lane] = !how ? p : how & 2 ? q - p : q + p;
    }
  }
}

static void test_a_program(void) {
  start(TANTO_FLOAT32);
  EACH(i, OUTER) {
    EACH(lane, SIM_LANES) *element_at(2 * i, lane) = variables[i].lanes[lane] = draw(0);
    variables[i].value = load(RAW, i);
  }
  EACH(i, 3) add_statements(OUTER, SIM_ALL_LANES, 0);
  EACH(i, OUTER) store(variables[i].value, RAW, i);
  run_trace(1);
  EACH(i, OUTER)
    EACH(lane, SIM_LANES) CHECK_EQUAL(*element_at(2 * i, lane), variables[i].lanes[lane]);
}

#define TEST_NOTION(name, ...) TESTED(name)

static void tests(void) {
  SIM_SFPU_NOTIONS(TEST_NOTION)
  test_cycles();
  test_crowds();
  EACH(i, 500) test_a_program();
}

int main(void) { return on_each_path(tests); }
