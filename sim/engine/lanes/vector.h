/* Vectors of LANES floats, and the one place where results are rounded. The including file defines
   LANES, SLEEF_FLOATS, SLEEF_DOUBLES and MULTIPLY_ADD. */
#include <math.h>
#include <string.h>

#include "sim/engine/engine.h"
#include "sim/engine/simd.h"

#define VECTOR(type, count) type __attribute__((vector_size(sizeof(type) * (count))))
#define EACH_VECTOR(i) for (size_t i = 0; (i) < SIM_TILE_SIZE; (i) += LANES)

typedef VECTOR(float, LANES) floats;
typedef VECTOR(uint32_t, LANES) words;
typedef VECTOR(int32_t, LANES) mask;
typedef VECTOR(uint16_t, LANES) halves;
typedef VECTOR(double, LANES / 2) doubles;
typedef VECTOR(int64_t, LANES / 2) double_mask;
typedef VECTOR(float, LANES / 2) few_floats;

/* Neither alignment nor aliasing rules bind these. */
#define LOOSE(type) type __attribute__((aligned(1), may_alias))
typedef LOOSE(floats) loose_floats;
typedef LOOSE(halves) loose_halves;
typedef LOOSE(few_floats) loose_few_floats;

#define SIGN_BIT 0x80000000U
#define QUIET_NAN 0x7FC00000U
#define HIGH_HALF 0xFFFF0000U

SIM_INLINE floats load(const void *from, size_t i) {
  return *(const loose_floats *)((const char *)from + 4 * i);
}
SIM_INLINE void store(void *to, size_t i, floats x) { *(loose_floats *)((char *)to + 4 * i) = x; }

/* Subtracting 0 changes nothing, not even -0. */
SIM_INLINE floats splat(float x) { return x - (floats){0}; }
SIM_INLINE doubles splat_double(double x) { return x - (doubles){0}; }

SIM_INLINE floats choose(mask which, floats yes, floats no) {
  return (floats)((which & (mask)yes) | (~which & (mask)no));
}

SIM_INLINE doubles choose_double(double_mask which, doubles yes, doubles no) {
  return (doubles)((which & (double_mask)yes) | (~which & (double_mask)no));
}

SIM_INLINE bool any(mask which) {
#ifdef SIGNS
  return SIGNS(which);
#else
  return which[0] | which[1] | which[2] | which[3];
#endif
}

SIM_INLINE floats magnitude(floats x) { return (floats)((words)x & ~SIGN_BIT); }
SIM_INLINE mask is_nan(floats x) { return x != x; } /* NOLINT(misc-redundant-expression) */

/* A NaN in either wins. */
SIM_INLINE floats greater(floats a, floats b) { return choose((a > b) | is_nan(a), a, b); }
SIM_INLINE floats lesser(floats a, floats b) { return choose((a < b) | is_nan(a), a, b); }

/* Compilers make poor code of these, so a path may bring its own. WIDEN fills the high halves. */
#ifndef WIDEN
#define IF_NAN(x, yes, no) choose(is_nan(x), yes, no)
#define WIDEN(x) (__builtin_convertvector(x, words) << 16)
#define NARROW(x) __builtin_convertvector(x, halves)
#define HIGH_HALVES(x) NARROW((words)(x) >> 16)
#endif

SIM_INLINE floats load_bfloat16(const void *from, size_t i) {
  return (floats)WIDEN(*(const loose_halves *)((const char *)from + 2 * i));
}

SIM_INLINE void store_high_halves(void *to, size_t i, floats x) {
  *(loose_halves *)((char *)to + 2 * i) = (halves)HIGH_HALVES(x);
}

/* To nearest, ties to even. Not for NaN. */
SIM_INLINE floats nearest_bfloat16(floats x) {
  words bits = (words)x;
  return (floats)((bits + 0x7FFF + (bits >> 16 & 1)) & HIGH_HALF);
}

/* Likewise. Adding a power of two with 13 more bits above the last one kept does the rounding. */
SIM_INLINE floats nearest_float16(floats x) {
  floats size = magnitude(x);
  floats lift = choose(size < 0x1p-14F, splat(0x1p-14F), (floats)((words)size & 0x7F800000));
  size = choose(size >= 65520, splat(INFINITY), size + lift * 0x1p13F - lift * 0x1p13F);
  return (floats)((words)size | ((words)x & SIGN_BIT));
}

/* Every NaN that arithmetic makes is the same one, since hosts differ in which they would make. */
SIM_INLINE floats rounded(floats x, bool wide) {
  return IF_NAN(x, (floats)((words){0} + QUIET_NAN), wide ? x : nearest_bfloat16(x));
}

/* A float16 DST is rounded after the step. */
SIM_INLINE bool is_wide(sim_target to) { return to.precision != TANTO_BFLOAT16; }
SIM_INLINE void put(sim_target to, size_t i, floats x) {
  store(to.tile, i, rounded(x, is_wide(to)));
}
