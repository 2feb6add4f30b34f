/* The modes that SFPCONFIG gives to each column of lanes. */
#include "sim/tables/sfpu_ops.h"
#include "spec/support/machine.h"

/* clang-format off */
enum { HAS_INFINITY = 1, NO_BACKDOOR = 2, SWAPS_INDICES = 4, LOADS_INDICES = 8, NO_STORES = 16,
       NO_LOADS = 32, LOADS_ODD = 64, STORES_ODD = 128, REVERSES = 256, FIRST_ROW_OFF = 4096 };
/* clang-format on */
enum { MODE = 15, RAW = 4 };

static bool has_mode(uint32_t lane) { return lane % 8 == 1 || lane % 8 == 6; }

/* Only columns 1 and 6 get the mode. Register r holds 10 + r, and element i of DST 1000 + i. */
static void start_in(uint32_t mode, tanto_data_format precision) {
  start(precision);
  EACH(reg, 8) fill(reg, reg ? 10 + reg : mode);
  issue(imm16_word(SFPCONFIG, 1 << 2 | 1 << 12, MODE, 8));
  SIM_EACH_ELEMENT(i) dst[0].words[i] = 1000 + (uint32_t)i;
}

#define CHECK_LANES(actual, with, without) \
  EACH(lane, SIM_LANES) CHECK_EQUAL(actual, has_mode(lane) ? (with) : (without))

static void test_loads(void) {
  start_in(NO_LOADS, TANTO_FLOAT32);
  issue(move_word(SFPLOAD, 1, RAW, STAY));
  CHECK_LANES(lanes_of(1)[lane], 11, 1000 + 2 * lane);

  start_in(LOADS_ODD, TANTO_FLOAT32);
  issue(move_word(SFPLOAD, 1, RAW, STAY));
  CHECK_LANES(lanes_of(1)[lane], 1001 + 2 * lane, 1000 + 2 * lane);

  EACH(both, 2) {
    start_in(LOADS_INDICES | both * SWAPS_INDICES, TANTO_FLOAT32);
    issue(move_word(SFPLOAD, 1, RAW, STAY | 70));
    CHECK_LANES(lanes_of(5)[lane], both ? 68 * 16 + 2 * lane + 1 : 15, 15);
  }

  start_in(HAS_INFINITY, TANTO_FLOAT16);
  SIM_EACH_ELEMENT(i) dst[0].words[i] = sim_bits_of(i % 2 ? 130944 : -131008);
  issue(move_word(SFPLOAD, 1, 0, STAY));
  issue(move_word(SFPLOAD, 2, 0, STAY | 2));
  CHECK_LANES(lanes_of(1)[lane], sim_bits_of(-INFINITY), sim_bits_of(-131008));
  CHECK_EQUAL(lanes_of(2)[1], sim_bits_of(130944));
}

static void test_stores(void) {
  start_in(NO_STORES, TANTO_FLOAT32);
  issue(move_word(SFPSTORE, 1, RAW, STAY));
  CHECK_LANES(*element_at(0, lane), 1000 + 2 * lane, 11);

  start_in(STORES_ODD, TANTO_FLOAT32);
  issue(move_word(SFPSTORE, 1, RAW, STAY));
  CHECK_LANES(*element_at(0, lane), 1000 + 2 * lane, 11);
  CHECK_LANES(*element_at(2, lane), 11, 1001 + 2 * lane);
}

static void test_swaps(void) {
  start_in(REVERSES, TANTO_FLOAT32);
  issue(word_of(SFPSWAP, 0, 1, 2, 1));
  CHECK_LANES(lanes_of(2)[lane], 12, 11);
  issue(word_of(SFPSWAP, 0, 3, 4, 0));
  EACH(lane, SIM_LANES) CHECK_EQUAL(lanes_of(3)[lane], 14);

  /* The first swap finds them out of order, and the second in order. */
  start_in(SWAPS_INDICES, TANTO_FLOAT32);
  EACH(i, 2) {
    issue(word_of(SFPSWAP, 0, 1, 2, 1));
    EACH(lane, SIM_LANES) CHECK_EQUAL(lanes_of(2)[lane], 11);
    CHECK_LANES(lanes_of(5)[lane], 16, 15);
    CHECK_LANES(lanes_of(6)[lane], 15, 16);
  }
}

static void test_masked_rows(void) {
  EACH(row, 4) {
    start_in(FIRST_ROW_OFF << row, TANTO_FLOAT32);
    fill(1, 0);
    CHECK_LANES(lanes_of(1)[lane], lane / 8 == row ? 11 : 0, 0);
    sim_machine_forget(&machine, 1U << SIM_IN_LANE_MODE);
    fill(1, 0);
    EACH(lane, SIM_LANES) CHECK_EQUAL(lanes_of(1)[lane], 0);
  }
}

/* Unless the mode forbids it, a word whose target is 12 to 15 becomes the template of a macro. */
static void test_backdoor(void) {
  const uint32_t store = move_word(SFPSTORE, 15, RAW, STAY);
  EACH(is_shut, 2) {
    start_in(0, TANTO_FLOAT32);
    issue(imm16_word(SFPCONFIG, is_shut * NO_BACKDOOR, MODE, 1));
    issue(store);
    issue(word_of(SFPMOV, 0, 3, 1, 8));
    CHECK_EQUAL(lanes_of(1)[0], is_shut ? 0 : store);
    CHECK_EQUAL(*element_at(0, 5), is_shut ? 10 : 1010);
  }
}

/* A mode has 18 bits. An immediate sets the low 16, and leaves the rest. */
static void test_high_bits(void) {
  start_in(0xFFFF0001, TANTO_FLOAT32);
  issue(imm16_word(SFPCONFIG, REVERSES, MODE, 1));
  issue(word_of(SFPMOV, 0, MODE, 1, 8));
  CHECK_LANES(lanes_of(1)[lane], 0x30100, 0x100);
}

static void tests(void) {
  test_loads();
  test_stores();
  test_swaps();
  test_masked_rows();
  test_backdoor();
  test_high_bits();
}

int main(void) { return on_each_path(tests); }
