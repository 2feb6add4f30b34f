/* The words that steer the SFPU from outside: its address counter, its steps, and replay. */
#define ON_OTHER TESTED
#include "sim/tables/sfpu_ops.h"
#include "spec/support/machine.h"

enum { FROM_SAVED = 4, FROM_COUNTER = 8, SETS_DST = 4 };

static void count_on(uint32_t how, uint32_t rows) { issue(INCRWC << 24 | how << 18 | rows << 14); }

static void set_counter(uint32_t how, uint32_t rows, uint32_t which) {
  issue(SETRWC << 24 | how << 18 | rows << 14 | which);
}

static void set_register(uint32_t reg, uint32_t value) {
  issue(bare_word(SETC16) | reg << 16 | value);
}

/* Lane 0 of each vector of DST holds its own address. */
static void start_numbered(void) {
  start(TANTO_FLOAT32);
  EACH(address, 1024) *element_at(address, 0) = address / 2 * 2;
}

/* Issues a load with one of the four address steps. Returns the address that it read. */
static uint32_t address_then(uint32_t step) {
  issue(move_word(SFPLOAD, 1, 4, step << 14));
  return lanes_of(1)[0];
}

static void test_INCRWC(void) {
  start_numbered();
  count_on(0, 14);
  count_on(0, 4);
  CHECK_EQUAL(address_then(3), 18);
  count_on(FROM_SAVED, 8);
  count_on(0, 2);
  count_on(FROM_SAVED, 8);
  CHECK_EQUAL(address_then(3), 16);
  issue(INCRWC << 24 | 3 << 18 | 0xFF << 6);
  CHECK_EQUAL(address_then(3), 16);
  EACH(i, 127) count_on(0, 8);
  CHECK_EQUAL(address_then(3), 8);
}

static void test_SETRWC(void) {
  start_numbered();
  set_counter(0, 6, SETS_DST);
  count_on(0, 2);
  set_counter(0, 12, 11);
  CHECK_EQUAL(address_then(3), 8);
  set_counter(FROM_SAVED, 10, SETS_DST);
  CHECK_EQUAL(address_then(3), 16);
  count_on(0, 2);
  set_counter(FROM_COUNTER, 4, 0);
  count_on(FROM_SAVED, 0);
  CHECK_EQUAL(address_then(3), 22);
  sim_machine_leave(&machine);
  sim_machine_enter(&machine, 3);
  CHECK_EQUAL(address_then(3), 192);
  /* The FPU's sources are no part of the machine. */
  issue(SETRWC << 24 | 1 << 22);
  CHECK_FAULT(SIM_UNKNOWN_WORD, 0x37400000);
}

static void test_SETC16(void) {
  enum { OFFSET = 1, BASE = 2, STEPS = 23, BIASES = 48 };
  enum { STEP_FROM_SAVED = 1 << 10, STEP_CLEARS = 1 << 11, STEP_SAVES = 1 << 12 };
  start_numbered();
  set_register(OFFSET, 100);
  CHECK_EQUAL(address_then(2), 100);
  CHECK_FAULT(SIM_UNSET_STEP, 2);
  set_register(OFFSET, 0);

  const uint32_t steps[] = {2, 1024 - 4, 32 | STEP_FROM_SAVED, STEP_CLEARS, 10, 6 | STEP_SAVES};
  EACH(i, SIM_COUNT(steps)) set_register(STEPS + i, steps[i]);
  CHECK_EQUAL(address_then(0), 0);
  CHECK_EQUAL(address_then(1), 10);
  set_register(BASE, 0);
  CHECK_EQUAL(address_then(0), 16);
  CHECK_EQUAL(address_then(2), 18);
  CHECK_EQUAL(address_then(1), 48);
  CHECK_EQUAL(address_then(3), 44);
  issue(move_word(SFPSTORE, 9, 4, 512));
  CHECK_EQUAL(address_then(3), 2);

  /* A bias chooses the upper four steps, until one of them adds to it or clears it. */
  set_register(BIASES, 1);
  EACH(clears, 2) {
    set_register(BIASES + 4, clears ? 16 : 1);
    EACH(i, 3) CHECK_EQUAL(address_then(i < 2 ? 0 : 3), i < 2 ? 2 * i : 12);
  }

  set_register(7, 0xFFFF);
  CHECK_NO_FAULT();
  set_register(3, 1);
  CHECK_FAULT(SIM_UNKNOWN_WORD, 0xB2030001);
}

static void replay(uint32_t first, uint32_t count, uint32_t how) {
  issue(REPLAY << 24 | first << 14 | count << 4 | how);
}

static void test_REPLAY(void) {
  enum { PLAYS, RECORDS, RECORDS_AND_RUNS = 3 };
  const uint32_t add_one = word_of(SFPIADD, 1, 1, 1, 5), twice = word_of(SFPSHFT, 1, 0, 1, 1);
  EACH(also_runs, 2) {
    start(TANTO_FLOAT32);
    fill(1, 0);
    enable(2);
    machine.cycles = 0;
    replay(31, 2, also_runs ? RECORDS_AND_RUNS : RECORDS);
    issue(add_one);
    issue(twice);
    CHECK_EQUAL(lanes_of(1)[1], also_runs ? 2 : 0);
    replay(31, 2, PLAYS);
    replay(0, 1, PLAYS);
    CHECK_EQUAL(lanes_of(1)[1], also_runs ? 12 : 4);
    CHECK_EQUAL(lanes_of(1)[0], 0);
    CHECK_EQUAL(machine.cycles, 6);
    replay(0, 2, PLAYS);
    CHECK_FAULT(SIM_EMPTY_REPLAY, 1);
  }

  /* A count of 0 means 64, which is twice round the buffer. */
  start(TANTO_FLOAT32);
  fill(1, 0);
  replay(5, 0, RECORDS);
  EACH(i, 64) issue(word_of(SFPIADD, i, 1, 1, 5));
  replay(9, 0, PLAYS);
  CHECK_EQUAL(lanes_of(1)[0], 32 * (32 + 63));
  sim_machine_forget(&machine, 1U << SIM_IN_REPLAY);
  replay(9, 1, PLAYS);
  CHECK_FAULT(SIM_EMPTY_REPLAY, 9);
}

static void test_NOP(void) { CHECK_CHANGES_NOTHING(bare_word(NOP)); }
static void test_STALLWAIT(void) { CHECK_CHANGES_NOTHING(bare_word(STALLWAIT) | 0xFFFFFF); }

static void test_other_words(void) {
  start(TANTO_FLOAT32);
  EACH(op, 256) {
    if ((op >= SFPLOAD && op <= SFPLUTFP32) || op == NOP || op == REPLAY || op == SETRWC ||
        op == INCRWC || op == STALLWAIT || op == SETC16)
      continue;
    issue(bare_word(op) | 0xF0);
    CHECK_FAULT(SIM_UNKNOWN_WORD, bare_word(op) | 0xF0);
  }
}

static uint64_t cycles_of(uint32_t first, uint32_t second) {
  start(TANTO_FLOAT32);
  issue(first);
  issue(second);
  return machine.cycles;
}

/* A swap stalls the next of the SFPU's own instructions, unless that does nothing. */
static void test_cycles(void) {
  const uint32_t swap = word_of(SFPSWAP, 0, 1, 2, 1), move = word_of(SFPMOV, 0, 9, 3, 0);
  CHECK_EQUAL(cycles_of(move, move), 2);
  CHECK_EQUAL(cycles_of(word_of(SFPMAD, 0, 0, 0, 0), move), 2);
  CHECK_EQUAL(cycles_of(swap, move), 3);
  CHECK_EQUAL(cycles_of(swap, bare_word(SFPNOP)), 2);
  CHECK_EQUAL(cycles_of(swap, bare_word(INCRWC)), 2);
}

static void tests(void) {
  TEST_INSTRUCTIONS()
  test_other_words();
  test_cycles();
}

int main(void) { return on_each_path(tests); }
