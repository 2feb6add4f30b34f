/* The interface of an engine, which does the arithmetic of a core's unpacker, FPU, SFPU and packer,
   one tile at a time. Each launch chooses its engine. All checks are made before a step gets
   here. */
#pragma once

#include "sim/engine/sfpu_step.h"
#include "sim/tables/kernel_options.h"

/* The DST slot that takes a result. */
typedef struct sim_target {
  sim_tile *tile;
  tanto_data_format precision; /* of the floats that DST holds: bfloat16, float16 or float32 */
  bool empty;                  /* the slot's old content must not be read */
} sim_target;

/* How a slot holds a format's elements: in 32 bits each. */
static inline tanto_data_format sim_held_format(tanto_data_format format) {
  if (!sim_is_integer(format)) return TANTO_FLOAT32;
  return sim_is_signed(format) ? TANTO_INT32 : TANTO_UINT32;
}

/* How the chip copies from a source register to DST. The first two turn denormals and -0 into +0,
   and adding also turns NaN into infinity. */
typedef enum sim_move { SIM_MOVE, SIM_ADD_ZERO, SIM_MOVE_ALL_BITS } sim_move;

typedef enum sim_fpu_op { SIM_ADD, SIM_SUB, SIM_MUL, SIM_MAX } sim_fpu_op;

/* The operands are both floats, or both integers. */
typedef struct sim_fpu_step {
  sim_fpu_op op;
  sim_source a, b;
  sim_part part;   /* of `b` that is broadcast, or of the target that a reduction fills */
  bool transposes; /* `b`, in a matrix product */
  sim_fidelity fidelity;
  /* Set for Metal's calls, which follow the chip where Tanto's specification differs. Integers are
     then in sign and magnitude. A reduction weighs each element by the first row of the same face
     of `b`, and reads only the first `faces` faces. */
  bool as_chip;
  uint32_t faces;
  bool keeps_sums;   /* a reduction of rows moves all 32 bits of its results into their column */
  bool keeps_zeroes; /* source B does not mark which of its numbers are 0 */
} sim_fpu_step;

/* What the packer does to an element before it converts it. The numbers are the chip's. */
typedef struct sim_relu {
  enum { SIM_NO_RELU, SIM_ZERO_RELU, SIM_ZERO_UP_TO, SIM_CLAMP_TO } mode;
  float threshold;
} sim_relu;

typedef struct sim_pack_step {
  sim_source from;
  tanto_data_format precision, format; /* DST's, and the result's */
  sim_part mask;
  sim_relu relu;
  bool accumulates;
  bool as_chip;    /* in making bfloat4_b, and in accumulating integers */
  bool is_precise; /* the kernel has pack_precise */
} sim_pack_step;

typedef struct sim_engine {
  void (*unpack)(sim_target to, sim_source from, sim_move how);
  /* These three add onto their target, except for a maximum. A reduction's `b` is its scaler. */
  void (*eltwise)(sim_target to, const sim_fpu_step *step);
  void (*matmul)(sim_target to, const sim_fpu_step *step);
  void (*reduce)(sim_target to, const sim_fpu_step *step);
  void (*sfpu)(sim_target to, const sim_sfpu_step *step);
  void (*pack)(void *to, const sim_pack_step *step);
  bool is_silicon; /* it gives Wormhole's bits, and so needs the widths of its sources */
} sim_engine;
