/* The engine that computes in IEEE float32, at any fidelity, and rounds once to DST's precision. */
#pragma once

#include "sim/engine/engine.h"
#include "sim/engine/simd.h"

extern const sim_engine sim_ieee_engine;

/* `b` is read by binary operations only, and either may be the target. */
typedef void ieee_sfpu_fn(sim_target to, const sim_tile *a, const sim_tile *b, uint32_t param);
typedef void ieee_convert_fn(void *to, const void *from, size_t count);

/* An operand of a matrix product. If `narrow` is not NULL, it is a tile of bfloat16 that the
   product widens into `wide` as it goes. */
typedef struct ieee_factor {
  sim_tile *wide;
  const uint16_t *narrow;
} ieee_factor;

/* The engine's loops, which one_path.h builds for each instruction set from one source. */
typedef struct ieee_loops {
  /* To and from 32 bits an element: floats for the float formats, and integers for the others. */
  ieee_convert_fn *widen[SIM_FORMATS], *narrow[SIM_FORMATS];
  /* For a tile whose floats are bfloat16 values already. */
  void (*high_halves)(void *to, const sim_tile *from);
  /* Operands are tiles of floats, or both of bfloat16. */
  void (*eltwise)(sim_target to, const sim_fpu_step *step, const void *a, const void *b,
                  bool bfloat16);
  void (*matmul)(sim_target to, ieee_factor a, ieee_factor b);
  void (*reduce)(sim_target to, sim_fpu_op op, sim_part part, const sim_tile *from, float scale);
  ieee_sfpu_fn *sfpu[SIM_SFPU_OP_COUNT]; /* of the elementwise ops that take floats */
  /* False, with nothing done, for an op whose Metal call computes as Tanto's method does. */
  bool (*metal_sfpu)(sim_target to, const sim_sfpu_step *step);
  /* The set of bands that a tile's floats lie in, or 0 unless all are bfloat16 values. A band is
     1024 consecutive bfloat16 values and their negatives. */
  uint32_t (*bands_of)(const sim_tile *tile);
  /* The high halves of the random numbers from this position on. */
  void (*draw)(sim_tile *to, uint64_t position);
  void (*unsign_zeroes)(sim_tile *tile);
  void (*dropout)(sim_target to, uint64_t key, uint32_t probability, float scale);
} ieee_loops;

extern const ieee_loops ieee_portable_loops, ieee_avx2_loops, ieee_avx512_loops;

static inline const ieee_loops *ieee_current_loops(void) { return SIM_FOR_CURRENT_PATH(ieee); }
