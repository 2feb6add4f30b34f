/* Loads and stores, in every format and for each width of DST. */
#define ON_LOAD TESTED
#define ON_STORE TESTED
#include "spec/support/machine.h"

/* clang-format off */
enum { OWN, FP16, BF16, FP32, INT32, INT8, UINT16, HI16, INT16, LO16, INT32_ALL, ZERO, INT32_SM,
       INT8_COMP, LO16_ONLY, HI16_ONLY };
/* clang-format on */

static const tanto_data_format precisions[] = {TANTO_FLOAT32, TANTO_BFLOAT16, TANTO_FLOAT16};
static const uint32_t own_formats[] = {FP32, BF16, FP16};

/* On the chip an element has 32 bits, of which a 16-bit DST has the high ones. They hold the sign,
   then the fraction, and then the exponent. The machine holds the float that they mean. */
static uint32_t as_bfloat16(uint32_t x) {
  return (x & 0x8000FFFF) | (x >> 16 & 255) << 23 | (x >> 24 & 127) << 16;
}
static uint32_t from_bfloat16(uint32_t x) {
  return (x & 0x8000FFFF) | (x >> 23 & 255) << 16 | (x >> 16 & 127) << 24;
}
static uint32_t as_float16(uint32_t x) {
  uint32_t exponent = x >> 16 & 31;
  return (x & SIGN) | (exponent ? exponent + 112 : 0) << 23 | (x >> 21 & 1023) << 13;
}
static uint32_t as_held(uint32_t x) {
  tanto_data_format precision = machine.dst.precision;
  if (precision == TANTO_FLOAT16) return as_float16(x);
  return as_bfloat16(precision == TANTO_FLOAT32 ? x : x & 0xFFFF0000);
}

static uint32_t negated_by(uint32_t x, uint32_t size) { return x & SIGN ? -size : size; }

static uint32_t loaded(uint32_t format, uint32_t x, uint32_t old) {
  switch (format) {
  case FP16: return as_float16(x);
  case BF16: return as_bfloat16(x) & 0xFFFF0000;
  case INT8: return (x & SIGN) | (x >> 21 & 127);
  case INT8_COMP: return negated_by(x, x >> 21 & 1023);
  case INT16: return (x & SIGN) | (x >> 16 & 32767);
  case UINT16:
  case LO16: return x >> 16;
  case HI16: return x & 0xFFFF0000;
  case LO16_ONLY: return (old & 0xFFFF0000) | x >> 16;
  case HI16_ONLY: return (old & 0xFFFF) | (x & 0xFFFF0000);
  case ZERO: return 0;
  case INT32_SM: return negated_by(x, as_bfloat16(x) & ~SIGN);
  default: return as_bfloat16(x);
  }
}

static uint32_t stored(uint32_t format, uint32_t x, uint32_t old) {
  uint32_t sign = x & SIGN, exponent = x >> 23 & 255, low = old & 0xFFFF;
  switch (format) {
  case FP16:
    if (exponent < 113 || exponent > 143) return sign | (exponent > 143 ? 0x7FFF0000 : 0) | low;
    return sign | (x >> 13 & 1023) << 21 | (exponent - 112) << 16 | low;
  case BF16: return (exponent ? from_bfloat16(x) & 0xFFFF0000 : sign) | low;
  case FP32: return exponent ? from_bfloat16(x) : sign;
  case INT8: return sign | x % 1024 << 21 | 16 << 16 | low;
  case INT8_COMP: return sign | negated_by(x, x) % 1024 << 21 | 16 << 16 | low;
  case INT16: return sign | x % 32768 << 16 | low;
  case UINT16:
  case LO16_ONLY: return x << 16 | low;
  case HI16_ONLY: return (x & 0xFFFF0000) | low;
  case HI16: return x;
  case LO16: return x << 16 | x >> 16;
  case ZERO: return low;
  case INT32_SM: return from_bfloat16(sign | negated_by(x, x));
  default: return from_bfloat16(x);
  }
}

static bool is_wide(uint32_t format, bool stores) {
  return format == FP32 || format == INT32 || format == INT32_ALL || format == INT32_SM ||
         (stores && (format == HI16 || format == LO16));
}

static void check_transfer(uint32_t op, uint32_t precision, uint32_t mod, uint32_t lanes) {
  static sim_tile expected[SIM_MACHINE_SLOTS];
  uint32_t format = mod ? mod : own_formats[precision], address = draw(512) * 2;
  uint32_t cells[SIM_LANES], old[SIM_LANES];
  start(precisions[precision]);
  machine.dst.shows_high_halves = true;
  fill(5, 0);
  enable(lanes);
  EACH(lane, SIM_LANES) {
    *element_at(address, lane) = as_held(cells[lane] = from_bfloat16(any_bits()));
    lanes_of(5)[lane] = old[lane] = any_bits();
  }
  memcpy(expected, dst, sizeof dst);
  issue(move_word(op, 5, mod, STAY | address));
  if (precision > 0 && is_wide(format, op == SFPSTORE)) {
    CHECK_FAULT(SIM_WRONG_WIDTH, 32);
    return;
  }
  EACH(lane, SIM_LANES) {
    bool moves = lanes >> lane & 1 || format == INT32_ALL;
    uint32_t x = cells[lane], *element = element_at(address, lane);
    CHECK_EQUAL(lanes_of(5)[lane],
                moves && op == SFPLOAD ? loaded(format, x, old[lane]) : old[lane]);
    CHECK_EQUAL(*element, as_held(moves && op == SFPSTORE ? stored(format, old[lane], x) : x));
    *element = as_held(x);
  }
  CHECK(dst_equals(expected));
}

static void check_formats(uint32_t op) {
  EACH(precision, 3)
    EACH(format, 16)
      EACH(round, 8) check_transfer(op, precision, format, round % 2 ? draw(0) : SIM_ALL_LANES);

  start(TANTO_FLOAT32);
  issue(move_word(op, op == SFPLOAD ? 1 : 9, UINT16, STAY));
  CHECK_FAULT(SIM_WRONG_WIDTH, 16);
  sim_machine_leave(&machine);
  issue(move_word(op, 9, OWN, STAY));
  CHECK_FAULT(SIM_NO_OFFSET, 0);
}

static void test_SFPLOAD(void) {
  check_formats(SFPLOAD);
  WHEN(move_word(SFPLOAD, 10, FP32, STAY)) NEW(10) = 0x3F800000;

  /* Vector 3 of slot 2 is the odd columns of its rows 4 to 7. */
  start(TANTO_FLOAT32);
  sim_machine_enter(&machine, 2);
  SIM_EACH_ELEMENT(i) dst[2].words[i] = (uint32_t)i;
  issue(move_word(SFPLOAD, 1, INT32, STAY | 6));
  EACH(lane, SIM_LANES) CHECK_EQUAL(lanes_of(1)[lane], 65 + 2 * lane);
  /* This format takes only two bits from the counter. */
  issue(word_of(INCRWC, 14 << 2, 0, 0, 0));
  issue(move_word(SFPLOAD, 1, INT32_ALL, STAY | 4));
  CHECK_EQUAL(lanes_of(1)[0], 65);
  /* An address has ten bits. */
  issue(move_word(SFPLOAD, 1, INT32, STAY | (1024 - 10)));
  CHECK_EQUAL(lanes_of(1)[0], 64);
}

static uint32_t after_store(tanto_data_format precision, float x) {
  start(precision);
  fill(1, sim_bits_of(x));
  issue(move_word(SFPSTORE, 1, OWN, STAY));
  return *element_at(0, 31);
}

static void test_SFPSTORE(void) {
  check_formats(SFPSTORE);
  CHECK_EQUAL(after_store(TANTO_BFLOAT16, 2 - 0x1p-23F), sim_bits_of(2 - 0x1p-7F));
  CHECK_EQUAL(after_store(TANTO_FLOAT16, 2 - 0x1p-23F), sim_bits_of(2 - 0x1p-10F));
  CHECK_EQUAL(after_store(TANTO_FLOAT16, -1e9F), sim_bits_of(-131008));
  CHECK_EQUAL(after_store(TANTO_FLOAT32, -0x1p-127F), SIGN);

  start(TANTO_FLOAT32);
  enable(0xFF);
  fill(1, 7);
  issue(move_word(SFPSTORE, 1, INT32, STAY));
  CHECK_NO_FAULT();
  enable(0x7FF);
  issue(word_of(SFPNOT, 0, 1, 2, 0));
  issue(move_word(SFPSTORE, 2, INT32, STAY));
  CHECK_FAULT(SIM_UNSET_LANES, 3);
}

static void test_SFPLOADI(void) {
  EACH(i, 12) {
    uint32_t imm = i < 4 ? 0x7FFF * (i % 2) + 0x8000 * (i / 2) : draw(65536);
    double size = ldexp(1024 + imm % 1024, (int)(imm / 1024 % 32) - 25);
    WHEN(move_word(SFPLOADI, 3, 0, imm)) NEW(3) = imm << 16;
    WHEN(move_word(SFPLOADI, 3, 1, imm)) NEW(3) = sim_bits_of((float)(imm & 0x8000 ? -size : size));
    WHEN(move_word(SFPLOADI, 3, 2, imm)) NEW(3) = imm;
    WHEN(move_word(SFPLOADI, 3, 4, imm)) NEW(3) = imm & 0x8000 ? imm - 65536 : imm;
    WHEN(move_word(SFPLOADI, 3, 8, imm)) NEW(3) = imm << 16 | (OLD(3) & 0xFFFF);
    WHEN(move_word(SFPLOADI, 3, 10, imm)) NEW(3) = (OLD(3) & 0xFFFF0000) | imm;
  }
  EACH(mod, 16) {
    issue(move_word(SFPLOADI, 3, mod, 0));
    if (mod > 2 && mod != 4 && mod != 8 && mod != 10)
      CHECK_FAULT(SIM_UNDEFINED_MODE, 0x71300000 + (mod << 16));
  }
}

/* This is a macro's own load. macros_test.c has the instructions that it schedules. */
static void test_SFPLOADMACRO(void) {
  EACH(macro, 4)
    EACH(reg, 8) {
      start(TANTO_FLOAT32);
      configure(4 + macro, 0);
      fill(reg, 0);
      enable(0xFFFF0000);
      EACH(lane, SIM_LANES) *element_at(70, lane) = SIGN | lane;
      issue(move_word(SFPLOADMACRO, macro * 4 + reg % 4, INT32_SM, STAY | 70 | reg / 4));
      EACH(lane, SIM_LANES) CHECK_EQUAL(lanes_of(reg)[lane], lane < 16 ? 0 : -lane);
    }
}

static void test_SFPNOP(void) { CHECK_CHANGES_NOTHING(bare_word(SFPNOP)); }

static void tests(void) { TEST_INSTRUCTIONS() }

int main(void) { return on_each_path(tests); }
