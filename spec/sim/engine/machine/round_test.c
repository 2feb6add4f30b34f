/* The instructions of the unit that rounds and shuffles. */
#define ON_ROUND TESTED
#include "spec/support/machine.h"

/* The fraction counts in 23 bits. To nearest, the threshold is a half, so ties go away from 0. */
static double rounded(double size, uint32_t threshold) {
  return floor(size) + (floor((size - floor(size)) * 0x1p23) >= threshold);
}

static uint32_t to_bits(uint32_t x, int kept, uint32_t threshold) {
  float size = fabsf(sim_float_of(x));
  if (size < 0x1p-126F) return 0;
  if (!isfinite(size)) return (x & SIGN) | 0x7F800000;
  double unit = ldexp(1, ilogbf(size) - kept), near = rounded(size / unit, threshold) * unit;
  return (x & SIGN) | sim_bits_of(near >= 0x1p128 ? INFINITY : (float)near);
}

static uint32_t to_integer(uint32_t x, double size, uint32_t most, uint32_t threshold) {
  uint32_t whole = size < most ? (uint32_t)fmin(rounded(size, threshold), most) : most;
  return whole && (most == 127 || most == 32767) ? (x & SIGN) | whole : whole;
}

static uint32_t converted(uint32_t x, uint32_t kind, uint32_t shift, uint32_t threshold) {
  static const uint32_t most[] = {0, 0, 255, 127, 255, 127, 65535, 32767};
  if (kind < 2) return to_bits(x, kind ? 7 : 10, threshold);
  if (kind == 4 || kind == 5)
    return to_integer(x, ldexp(x & ~SIGN, -(int)(shift % 32)), most[kind], threshold);
  return fabsf(sim_float_of(x)) < 0.5F
             ? 0
             : to_integer(x, fabsf(sim_float_of(x)), most[kind], threshold);
}

static uint32_t to_nearest(uint32_t kind, float x) {
  start(TANTO_FLOAT32);
  fill(1, sim_bits_of(x));
  issue(word_of(SFP_STOCH_RND, 0, 1, 2, kind));
  return lanes_of(2)[9];
}

/* The instruction draws a random number even when it rounds to nearest. */
static void test_SFP_STOCH_RND(void) {
  EACH(is_random, 2)
    EACH(kind, 8)
      EACH(imm, kind == 4 || kind == 5 ? 33 : 1) {
        uint32_t fields = is_random << 9 | (imm ? imm - 1 : 0) << 4 | 3;
        WHEN(word_of(SFP_STOCH_RND, fields, 1, 2, imm ? kind + 8 : kind)) {
          uint32_t random = DRAW() % (1 << 23);
          NEW(2) = converted(OLD(1), kind, imm ? imm - 1 : OLD(3), is_random ? random : 1 << 22);
        }
      }
  CHECK_EQUAL(to_nearest(1, 1 + 0x1p-8F), sim_bits_of(1 + 0x1p-7F));
  CHECK_EQUAL(to_nearest(0, -1 - 0x1p-11F), sim_bits_of(-1 - 0x1p-10F));
  CHECK_EQUAL(to_nearest(1, NAN), sim_bits_of(INFINITY));
  CHECK_EQUAL(to_nearest(3, -2.5F), SIGN | 3);
  CHECK_EQUAL(to_nearest(2, -2.5F), 3);
  CHECK_EQUAL(to_nearest(7, -0.49F), 0);
  CHECK_EQUAL(to_nearest(6, 1e9F), 65535);
}

static uint32_t rotated(uint32_t reg, uint32_t lane) {
  return trial.before.registers[reg][lane / 8 * 8 + (lane + 7) % 8];
}

static void test_SFPSHFT2(void) {
  EACH(mod, 3)
    WHEN(word_of(SFPSHFT2, 0, 2, 0, mod)) {
      EACH(reg, 3) NEW(reg) = OLD(reg + 1);
      NEW(3) = mod == 2           ? rotated(2, lane)
               : mod && lane < 24 ? trial.before.registers[0][lane + 8]
                                  : 0;
    }
  WHEN(word_of(SFPSHFT2, 0, 1, 1, 3)) NEW(1) = rotated(1, lane);
  WHEN(word_of(SFPSHFT2, 0, 1, 2, 4)) NEW(2) = lane % 8 ? rotated(1, lane) : 0;
  WHEN(word_of(SFPSHFT2, 5, 1, 2, 5))
    NEW(2) = OLD(1) < SIGN ? OLD(5) << OLD(1) % 32 : OLD(5) >> -OLD(1) % 32;
  /* The low bits of the count also name the register. */
  WHEN(word_of(SFPSHFT2, 19, 0, 2, 6)) NEW(2) = OLD(3) << 19;
  WHEN(word_of(SFPSHFT2, -11, 0, 2, 6)) NEW(2) = OLD(5) >> 11;

  /* By a fault of the chip's, a shift takes in what was last rotated. */
  start(TANTO_FLOAT32);
  issue(word_of(SFPSHFT2, 0, 15, 9, 3));
  issue(word_of(SFPSHFT2, 0, 10, 2, 4));
  EACH(lane, SIM_LANES) CHECK_EQUAL(lanes_of(2)[lane], lane % 8 ? 0x3F800000 : 2 * (lane + 7));
  issue(word_of(SFPSHFT2, 0, 10, 2, 7));
  CHECK_FAULT(SIM_UNDEFINED_MODE, 0x94000A27);
}

static void tests(void) { TEST_INSTRUCTIONS() }

int main(void) { return on_each_path(tests); }
