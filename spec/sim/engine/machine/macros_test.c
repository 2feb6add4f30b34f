/* What SFPLOADMACRO schedules, and when that runs. */
#include "sim/tables/sfpu_ops.h"
#include "spec/support/machine.h"

enum { SIMPLE, MAD, ROUND, STORE };
enum { NO_OPERATION = 2, PLAIN_STORE, TEMPLATE, TO_16 = 0x40, AS_B = 0x80 };
enum { SEQUENCE = 4, MISC = 8, RAW = 4, LOADS_FORMAT = 16, COUNTS_INSTRUCTIONS = 256 };

/* The byte of a sequence that gives a unit something to do after a delay. */
static uint32_t on(uint32_t unit, uint32_t what, uint32_t delay) {
  return (what | delay << 3) << 8 * unit;
}

/* Each element at address 2v holds the float 10 + v, and register r the float r. */
static void start_with(uint32_t sequence, uint32_t misc) {
  start(TANTO_FLOAT32);
  configure(SEQUENCE, sequence);
  configure(MISC, misc);
  EACH(reg, 8) fill(reg, sim_bits_of((float)reg));
  EACH(v, 32)
    EACH(lane, SIM_LANES) *element_at(2 * v, lane) = sim_bits_of(10 + (float)v);
}

static void run_macro(uint32_t macro, uint32_t reg, uint32_t address) {
  issue(move_word(SFPLOADMACRO, macro * 4 + reg % 4, 0, STAY | address | reg / 4));
}

static uint32_t negation_into(uint32_t d) { return word_of(SFPMOV, 0, 0, d, 1); }

#define CHECK_REGISTER(reg, x) CHECK_EQUAL(lanes_of(reg)[19], sim_bits_of(x))
#define CHECK_STORED(address, x) CHECK_EQUAL(*element_at(address, 19), sim_bits_of(x))

static void test_delays(void) {
  EACH(delay, 8)
    EACH(by_instructions, 2)
      EACH(is_vector, 2) {
        start_with(on(SIMPLE, TEMPLATE, delay), by_instructions * COUNTS_INSTRUCTIONS);
        issue(negation_into(12));
        run_macro(0, 5, 0);
        bool is_stuck = by_instructions && !is_vector && delay > 0;
        EACH(cycle, 10) {
          CHECK_REGISTER(5, cycle > delay && !is_stuck ? -10 : 10);
          issue(bare_word(is_vector ? SFPNOP : NOP));
        }
      }
}

/* If one unit's delay counts instructions instead of cycles, every unit's delay does. */
static void test_mixed_delays(void) {
  start_with(on(SIMPLE, TEMPLATE, 1) | on(STORE, PLAIN_STORE, 2), COUNTS_INSTRUCTIONS << STORE);
  issue(negation_into(12));
  run_macro(0, 1, 0);
  sim_machine_idle(&machine);
  CHECK_REGISTER(1, 10);
  issue(bare_word(SFPNOP));
  issue(bare_word(NOP));
  CHECK_REGISTER(1, -10);
  CHECK_STORED(0, 10);
  issue(bare_word(SFPNOP));
  issue(bare_word(NOP));
  CHECK_STORED(0, -10);
}

/* One word for each vector gives round(2 * -x + 3), with all five units busy at once. */
static void test_pipeline(void) {
  start_with(on(SIMPLE, TEMPLATE, 0) | on(MAD, TEMPLATE + 1 + AS_B, 1) |
                 on(ROUND, TEMPLATE + 2 + TO_16, 3) | on(STORE, PLAIN_STORE + TO_16, 4),
             RAW);
  configure(13, sim_bits_of(2));
  configure(14, sim_bits_of(3));
  issue(negation_into(12));
  issue(word_of(SFPMAD, 13 << 4, 14, 13, 0));
  issue(word_of(SFP_STOCH_RND, 0, 0, 14, 3));
  issue(bare_word(SETC16) | (23 + 6) << 16 | 2);
  enable(~1U);
  machine.cycles = 0;
  EACH(v, 32) issue(move_word(SFPLOADMACRO, v % 4, 0, 2 << 14));
  sim_machine_idle(&machine);
  CHECK_EQUAL(machine.cycles, 32 + 5);
  EACH(v, 32)
    EACH(lane, SIM_LANES)
      CHECK_EQUAL(*element_at(2 * v, lane),
                  lane ? SIGN | (17 + 2 * v) : sim_bits_of(10 + (float)v));
}

static void check_operands(uint32_t unit, uint32_t word, uint32_t how, float result) {
  start_with(on(unit, TEMPLATE + 3 + how, 0), 0);
  configure(3, word);
  run_macro(0, 6, 0);
  sim_machine_idle(&machine);
  CHECK_REGISTER(how & TO_16 ? 16 : 6, result);
  if (how & TO_16) CHECK_REGISTER(6, 10);
  for (uint32_t reg = 1; reg < 6; reg++) CHECK_REGISTER(reg, (float)reg);
}

static void test_operands(void) {
  const uint32_t mad = word_of(SFPMAD, 0x23, 4, 5, 0), add_3 = imm16_word(SFPADDI, 0x4040, 5, 0);
  check_operands(MAD, mad, 0, 2 * 3 + 10);
  check_operands(MAD, mad, AS_B, 2 * 10 + 4);
  check_operands(MAD, mad | 8, AS_B | TO_16, 2 * 10 + 4);
  check_operands(MAD, add_3, 0, 10 + 3);
  check_operands(MAD, add_3, AS_B, 5 + 3);
  /* The exponent of b, with the fraction of c. */
  check_operands(SIMPLE, word_of(SFPSETEXP, 0, 3, 5, 2), 0, 5);
  check_operands(SIMPLE, word_of(SFPSETEXP, 0, 3, 5, 2), AS_B, 12);
  check_operands(ROUND, word_of(SFPSHFT2, -1, 0, 5, 6), AS_B, sim_float_of(sim_bits_of(10) / 2));
  /* Both of a swap's results go to the loaded register, where upstream's fast exp needs the
     greater. */
  check_operands(SIMPLE, word_of(SFPSWAP, 0, 0, 10, 1), 0, 10);
  /* A unit does nothing with another's instruction. */
  check_operands(SIMPLE, mad, 0, 10);
}

static void test_stores(void) {
  start_with(on(STORE, TEMPLATE + AS_B, 0), 0);
  configure(0, move_word(SFPSTORE, 3, RAW, 40));
  run_macro(0, 1, 6);
  sim_machine_idle(&machine);
  CHECK_STORED(6, 3);
  CHECK_STORED(40, 30);

  /* Format 11 stores zeroes, unless this macro's bit asks for the load's format. */
  EACH(macro, 4)
    EACH(bit, 4) {
      start(TANTO_BFLOAT16);
      configure(SEQUENCE + macro, on(STORE, PLAIN_STORE, 0));
      configure(MISC, 11 | LOADS_FORMAT << bit);
      *element_at(0, 19) = sim_bits_of(7);
      run_macro(macro, 1, 0);
      sim_machine_idle(&machine);
      CHECK_STORED(0, macro == bit ? 7 : 0);
    }

  /* Within a cycle, the store reads before the other unit writes. */
  start_with(on(SIMPLE, TEMPLATE, 0) | on(STORE, PLAIN_STORE, 0), 0);
  issue(negation_into(12));
  run_macro(0, 1, 0);
  sim_machine_idle(&machine);
  CHECK_STORED(0, 10);
  CHECK_REGISTER(1, -10);
}

static void test_collisions(void) {
  /* An ordinary word is lost if its unit is taken, even by a SFPNOP. */
  EACH(unit, 2) {
    start_with(on(unit, NO_OPERATION, 0), 0);
    run_macro(0, 1, 0);
    issue(word_of(SFPMOV, 0, 2, 3, 0));
    CHECK_REGISTER(3, unit == SIMPLE ? 3 : 2);
  }
  /* A later macro takes over a cycle only if it has something to run in it. */
  EACH(schedules, 2) {
    start_with(on(SIMPLE, TEMPLATE, 1), 0);
    configure(SEQUENCE + 1, on(SIMPLE, schedules * TEMPLATE, 0));
    issue(negation_into(12));
    run_macro(0, 1, 0);
    run_macro(1, 2, 2);
    sim_machine_idle(&machine);
    CHECK_REGISTER(1, schedules ? 10 : -10);
    CHECK_REGISTER(2, schedules ? -11 : 11);
  }
}

static void test_faults(void) {
  start_with(on(SIMPLE, TEMPLATE + 2, 0), 0);
  run_macro(1, 1, 0);
  CHECK_FAULT(SIM_UNLOADED_MACRO, SEQUENCE + 1);
  run_macro(0, 1, 0);
  CHECK_FAULT(SIM_UNLOADED_MACRO, 2);
  sim_machine_forget(&machine, 1U << SIM_IN_MACROS);
  run_macro(0, 1, 0);
  CHECK_FAULT(SIM_UNLOADED_MACRO, SEQUENCE);
  EACH(i, 2) {
    start_with(i ? on(MAD, 1, 0) : on(STORE, NO_OPERATION, 0), 0);
    run_macro(0, 1, 0);
    CHECK_FAULT(SIM_UNDEFINED_MODE, 0x9310C000);
  }
}

static void tests(void) {
  test_delays();
  test_mixed_delays();
  test_pipeline();
  test_operands();
  test_stores();
  test_collisions();
  test_faults();
}

int main(void) { return on_each_path(tests); }
