/* An SFPU machine with a DST of its own. The tests take their encodings and their values from
   Tenstorrent's description of the ISA. */
#pragma once

#include <math.h>
#include <string.h>

#include "sim/engine/machine/plan.h"
#include "spec/support/fuzz.h"
#include "spec/support/paths.h"

/* clang-format off */
enum {
  NOP = 0x02, REPLAY = 0x04, SETRWC = 0x37, INCRWC, STALLWAIT = 0xA2, SETC16 = 0xB2,
  SFPLOAD = 0x70, SFPLOADI, SFPSTORE, SFPLUT, SFPMULI, SFPADDI, SFPDIVP2, SFPEXEXP, SFPEXMAN,
  SFPIADD, SFPSHFT, SFPSETCC, SFPMOV, SFPABS, SFPAND, SFPOR, SFPNOT, SFPLZ, SFPSETEXP, SFPSETMAN,
  SFPMAD, SFPADD, SFPMUL, SFPPUSHC, SFPPOPC, SFPSETSGN, SFPENCC, SFPCOMPC, SFPTRANSP, SFPXOR,
  SFP_STOCH_RND, SFPNOP, SFPCAST, SFPCONFIG, SFPSWAP, SFPLOADMACRO, SFPSHFT2, SFPLUTFP32,
};
/* clang-format on */

#define SIGN 0x80000000U
#define EACH(i, count) for (uint32_t i = 0; (i) < (count); (i)++)

static inline uint32_t word_of(uint32_t op, uint32_t imm, uint32_t c, uint32_t d, uint32_t mod) {
  return op << 24 | (imm & 0xFFF) << 12 | c << 8 | d << 4 | mod;
}
static inline uint32_t imm16_word(uint32_t op, uint32_t imm, uint32_t d, uint32_t mod) {
  return op << 24 | imm << 8 | d << 4 | mod;
}
static inline uint32_t move_word(uint32_t op, uint32_t d, uint32_t mod, uint32_t rest) {
  return op << 24 | d << 20 | mod << 16 | rest;
}
static inline uint32_t bare_word(uint32_t op) { return op << 24; }

/* A load or a store names one of four address steps. After `start`, this one does not move. */
enum { STAY = 3 << 14 };

/* The chip's order of floats: -NaN < -infinity < -0 < 0 < infinity < NaN. */
static inline int64_t rank_of(uint32_t x) { return x & SIGN ? -1 - (int64_t)(x & ~SIGN) : x; }

static sim_machine machine;
static sim_tile dst[SIM_MACHINE_SLOTS];
static struct {
  uint32_t count, number, site;
  sim_fault fault; /* the first one */
} heard;

static inline bool open_slot(sim_machine *m, uint32_t slot, bool writes, uint32_t site) {
  (void)writes, (void)site;
  if (slot < SIM_MACHINE_SLOTS) m->dst.windows[slot].words = dst[slot].words;
  return slot < SIM_MACHINE_SLOTS;
}

static inline bool hear(sim_machine *m, sim_fault fault, uint32_t number, uint32_t site) {
  (void)m;
  if (heard.count++ == 0) heard.fault = fault, heard.number = number, heard.site = site;
  return true;
}

/* Checks the first fault since the last such check, and forgets those that followed it. */
#define CHECK_FAULT(expected, its_number)                                                         \
  (CHECK(heard.count), CHECK_EQUAL(heard.fault, expected), CHECK_EQUAL(heard.number, its_number), \
   heard.count = 0)

/* A failure shows the fault's code. */
#define CHECK_NO_FAULT() CHECK_EQUAL(heard.count ? (int)heard.fault : -1, -1)

/* Resets the machine, and enters slot 0 as the wrapper around a kernel's SFPU function does. An
   earlier fault that no CHECK_FAULT has claimed fails the test. */
static inline void start(tanto_data_format precision) {
  CHECK_NO_FAULT();
  sim_machine_reset(&machine, (sim_machine_host){open_slot, hear});
  machine.dst.precision = precision;
  sim_machine_enter(&machine, 0);
}

/* A word's site is the word itself. */
static inline void issue(uint32_t word) {
  sim_instruction instruction = sim_decode(word, word);
  sim_machine_run(&machine, &instruction, 1);
}

static inline uint32_t *lanes_of(uint32_t reg) { return machine.registers[reg].words; }

static inline void fill(uint32_t reg, uint32_t bits) {
  issue(move_word(SFPLOADI, reg, 0, bits >> 16));
  issue(move_word(SFPLOADI, reg, 10, bits & 0xFFFF));
}

static inline void configure(uint32_t which, uint32_t value) {
  fill(0, value);
  issue(imm16_word(SFPCONFIG, 0, which, 0));
}

/* Enables the lanes whose bits are set, and disables the others. This overwrites register 0. */
static inline void enable(uint32_t lanes) {
  issue(word_of(SFPENCC, 3, 0, 0, 10));
  fill(0, 0);
  EACH(lane, SIM_LANES) lanes_of(0)[lane] = lanes >> lane & 1;
  issue(word_of(SFPSETCC, 0, 0, 0, 2));
}

/* The element that a lane reaches at an address. */
static inline uint32_t *element_at(uint32_t address, uint32_t lane) {
  uint32_t row = address / 4 * 4 + lane / 8, column = lane % 8 * 2 + address / 2 % 2;
  return &dst[row / 64].words[row % 64 * 16 + column];
}

static inline bool dst_equals(const sim_tile *slots) {
  EACH(slot, SIM_MACHINE_SLOTS)
    if (memcmp(slots[slot].words, dst[slot].words, sizeof dst->words) != 0) return false;
  return true;
}

static inline uint32_t any_bits(void) {
  static const uint32_t edges[] = {0,          1,          0x007FFFFF, 0x00800000, 0x3F000000,
                                   0x3F800000, 0x7F7FFFFF, 0x7F800000, 0x7F800001, 0x7FFFFFFF};
  switch (draw(5)) {
  case 0: return edges[draw(SIM_COUNT(edges))] | draw(2) << 31;
  case 1: return draw(81) - 40;
  case 2: return draw(0) >> draw(32) | draw(2) << 31;
  case 3: return (draw(0) & ~0U << draw(23) & 0x807FFFFF) | (122 + draw(24)) << 23;
  default: return draw(0);
  }
}

/* The number that follows `x` in a lane's random generator. */
static inline uint32_t number_after(uint32_t x) {
  return ~(x ^ x >> 1 ^ x >> 21 ^ x >> 31) << 31 | x >> 1;
}

typedef struct snapshot {
  uint32_t registers[16][SIM_LANES], generator[SIM_LANES], flags;
} snapshot;

static struct {
  uint32_t word, round, enabled;
  uint32_t (*values)(void);
  snapshot before, expected;
} trial;

static inline snapshot take_snapshot(void) {
  snapshot now = {.flags = machine.flags.set};
  EACH(reg, 16) memcpy(now.registers[reg], lanes_of(reg), sizeof *now.registers);
  memcpy(now.generator, machine.generator.words, sizeof now.generator);
  return now;
}

static inline uint32_t begin_trial(void) {
  start(TANTO_FLOAT32);
  sim_machine_seed(&machine, draw(0));
  for (uint32_t reg = 12; reg < 15; reg++) configure(reg, trial.values());
  EACH(reg, 8) fill(reg, 0);
  enable(trial.enabled = trial.round % 2 ? draw(0) | 1U << draw(32) : SIM_ALL_LANES);
  EACH(reg, 8)
    EACH(lane, SIM_LANES) lanes_of(reg)[lane] = trial.values();
  trial.before = trial.expected = take_snapshot();
  issue(trial.word);
  return __builtin_ctz(trial.enabled);
}

static inline uint32_t first_lane(uint32_t word, uint32_t (*values)(void)) {
  trial.word = word, trial.values = values, trial.round = 0;
  return begin_trial();
}

static inline uint32_t next_lane(uint32_t lane, const char *file, int line) {
  while (++lane < SIM_LANES)
    if (trial.enabled >> lane & 1) return lane;
  snapshot now = take_snapshot();
  EACH(reg, 16)
    EACH(i, SIM_LANES) {
      if (now.registers[reg][i] == trial.expected.registers[reg][i]) continue;
      fprintf(stderr, "after %08X on path %d, in lane %u of register %u:\n", trial.word,
              sim_current_path(), i, reg);
      check_equal(now.registers[reg][i], trial.expected.registers[reg][i], "it", file, line);
    }
  EACH(i, SIM_LANES)
    check_equal(now.generator[i], trial.expected.generator[i], "a draw", file, line);
  check_equal(now.flags, trial.expected.flags, "the set of flags", file, line);
  check_equal(heard.count, 0, "the number of faults", file, line);
  return ++trial.round < 12 ? begin_trial() : SIM_LANES;
}

/* Issues the word on random registers, several times, and with some lanes disabled. The body says
   what the word does in each enabled `lane`: it assigns to NEW(reg) from OLD(reg), gives FLAG the
   lane's new flag, and calls DRAW if the word takes a random number. Nothing else may change. */
#define WHEN_AMONG(values, word)                                   \
  for (uint32_t lane = first_lane(word, values); lane < SIM_LANES; \
       lane = next_lane(lane, __FILE__, __LINE__))
#define WHEN(word) WHEN_AMONG(any_bits, word)
#define OLD(reg) trial.before.registers[reg][lane]
#define NEW(reg) trial.expected.registers[reg][lane]
#define FLAG(holds) (trial.expected.flags &= ~((uint32_t) !(holds) << lane))
#define DRAW() draw_in(lane)
#define CHECK_CHANGES_NOTHING(word) \
  WHEN(word) continue

static inline uint32_t draw_in(uint32_t lane) {
  trial.expected.generator[lane] = number_after(trial.before.generator[lane]);
  return trial.before.generator[lane];
}

static inline int on_each_path(void (*tests)(void)) {
  EACH_PATH(path) {
    tests();
    CHECK_NO_FAULT();
  }
  return 0;
}

/* A file defines ON_X as TESTED for each unit that it covers, and needs a test_NAME for each of
   that unit's instructions. So the table cannot gain one without a test. */
#define TESTED(name) test_##name();
#define TEST_IF_COVERED(name, opcode, layout, unit, reads) ON_##unit(name)
#define TEST_INSTRUCTIONS() SIM_SFPU_WORDS(TEST_IF_COVERED)
#ifndef ON_SIMPLE
#define ON_SIMPLE(name)
#endif
#ifndef ON_MAD
#define ON_MAD(name)
#endif
#ifndef ON_ROUND
#define ON_ROUND(name)
#endif
#ifndef ON_LOAD
#define ON_LOAD(name)
#endif
#ifndef ON_STORE
#define ON_STORE(name)
#endif
#ifndef ON_OTHER
#define ON_OTHER(name)
#endif
