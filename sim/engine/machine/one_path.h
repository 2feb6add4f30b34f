/* Builds the machine's loops for one instruction set, as a table named LOOPS. Include a header from
   lanes/ first. */
#include "sim/engine/lanes/vector.h"
#include "sim/engine/machine/loops.h"

#include "sim/engine/lanes/integers.h"
#include "sim/engine/machine/mad.h"

#include "sim/engine/machine/rounding.h"
#include "sim/engine/machine/tables.h"

#define EACH_PART(i) for (size_t i = 0; (i) < SIM_LANES; (i) += LANES)
#define ONE 0x3F800000U

SIM_INLINE words part(const void *lanes, size_t i) { return (words)load(lanes, i); }
SIM_INLINE void set_part(void *lanes, size_t i, words x) { store(lanes, i, (floats)x); }

SIM_INLINE words lane_numbers(void) {
  static const uint32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return part(numbers, 0);
}

SIM_INLINE words with_bits(words x, uint32_t field, words from) {
  return (x & ~field) | (from & field);
}

SIM_INLINE words load_immediate(words old, uint32_t mod, uint32_t imm) {
  switch (mod) {
  case 0: return all(imm << 16);
  case 1: return all((imm & 0x8000) << 16 | ((imm & 0x7FFF) + (112 << 10)) << 13);
  case 4: return all((uint32_t)(int16_t)imm);
  case 8: return with_bits(old, HIGH_HALF, all(imm << 16));
  default: return with_bits(old, ~HIGH_HALF, all(imm));
  }
}

SIM_INLINE words add_to_exponent(words x, uint32_t amount) {
  return either(exponent_in(x) == 255, x, with_bits(x, EXPONENT_BITS, x + (amount << 23)));
}

SIM_INLINE words shifted(words x, words count) {
  return either((ints)count < 0, x >> (-count & 31), x << (count & 31));
}

SIM_INLINE words leading_zeroes(words x) {
  return only((ints)x >= 0, (words)(31 - highest_bit(x | 1) - (x == 0)));
}

SIM_INLINE mask has_sign_among(words x, uint32_t signs) {
  return (((ints)x < 0) & -!!(signs & SIM_NEGATIVE)) | ((x == 0) & -!!(signs & SIM_ZERO)) |
         (((ints)x > 0) & -!!(signs & SIM_POSITIVE));
}

SIM_INLINE mask is_ranked_below(words x, words y) {
  return (ints)(x ^ only((ints)x < 0, all(~SIGN_BIT))) <
         (ints)(y ^ only((ints)y < 0, all(~SIGN_BIT)));
}

SIM_INLINE ints rank_of_float(words x) { return (ints)either((ints)x < 0, SIGN_BIT - x, x); }

SIM_INLINE mask compare(words x, words y, uint32_t mod) {
  mask is_below, is_same, is_unordered = {0};
  if (mod & SIM_OF_FLOATS) {
    is_below = rank_of_float(x) < rank_of_float(y);
    is_same = rank_of_float(x) == rank_of_float(y);
    is_unordered = is_not_number(x) | is_not_number(y);
  } else {
    mask x_is_negative = ((ints)x < 0) & -!(mod & SIM_UNSIGNED_B);
    mask y_is_negative = ((ints)y < 0) & -!(mod & SIM_UNSIGNED_C);
    mask have_one_sign = x_is_negative == y_is_negative;
    is_below = (have_one_sign & (x < y)) | (x_is_negative & ~y_is_negative);
    is_same = have_one_sign & (x == y);
  }
  words sign =
      either(is_below, all(SIM_NEGATIVE), either(is_same, all(SIM_ZERO), all(SIM_POSITIVE)));
  return (either(is_unordered, all(SIM_UNORDERED), sign) & mod) != 0;
}

#define A part(a, i)
#define B part(b, i)
#define C part(c, i)
#define B_OR_IMM(shift) (mod & SIM_BY_IMM ? all(imm << (shift)) : B)
#define SEVEN                                                                          \
  (words[]) {                                                                          \
    A, part(a + 1, i), part(a + 2, i), part(a + 3, i), part(a + 4, i), part(a + 5, i), \
        part(a + 6, i)                                                                 \
  }

/* clang-format off */
#define EACH_LOOP(X) \
  X(SFPLOADI, load_immediate(B, mod, imm)) \
  X(SFPLUT, look_up_bytes(SEVEN, mod)) \
  X(SFPLUTFP32, look_up(SEVEN, mod)) \
  X(SFPMAD, chip_mad(A, B, C)) \
  X(SFPMULI, chip_mad(all(imm), C, all(0))) \
  X(SFPADDI, chip_mad(all(imm), all(ONE), C)) \
  X(SFPDIVP2, mod & 1 ? add_to_exponent(C, imm) : with_bits(C, EXPONENT_BITS, all(imm << 23))) \
  X(SFPEXEXP, (words)exponent_in(C) - (mod & 1 ? 0 : 127)) \
  X(SFPEXMAN, (C & FRACTION_BITS) | (mod & 1 ? 0 : HIDDEN_BIT)) \
  X(SFPSETEXP, with_bits(C, EXPONENT_BITS, (mod & 3) == 0 ? B << 23 : B_OR_IMM(23))) \
  X(SFPSETMAN, with_bits(C, FRACTION_BITS, B_OR_IMM(11))) \
  X(SFPSETSGN, with_bits(C, SIGN_BIT, B_OR_IMM(31))) \
  X(SFPIADD, (mod & 3) == 2 ? C - B : C + B_OR_IMM(0)) \
  X(SFPSHFT, shifted(B, mod & SIM_BY_IMM ? all(imm) : C)) \
  X(SFPMOV, C ^ (mod & SIM_NEGATES ? SIGN_BIT : 0)) \
  X(SFPABS, mod & 1 ? either(is_not_number(C), C, C & ~SIGN_BIT) : either((ints)C < 0, -C, C)) \
  X(SFPAND, B & C) X(SFPOR, B | C) X(SFPXOR, B ^ C) X(SFPNOT, ~C) \
  X(SFPLZ, leading_zeroes(mod & 4 ? C & ~SIGN_BIT : C)) \
  X(SFPCAST, cast(C, A, mod & 1)) \
  X(SFP_STOCH_RND, round_by_kind(C, mod & SIM_SHIFTS_BY_IMM ? all(imm) : B, \
                                 mod & SIM_STOCHASTIC ? A & FRACTION_BITS : all(1 << 22), mod & 7)) \
  X(CONSTANT, all(imm)) \
  X(SELECT, either(A != 0, B, C)) \
  X(TEST, (words)has_sign_among(C, mod)) \
  X(COMPARE, (words)compare(B, C, mod)) \
  X(BOTH, B & C) X(EITHER, B | C) X(OPPOSITE, ~C) \
  X(LEAST, either(is_ranked_below(B, C), B, C)) \
  X(MOST, either(is_ranked_below(B, C), C, B))
/* clang-format on */

#define DEFINE(name, result)                                                     \
  static void run_##name(sim_lanes *out, const sim_lanes *a, const sim_lanes *b, \
                         const sim_lanes *c, uint32_t mod, uint32_t imm) {       \
    (void)a, (void)b, (void)c, (void)mod, (void)imm;                             \
    EACH_PART(i) set_part(out, i, result);                                       \
  }
EACH_LOOP(DEFINE)

/* Whether each lane's bit is in the set, where a lane's number is `numbers`. */
SIM_INLINE mask is_among(uint32_t lanes, words numbers) { return (all(lanes) >> numbers & 1) != 0; }

static void blend(sim_lanes *out, uint32_t lanes, const sim_lanes *there,
                  const sim_lanes *elsewhere) {
  EACH_PART(i)
    set_part(out, i,
             either(is_among(lanes >> i, lane_numbers()), part(there, i), part(elsewhere, i)));
}

static uint32_t find(const sim_lanes *x, uint32_t signs) {
  uint32_t lanes = 0;
  EACH_PART(i) lanes |= set_of(has_sign_among(part(x, i), signs)) << i;
  return lanes;
}

static uint32_t ranks_below(const sim_lanes *x, const sim_lanes *y) {
  uint32_t lanes = 0;
  EACH_PART(i) lanes |= set_of(is_ranked_below(part(x, i), part(y, i))) << i;
  return lanes;
}

/* Two neighbours are the halves of a wider lane. */
typedef VECTOR(uint64_t, LANES / 2) pairs;
typedef VECTOR(uint32_t, LANES / 2) few_words;

static void load_lanes(sim_lanes *out, const uint32_t *rows, bool odd) {
  for (size_t i = 0; i < SIM_LANES; i += LANES / 2) {
    few_words x = __builtin_convertvector((pairs)part(rows, 2 * i) >> (odd ? 32 : 0), few_words);
    memcpy(out->words + i, &x, sizeof x);
  }
}

static void store_lanes(uint32_t *rows, bool odd, uint32_t lanes, const sim_lanes *x) {
  mask is_column = (lane_numbers() & 1) == (uint32_t)odd;
  for (size_t i = 0; i < SIM_LANES; i += LANES / 2) {
    few_words few;
    memcpy(&few, x->words + i, sizeof few);
    words spread = (words)(__builtin_convertvector(few, pairs) << (odd ? 32 : 0));
    mask is_written = is_column & is_among(lanes >> i, lane_numbers() >> 1);
    set_part(rows, 2 * i, either(is_written, spread, part(rows, 2 * i)));
  }
}

static void truncate_lanes(sim_lanes *out, const sim_lanes *x, uint32_t kept) {
  EACH_PART(i)
    set_part(out, i, part(x, i) & either(exponent_in(part(x, i)) == 0, all(SIGN_BIT), all(kept)));
}

static void look_up_tile(uint32_t *tile, const uint16_t *table) {
#ifdef GATHER_BY_HALVES
  EACH_VECTOR(i) set_part(tile, i, (words)GATHER_BY_HALVES(table, part(tile, i) >> 16) << 16);
#else
  SIM_EACH_ELEMENT(i) tile[i] = (uint32_t)table[tile[i] >> 16] << 16;
#endif
}

#define ENTRY(name, result) [SIM_I_##name] = run_##name,
const sim_machine_loops LOOPS = {
    {[SIM_I_SFPADD] = run_SFPMAD, [SIM_I_SFPMUL] = run_SFPMAD, EACH_LOOP(ENTRY)},
    blend,
    find,
    ranks_below,
    load_lanes,
    store_lanes,
    truncate_lanes,
    look_up_tile,
};
