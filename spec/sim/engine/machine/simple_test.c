/* The instructions of the simple unit: integers, fields of floats, flags and moves. */
#define ON_SIMPLE TESTED
#include "spec/support/machine.h"

static uint32_t exponent_of(uint32_t x) { return x >> 23 & 255; }
static uint32_t with_exponent(uint32_t x, uint32_t e) { return (x & 0x807FFFFF) | e % 256 << 23; }

static void test_SFPAND(void) {
  WHEN(word_of(SFPAND, 0, 1, 2, 0)) NEW(2) = OLD(2) & OLD(1);
}
static void test_SFPOR(void) {
  WHEN(word_of(SFPOR, 0, 13, 7, 0)) NEW(7) = OLD(7) | OLD(13);
}
static void test_SFPXOR(void) {
  WHEN(word_of(SFPXOR, 0, 15, 0, 0)) NEW(0) = OLD(0) ^ 2 * lane;
}
static void test_SFPNOT(void) {
  WHEN(word_of(SFPNOT, 0, 3, 4, 0)) NEW(4) = ~OLD(3);
}

static void test_SFPABS(void) {
  WHEN(word_of(SFPABS, 0, 1, 2, 0)) NEW(2) = (uint32_t)llabs((int32_t)OLD(1));
  WHEN(word_of(SFPABS, 0, 1, 2, 1)) NEW(2) = isnan(sim_float_of(OLD(1))) ? OLD(1) : OLD(1) & ~SIGN;
}

static void test_SFPDIVP2(void) {
  EACH(i, 8) {
    uint32_t imm = 255 - 36 * i;
    WHEN(word_of(SFPDIVP2, imm, 1, 2, 0)) NEW(2) = with_exponent(OLD(1), imm);
    WHEN(word_of(SFPDIVP2, imm, 1, 2, 1))
      NEW(2) =
          exponent_of(OLD(1)) == 255 ? OLD(1) : with_exponent(OLD(1), exponent_of(OLD(1)) + imm);
  }
}

static void test_SFPEXEXP(void) {
  EACH(mod, 16)
    WHEN(word_of(SFPEXEXP, 0, 1, 2, mod)) {
      int exponent = (int)exponent_of(OLD(1)) - (mod & 1 ? 0 : 127);
      NEW(2) = exponent;
      FLAG((mod & 2 ? exponent < 0 : true) != !!(mod & 8));
    }
}

static void test_SFPEXMAN(void) {
  WHEN(word_of(SFPEXMAN, 0, 1, 2, 0)) NEW(2) = OLD(1) % (1 << 23) + (1 << 23);
  WHEN(word_of(SFPEXMAN, 0, 1, 2, 1)) NEW(2) = OLD(1) % (1 << 23);
}

static void test_SFPSETEXP(void) {
  WHEN(word_of(SFPSETEXP, 0, 1, 2, 0)) NEW(2) = with_exponent(OLD(1), OLD(2));
  WHEN(word_of(SFPSETEXP, 200, 1, 2, 1)) NEW(2) = with_exponent(OLD(1), 200);
  WHEN(word_of(SFPSETEXP, 0, 1, 2, 2)) NEW(2) = with_exponent(OLD(1), exponent_of(OLD(2)));
}

static void test_SFPSETMAN(void) {
  WHEN(word_of(SFPSETMAN, 0, 1, 2, 0)) NEW(2) = (OLD(1) & 0xFF800000) | (OLD(2) & 0x7FFFFF);
  WHEN(word_of(SFPSETMAN, 0xABD, 1, 2, 1)) NEW(2) = (OLD(1) & 0xFF800000) | 0x55E800;
}

static void test_SFPSETSGN(void) {
  WHEN(word_of(SFPSETSGN, 0, 1, 2, 0)) NEW(2) = (OLD(1) & ~SIGN) | (OLD(2) & SIGN);
  WHEN(word_of(SFPSETSGN, 0, 1, 2, 1)) NEW(2) = OLD(1) & ~SIGN;
  WHEN(word_of(SFPSETSGN, 1, 1, 2, 1)) NEW(2) = OLD(1) | SIGN;
}

static void test_SFPIADD(void) {
  EACH(mod, 16)
    EACH(is_low, 2) {
      int imm = is_low ? -2048 : 2047;
      WHEN(word_of(SFPIADD, imm, 1, 2, mod)) {
        NEW(2) = mod & 1 ? OLD(1) + imm : mod & 2 ? OLD(1) - OLD(2) : OLD(1) + OLD(2);
        FLAG((mod & 4 ? true : NEW(2) >= SIGN) != !!(mod & 8));
      }
    }
  /* With a constant as its target, it does not set the flags either. */
  WHEN(word_of(SFPIADD, 0, 1, 10, 0)) NEW(10) = 0x3F800000;
}

static void test_SFPLZ(void) {
  for (uint32_t mod = 0; mod < 16; mod += 2)
    WHEN(word_of(SFPLZ, 0, 1, 2, mod)) {
      uint32_t x = mod & 4 ? OLD(1) & ~SIGN : OLD(1), zeroes = 32;
      for (uint32_t rest = x; rest; rest /= 2) zeroes--;
      NEW(2) = zeroes;
      FLAG((mod & 2 ? x != 0 : true) != !!(mod & 8));
    }
}

static void test_SFPSHFT(void) {
  WHEN(word_of(SFPSHFT, 0, 1, 2, 0))
    NEW(2) = OLD(1) < SIGN ? OLD(2) << OLD(1) % 32 : OLD(2) >> -OLD(1) % 32;
  WHEN(word_of(SFPSHFT, 37, 1, 2, 1)) NEW(2) = OLD(2) << 5;
  WHEN(word_of(SFPSHFT, -31, 1, 2, 1)) NEW(2) = OLD(2) >> 31;
}

static void test_SFPCAST(void) {
  WHEN(word_of(SFPCAST, 0, 1, 2, 0))
    NEW(2) = (OLD(1) & SIGN) | sim_bits_of((float)(OLD(1) & ~SIGN));
  /* It goes up if seven of the bits that it drops exceed seven random ones. */
  WHEN(word_of(SFPCAST, 0, 1, 2, 1)) {
    uint32_t size = OLD(1) & ~SIGN, unit = 1;
    while (size / unit >= 1 << 24) unit *= 2;
    bool goes_up = size % unit * 128 / unit > DRAW() / 1024 % 128;
    NEW(2) = (OLD(1) & SIGN) | (sim_bits_of((float)(size - size % unit)) + goes_up);
  }
}

static void test_SFPMOV(void) {
  const uint32_t constants[] = {0x3F56594B, 0, 0x3F800000, 0xBF800000};
  EACH(i, 4)
    WHEN(word_of(SFPMOV, 0, 8 + i, 2, 0)) NEW(2) = constants[i];
  EACH(i, 4)
    WHEN(word_of(SFPMOV, 0, 1, 8 + i, 0)) NEW(8 + i) = constants[i];
  WHEN(word_of(SFPMOV, 0, 1, 2, 0)) NEW(2) = OLD(1);
  WHEN(word_of(SFPMOV, 0, 1, 2, 1)) NEW(2) = OLD(1) ^ SIGN;
  WHEN(word_of(SFPMOV, 0, 1, 2, 2))
    EACH(any, SIM_LANES) trial.expected.registers[2][any] = trial.before.registers[1][any];
  WHEN(word_of(SFPMOV, 0, 9, 2, 8)) NEW(2) = DRAW();
  WHEN(word_of(SFPMOV, 0, 12, 2, 8)) NEW(2) = 0;

  /* After a seed, the last lane is 34 numbers on, and each lane before it two more. */
  start(TANTO_FLOAT32);
  sim_machine_seed(&machine, 12345);
  issue(word_of(SFPMOV, 0, 9, 2, 8));
  uint32_t x = 12345;
  EACH(i, 32) x = number_after(x);
  EACH(i, SIM_LANES) CHECK_EQUAL(lanes_of(2)[31 - i], x = number_after(number_after(x)));
}

static void test_SFPSWAP(void) {
  static const char *const rows[] = {"",     "<<<<", "<<>>", "<><>", "<>><",
                                     "<>>>", "><>>", ">><>", ">>><"};
  EACH(mod, SIM_COUNT(rows))
    WHEN(word_of(SFPSWAP, 0, 1, 2, mod)) {
      if (mod == 0 || (rank_of(OLD(1)) < rank_of(OLD(2))) == (rows[mod][lane / 8] == '<'))
        NEW(1) = OLD(2), NEW(2) = OLD(1);
    }
  WHEN(word_of(SFPSWAP, 0, 9, 2, 1)) NEW(2) = OLD(2) & SIGN ? OLD(2) : 0;
  WHEN(word_of(SFPSWAP, 0, 1, 9, 1)) NEW(1) = OLD(1) & SIGN ? 0 : OLD(1);
}

static void test_SFPTRANSP(void) {
  WHEN(bare_word(SFPTRANSP))
    EACH(reg, 8) NEW(reg) = trial.before.registers[reg / 4 * 4 + lane / 8][reg % 4 * 8 + lane % 8];
}

/* modes_test.c has the lanes' modes. */
static void test_SFPCONFIG(void) {
  const float usual[] = {-1, 1 / 65536.0F, -0.67487759F, -0.34484843F};
  EACH(i, 4)
    EACH(way, 4) {
      const uint32_t mods[] = {0, 1, 8, 0}, columns[] = {0xFF, 0xFF, 0x0D, 0x96};
      start(TANTO_FLOAT32);
      configure(11 + i, 7);
      enable(way == 3 ? 0xFF000096 : SIM_ALL_LANES);
      EACH(lane, SIM_LANES) lanes_of(0)[lane] = 100 + lane;
      issue(imm16_word(SFPCONFIG, way == 2 ? 0x0051 : 0, 11 + i, mods[way]));
      EACH(lane, SIM_LANES) {
        uint32_t value = way == 1 ? sim_bits_of(usual[i]) : 100 + lane % 8;
        CHECK_EQUAL(lanes_of(11 + i)[lane], columns[way] >> lane % 8 & 1 ? value : 7);
      }
    }
  WHEN(imm16_word(SFPCONFIG, 0, 9, 0)) NEW(9) = 0;
  WHEN(imm16_word(SFPCONFIG, 0, 10, 0)) NEW(10) = 0x3F800000;

  /* SFPMOV reads back the templates, the sequences, and twelve more bits. */
  start(TANTO_FLOAT32);
  EACH(which, 9) configure(which, 0x12345670 + which);
  issue(imm16_word(SFPCONFIG, 0xBEEF, 5, 1));
  EACH(which, 9) {
    issue(word_of(SFPMOV, 0, which, 1, 8));
    CHECK_EQUAL(lanes_of(1)[17], which == 5 ? 0xBEEF : which == 8 ? 0x678 : 0x12345670 + which);
  }
  const uint32_t joined[] = {0x0FF, 0x6FF, 0x078, 0x687};
  EACH(way, 4)
    EACH(is_mode, 2) {
      configure(is_mode ? 15 : 8, 0x678);
      issue(imm16_word(SFPCONFIG, 0x0FF, is_mode ? 15 : 8, 2 * way + 1));
      issue(word_of(SFPMOV, 0, is_mode ? 15 : 8, 1, 8));
      CHECK_EQUAL(lanes_of(1)[30], joined[way]);
    }
  issue(word_of(SFPMOV, 0, 15, 0, 0));
  issue(imm16_word(SFPCONFIG, 0, 4, 0));
  CHECK_FAULT(SIM_UNEVEN_MACROS, 4);
}

/* Finds the enabled lanes by writing to register 7, and seeing which lanes change. */
static uint32_t enabled_lanes(void) {
  issue(word_of(SFPMOV, 0, 9, 7, 2));
  issue(move_word(SFPLOADI, 7, 2, 1));
  uint32_t lanes = 0;
  EACH(lane, SIM_LANES) lanes |= lanes_of(7)[lane] << lane;
  return lanes;
}

static void test_SFPSETCC(void) {
  WHEN(word_of(SFPSETCC, 0, 1, 0, 0)) FLAG((int32_t)OLD(1) < 0);
  WHEN(word_of(SFPSETCC, 0, 1, 0, 2)) FLAG(OLD(1) != 0);
  WHEN(word_of(SFPSETCC, 0, 1, 0, 4)) FLAG((int32_t)OLD(1) >= 0);
  WHEN(word_of(SFPSETCC, 0, 1, 0, 6)) FLAG(OLD(1) == 0);
  EACH(bit, 2)
    WHEN(word_of(SFPSETCC, bit, 1, 0, 1)) FLAG(bit);
  WHEN(word_of(SFPSETCC, 1, 1, 0, 9)) FLAG(false);

  /* While the flags are not in use, it clears them. */
  start(TANTO_FLOAT32);
  issue(word_of(SFPENCC, 2, 0, 0, 10));
  issue(word_of(SFPSETCC, 1, 0, 0, 1));
  CHECK_EQUAL(machine.flags.set, 0);
  CHECK_EQUAL(enabled_lanes(), SIM_ALL_LANES);
}

static void test_SFPENCC(void) {
  EACH(mod, 16)
    EACH(imm, 4)
      EACH(was_used, 2) {
        start(TANTO_FLOAT32);
        enable(0x1234);
        if (!was_used) issue(word_of(SFPENCC, 0, 0, 0, 10));
        issue(word_of(SFPENCC, imm, 0, 0, mod));
        bool is_used = mod & 2 ? imm & 1 : was_used != (mod & 1), is_set = mod & 8 ? imm & 2 : true;
        CHECK_EQUAL(machine.flags.used, is_used ? SIM_ALL_LANES : 0);
        CHECK_EQUAL(machine.flags.set, is_set ? SIM_ALL_LANES : 0);
        CHECK_EQUAL(enabled_lanes(), is_set || !is_used ? SIM_ALL_LANES : 0);
      }
}

static void test_SFPCOMPC(void) {
  start(TANTO_FLOAT32);
  enable(0x00FF00FF);
  issue(bare_word(SFPCOMPC));
  CHECK_EQUAL(enabled_lanes(), 0xFF00FF00);
  issue(bare_word(SFPPUSHC));
  enable(0x0F000300);
  issue(bare_word(SFPCOMPC));
  CHECK_EQUAL(enabled_lanes(), 0xF000FC00);

  /* If the top of the stack does not use its flags, no lane is left. */
  issue(word_of(SFPENCC, 2, 0, 0, 10));
  issue(bare_word(SFPPUSHC));
  enable(1);
  issue(bare_word(SFPCOMPC));
  CHECK_EQUAL(enabled_lanes(), 0);
}

static void fill_stack(void) {
  start(TANTO_FLOAT32);
  EACH(depth, 8) {
    enable(100 + depth);
    issue(bare_word(SFPPUSHC));
    CHECK_EQUAL(enabled_lanes(), 100 + depth);
  }
}

static void test_SFPPUSHC(void) {
  fill_stack();
  CHECK_NO_FAULT();
  issue(bare_word(SFPPUSHC));
  CHECK_FAULT(SIM_FULL_FLAG_STACK, 8);
  sim_machine_leave(&machine);
  CHECK_FAULT(SIM_OPEN_FLAG_STACK, 8);
  EACH(i, 8) {
    issue(bare_word(SFPPOPC));
    CHECK_EQUAL(enabled_lanes(), 107 - i);
  }
  sim_machine_leave(&machine);
  CHECK_FAULT(SIM_LANES_LEFT_OFF, 29);
}

static void test_SFPPOPC(void) {
  const uint32_t a = 0x0000FFFF, b = 0x00FF00FF;
  const uint32_t results[] = {b,      b,       ~b,      a & b, a | b,    a & ~b, a | ~b, ~a & b,
                              ~a | b, ~a & ~b, ~a | ~b, a ^ b, ~(a ^ b), ~a,     ~0U,    0};
  EACH(mod, 16) {
    start(TANTO_FLOAT32);
    enable(b);
    issue(bare_word(SFPPUSHC));
    enable(a);
    issue(word_of(SFPPOPC, 0, 0, 0, mod));
    CHECK_EQUAL(enabled_lanes(), results[mod]);
    CHECK_EQUAL(machine.depth, mod != 0);
  }

  /* The top of an empty stack does not use its flags. */
  start(TANTO_FLOAT32);
  enable(a);
  issue(word_of(SFPPOPC, 0, 0, 0, 3));
  CHECK_EQUAL(enabled_lanes(), SIM_ALL_LANES);
  issue(bare_word(SFPPOPC));
  CHECK_FAULT(SIM_EMPTY_FLAG_STACK, 0);

  /* Reading the top of a full stack without popping it overwrites its bottom. */
  fill_stack();
  issue(word_of(SFPPOPC, 0, 0, 0, 1));
  EACH(i, 8) issue(bare_word(SFPPOPC));
  CHECK_EQUAL(enabled_lanes(), 107);
}

static void tests(void) { TEST_INSTRUCTIONS() }

int main(void) { return on_each_path(tests); }
