/* The engine that gives the bits of Wormhole's unpacker, FPU and packer, by the rules in
   docs/numerics.md. Floats keep float32's layout throughout, so the chip's float16 has the
   exponents 112 to 143. */
#pragma once

#include "sim/engine/engine.h"
#include "sim/engine/simd.h"

extern const sim_engine sim_silicon_engine;

enum { SILICON_FLOAT16_BIAS = 127 - 15 };

/* How the FPU is set up for one step. */
typedef struct silicon_fpu {
  tanto_data_format precision; /* DST's */
  bool has_float16;            /* in the source registers */
  bool keeps_zeroes;           /* source B's zeroes then count as tiny numbers */
  uint32_t phases;
} silicon_fpu;

/* A row of a face, as DST holds it. */
typedef struct silicon_line {
  uint32_t words[SIM_FACE_SIDE];
} silicon_line;

/* The engine's loops, which one_path.h builds for each instruction set from one source. */
typedef struct silicon_loops {
  /* Into a source register, and from there into DST. Both may work in place. */
  void (*load)(sim_tile *to, sim_source from);
  void (*move)(sim_tile *tile, sim_width width, sim_move how);
  /* These take source registers. */
  void (*eltwise)(sim_target to, sim_fpu_op op, const sim_tile *a, const sim_tile *b,
                  const silicon_fpu *fpu);
  void (*matmul)(sim_target to, const sim_tile *a, const sim_tile *b, const silicon_fpu *fpu);
  /* Reduces the columns of a face onto a line, with a weight for each of its rows. */
  void (*pool)(silicon_line *line, sim_fpu_op op, const uint32_t *face, const uint32_t *weights,
               const silicon_fpu *fpu);
  /* Stores a result that the SFPU has computed in float32. */
  void (*store)(sim_target to, const sim_tile *result, const sim_tile *argument,
                sim_sfpu_rounding rounding);
  void (*pack)(void *to, const sim_pack_step *step);
} silicon_loops;

extern const silicon_loops silicon_portable_loops, silicon_avx2_loops, silicon_avx512_loops;

static inline const silicon_loops *silicon_current_loops(void) {
  return SIM_FOR_CURRENT_PATH(silicon);
}
