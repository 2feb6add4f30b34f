/* The SFPU's built-in operations on DST slots. The catalogue row of the running primitive names the
   op and its init. */
#pragma once

#include "sim/compute/sfpu_inits.h"

typedef struct sim_sfpu_call {
  uint32_t to;
  uint32_t count, from[3]; /* the slots that it reads */
  uint32_t params[3];
  const sim_sfpu_op *op; /* NULL for the row's own */
  unsigned mode;         /* 0 for the row's usual one */
  uint32_t skipped;      /* the set of the target's vectors that keep their elements */
  bool is_expected;      /* the row has checked the init itself */
  bool has_format;       /* the row has checked the slots' elements, and the result is a `format` */
  tanto_data_format format;
} sim_sfpu_call;

sim_step sim_sfpu(sim_kernel *kernel, sim_sfpu_call call);

/* A vector is the even or the odd columns of four rows of a face. */
enum { SIM_FACE_VECTORS = 8, SIM_TILE_VECTORS = 32 };
enum { SIM_VECTOR_MODE_R = 1, SIM_VECTOR_MODE_C = 2, SIM_VECTOR_MODE_RC = 4 };

/* The set of vectors that a VectorMode leaves out. Any other value does the first face alone. */
static inline uint32_t sim_sfpu_skipped(uint32_t vector_mode) {
  if (vector_mode == SIM_VECTOR_MODE_RC) return 0;
  if (vector_mode == SIM_VECTOR_MODE_R) return 0xFFFF0000;
  return vector_mode == SIM_VECTOR_MODE_C ? 0xFF00FF00 : 0xFFFFFF00;
}

/* Whether an exponent is an integer rather than a float's bits. No useful value could be both. A
   Metal call in C++ always takes bits, so an integer there gets a warning. */
bool sim_sfpu_is_integer_exponent(sim_kernel *kernel, uint32_t word);
enum { SIM_LEAST_FLOAT_BITS = 1 << 23 };

/* Catalogue functions for either API. Here `words` are the slot and the op's parameters. */
sim_step sim_sfpu_in_place(sim_kernel *kernel, uint32_t *words);
/* `words` are the slot to write and the slot to read. */
sim_step sim_sfpu_copy(sim_kernel *kernel, uint32_t *words);
/* `words` has one slot, and the next slot is the second operand. */
sim_step sim_sfpu_with_next(sim_kernel *kernel, uint32_t *words);
sim_step sim_sfpu_typecast(sim_kernel *kernel, uint32_t slot, tanto_data_format from,
                           tanto_data_format to);

/* A slot as this op loads it. */
sim_step sim_sfpu_source(sim_kernel *kernel, const sim_sfpu_op *op, uint32_t index, sim_slot *slot);
/* Sends the event and counts the tile, for an operation that does not go through sim_sfpu. */
sim_step sim_sfpu_note(sim_kernel *kernel, uint32_t slot);
/* Fails unless the running primitive's op takes what the slot holds. */
sim_step sim_sfpu_check_elements(sim_kernel *kernel, uint32_t index, sim_slot slot);
/* The same for a call that `takes` SIM_TAKES_FLOATS or SIM_TAKES_INTEGERS, whatever its op does. */
sim_step sim_sfpu_check_kind(sim_kernel *kernel, uint32_t index, sim_slot slot, unsigned takes);
