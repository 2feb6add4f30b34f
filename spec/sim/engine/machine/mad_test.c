/* The multiply-add, and the instructions that are made of it. */
#define ON_MAD TESTED
#include "spec/support/machine.h"

/* Eighths up to 5, whose sums and products are exact. */
static uint32_t eighths(void) { return sim_bits_of(((float)draw(81) - 40) / 8); }

/* A float whose product with another such is neither huge nor tiny. */
static uint32_t ordinary(void) {
  return (draw(0) & ~0U << draw(2) * draw(23) & 0x807FFFFF) | (112 + draw(30)) << 23;
}

/* The chip has no -0. */
static uint32_t result_of(double x) { return x == 0 ? 0 : sim_bits_of((float)x); }
static uint32_t mad(uint32_t a, uint32_t b, uint32_t c) {
  return result_of((double)sim_float_of(a) * sim_float_of(b) + sim_float_of(c));
}

static uint32_t three(uint32_t op, uint32_t a, uint32_t b, uint32_t c, uint32_t d, uint32_t mod) {
  return word_of(op, a << 4 | b, c, d, mod);
}

/* Computes a * b + c in one lane. The other lanes hold ordinary numbers, so the machine's fast path
   for such vectors must notice this lane. */
static uint32_t on_chip(float a, float b, float c) {
  const float operands[] = {a, b, c};
  uint32_t odd_one = draw(SIM_LANES);
  start(TANTO_FLOAT32);
  EACH(reg, 3) {
    fill(reg, sim_bits_of(3));
    lanes_of(reg)[odd_one] = sim_bits_of(operands[reg]);
  }
  issue(three(SFPMAD, 0, 1, 2, 3, 0));
  EACH(lane, SIM_LANES) CHECK(lane == odd_one || lanes_of(3)[lane] == sim_bits_of(12));
  return lanes_of(3)[odd_one];
}

#define CHECK_MAD(a, b, c, expected) CHECK_EQUAL(on_chip(a, b, c), sim_bits_of(expected))
#define CHECK_NAN(a, b, c) CHECK_EQUAL(on_chip(a, b, c) & 0x7F800001, 0x7F800001)

static void test_departures_from_ieee(void) {
  /* The product is not rounded to a float, but it keeps only three more bits, the last sticky. */
  CHECK_MAD(1 + 0x1p-12F, 1 + 0x1p-12F, -1, 0x1p-11F + 0x1p-24F);
  CHECK_MAD(1 + 0x1p-23F, 1 + 0x1p-23F, -1 - 0x1p-22F, 0x1p-26F);
  /* An addend breaks a tie, unless it is shifted wholly out. */
  CHECK_MAD(1 + 0x1p-12F, 1 + 0x1p-12F, 0x1p-26F, 1 + 0x1p-11F + 0x1p-23F);
  CHECK_MAD(1 + 0x1p-12F, 1 + 0x1p-12F, 0x1p-27F, 1 + 0x1p-11F);
  /* A sum that grows by two bits loses the 2^-25 that would break its tie. */
  CHECK_MAD(1.75F + 0x1p-12F, 1.75F + 0x1p-13F, 1 + 0x1p-22F, 4.0625F + 21 * 0x1p-15F);

  CHECK_MAD(0x1p-127F, 0x1p100F, 0, 0);
  CHECK_MAD(1, 0x1p-126F, 0x1p-127F, 0x1p-126F);
  CHECK_MAD(-0x1p-100F, 0x1p-27F, 0, 0);
  CHECK_MAD(-1.5F, 0x1p-126F, 0x1p-126F, 0);
  CHECK_MAD(-1, 0, -0.0F, 0);
  CHECK_MAD(-3, 5, 15, 0);
  /* The product alone can underflow or overflow. */
  CHECK_MAD(0x1p-64F, 0x1p-64F, 0x1p-126F, 0x1p-126F);
  CHECK_MAD(0x1p127F, 2, -0x1p127F, INFINITY);
  CHECK_MAD(0x1p127F, -1.5F, -0x1p127F, -INFINITY);

  CHECK_MAD(-INFINITY, 2, 5, -INFINITY);
  CHECK_MAD(2, 3, -INFINITY, -INFINITY);
  CHECK_NAN(INFINITY, 0, 1);
  CHECK_NAN(0x1p-130F, INFINITY, 1);
  CHECK_NAN(INFINITY, 1, -INFINITY);
  CHECK_NAN(0x1p127F, 4, -INFINITY);
  CHECK_NAN(NAN, 0, 0);
  CHECK_NAN(1, 1, NAN);
}

/* Register r holds r + 1, and register 7 names another register in each lane. */
static void start_indirect(void) {
  start(TANTO_FLOAT32);
  for (uint32_t reg = 12; reg < 15; reg++) configure(reg, sim_bits_of((float)reg + 1));
  EACH(reg, 8) fill(reg, sim_bits_of((float)reg + 1));
  enable(0xFFFFFFF7);
  EACH(lane, SIM_LANES) lanes_of(0)[lane] = sim_bits_of(1), lanes_of(7)[lane] = 0x50 + lane;
  trial.before = take_snapshot();
}

/* The word must write its result, in each lane, to the register that register 7 names there. */
static void check_scatters(uint32_t word, float result) {
  start_indirect();
  issue(word);
  EACH(reg, 16)
    EACH(lane, SIM_LANES) {
      bool is_named = reg == lane % 16 && reg < 8 && lane != 3;
      CHECK_EQUAL(lanes_of(reg)[lane], is_named ? sim_bits_of(result) : OLD(reg));
    }
}

static void check_three_operands(uint32_t op) {
  WHEN_AMONG(eighths, three(op, 0, 12, 2, 3, 0)) NEW(3) = mad(OLD(0), OLD(12), OLD(2));
  WHEN_AMONG(eighths, three(op, 5, 5, 5, 5, 0)) NEW(5) = mad(OLD(5), OLD(5), OLD(5));
  check_scatters(three(op, 1, 2, 3, 4, 8), 2 * 3 + 4);
  start_indirect();
  issue(three(op, 5, 1, 9, 4, 4));
  EACH(lane, SIM_LANES) {
    bool is_denormal = lane % 16 == 7 || lane % 16 == 15;
    uint32_t twice = is_denormal ? 0 : mad(OLD(lane % 16), sim_bits_of(2), 0);
    CHECK_EQUAL(lanes_of(4)[lane], lane == 3 ? OLD(4) : twice);
  }
}

static void test_SFPMAD(void) {
  check_three_operands(SFPMAD);
  test_departures_from_ieee();

  const uint32_t readers[] = {word_of(SFPMOV, 0, 3, 4, 0), move_word(SFPLUT, 5, 0, 0),
                              word_of(SFPLUTFP32, 0, 0, 5, 0), bare_word(SFPTRANSP)};
  EACH(i, SIM_COUNT(readers)) {
    start_indirect();
    issue(three(SFPMAD, 0, 1, 2, 3, 0));
    issue(readers[i]);
    CHECK_FAULT(SIM_EARLY_READ, 3);
  }
  issue(three(SFPMAD, 0, 1, 2, 3, 0));
  issue(word_of(SFPMOV, 0, 2, 3, 0));
  issue(three(SFPMAD, 0, 1, 2, 3, 0));
  issue(bare_word(SFPNOP));
  issue(word_of(SFPMOV, 0, 3, 4, 0));
  CHECK_NO_FAULT();
}

/* Alone, a sum or a product is IEEE's. */
static void test_SFPADD(void) {
  check_three_operands(SFPADD);
  EACH(i, 20)
    WHEN_AMONG(ordinary, three(SFPADD, 10, 1, 2, 3, 0))
      NEW(3) = result_of(sim_float_of(OLD(1)) + sim_float_of(OLD(2)));
}

static void test_SFPMUL(void) {
  check_three_operands(SFPMUL);
  EACH(i, 20)
    WHEN_AMONG(ordinary, three(SFPMUL, 1, 2, 9, 3, 0)) NEW(3) = mad(OLD(1), OLD(2), 0);
}

static void test_SFPMULI(void) {
  WHEN_AMONG(ordinary, imm16_word(SFPMULI, 0xC049, 6, 0)) NEW(6) = mad(OLD(6), 0xC0490000, 0);
  check_scatters(imm16_word(SFPMULI, 0x4040, 4, 8), 5 * 3);
}

static void test_SFPADDI(void) {
  WHEN_AMONG(ordinary, imm16_word(SFPADDI, 0xC049, 6, 0))
    NEW(6) = result_of(sim_float_of(OLD(6)) - 3.140625F);
  check_scatters(imm16_word(SFPADDI, 0x4040, 4, 8), 5 + 3);
}

static uint32_t on_line(uint32_t x, double slope, double start_at, bool keeps_sign) {
  uint32_t y = result_of(slope * fabsf(sim_float_of(x)) + start_at);
  return keeps_sign ? (y & ~SIGN) | (x & SIGN) : y;
}

static uint32_t piece_of(uint32_t x) { return (uint32_t)fminf(fabsf(sim_float_of(x)), 2); }

/* A trial draws 3 constants, and then each lane of registers 0 to 7. This gives an argument for
   register 3, and the table entry for all the others. */
static uint32_t among_tables(uint32_t entry) {
  static uint32_t calls;
  enum { CONSTANTS = 3, CALLS = CONSTANTS + 8 * SIM_LANES };
  return (calls++ % CALLS - CONSTANTS) / SIM_LANES == 3 ? eighths() : entry;
}

static uint32_t bytes(void) { return among_tables(draw(0) | (draw(8) ? 0 : 0xFF << 8 * draw(2))); }

static double value_of_byte(uint32_t x) {
  return x % 256 == 255 ? 0 : (x & 128 ? -1 : 1) * ldexp(16 + x % 16, -4 - (int)(x / 16 % 8));
}

static void test_SFPLUT(void) {
  EACH(keeps_sign, 2)
    WHEN_AMONG(bytes, move_word(SFPLUT, 5, 4 * keeps_sign, 0)) {
      uint32_t entry = OLD(piece_of(OLD(3)));
      NEW(5) = on_line(OLD(3), value_of_byte(entry >> 8), value_of_byte(entry), keeps_sign);
    }
  /* The entry is 3.0, whose low bytes both mean 1. */
  check_scatters(move_word(SFPLUT, 5, 8, 0), 1 * 4 + 1);
}

/* These 16-bit floats are near each other in size, or have the exponent that means 0. */
static uint32_t some_half(void) { return (draw(0) & 0x83FF) | (draw(8) ? 12 + draw(6) : 31) << 10; }
static uint32_t halves(void) { return among_tables(some_half() << 16 | some_half()); }

static double value_of_half(uint32_t x) {
  int exponent = (int)(x >> 10 & 31);
  return exponent == 31 ? 0 : (x & 0x8000 ? -1 : 1) * ldexp(1024 + x % 1024, exponent - 25);
}

static void test_SFPLUTFP32(void) {
  EACH(keeps_sign, 2) {
    WHEN_AMONG(eighths, word_of(SFPLUTFP32, 0, 0, 7, 4 * keeps_sign)) {
      uint32_t i = piece_of(OLD(3));
      NEW(7) = on_line(OLD(3), sim_float_of(OLD(i)), sim_float_of(OLD(4 + i)), keeps_sign);
    }
    EACH(table, 2)
      WHEN_AMONG(halves, word_of(SFPLUTFP32, 0, 0, 7, 4 * keeps_sign + 2 + table)) {
        const float middles[] = {0.5F, 1.5F, table ? 4 : 3};
        uint32_t i = piece_of(OLD(3)), shift = fabsf(sim_float_of(OLD(3))) < middles[i] ? 0 : 16;
        NEW(7) = on_line(OLD(3), value_of_half(OLD(i) >> shift), value_of_half(OLD(4 + i) >> shift),
                         keeps_sign);
      }
    /* By a fault of the chip's, this table's target is always indirect. */
    WHEN_AMONG(halves, word_of(SFPLUTFP32, 0, 0, 6, 4 * keeps_sign + 10)) {
      uint32_t entry = OLD(piece_of(OLD(3))), to = OLD(7) % 16;
      if (to < 8)
        NEW(to) = on_line(OLD(3), value_of_half(entry >> 16), value_of_half(entry), keeps_sign);
    }
  }
  check_scatters(word_of(SFPLUTFP32, 0, 0, 5, 8), 3 * 4 + 7);
  /* A half of all zeroes is 2^-15. */
  start(TANTO_FLOAT32);
  EACH(reg, 8) fill(reg, 0);
  issue(word_of(SFPLUTFP32, 0, 0, 7, 2));
  CHECK_EQUAL(lanes_of(7)[0], sim_bits_of(0x1p-15F));
}

static void tests(void) { TEST_INSTRUCTIONS() }

int main(void) { return on_each_path(tests); }
