/* What the tables of Metal's compute primitives share. */
#pragma once

#include "sim/compute/sfpu.h"
#include "sim/engine/sign_magnitude.h"

/* name, signature, function, effect, and then named fields */
#define ROW(name, signature, ...) {name, signature, SIM_IN_MATH, __VA_ARGS__},
#define STARTUP "compute_kernel_hw_startup"
#define CONFIGURED "HW: INITIALIZED"
#define READY(what) "SFPU: " what "_INITIALIZED"
#define INIT_ROW(name, signature, run, op, state, effect) \
  ROW(name, signature, run, effect, SIM_SFPU(op), .after = "init_sfpu", .produces = READY(state))
#define IN_PLACE .needs = "DST[idst]: HAS_DATA", .produces = "DST[idst]: MODIFIED"
#define TWO_SLOTS \
  .needs = "DST[idst0]: HAS_DATA, DST[idst1]: HAS_DATA", .produces = "DST[odst]: MODIFIED"
#define FILLS .needs = "DST[idst]: ACQUIRED", .produces = "DST[idst]: HAS_DATA"

/* From the values of Metal's enums. Each fails for one that it does not know. */
sim_step sim_metal_eltwise(sim_kernel *kernel, uint32_t type, uint32_t broadcast,
                           sim_operation *operation);
sim_step sim_metal_reduction(sim_kernel *kernel, uint32_t pool, uint32_t dim,
                             sim_operation *operation);
sim_step sim_metal_format(sim_kernel *kernel, uint32_t number, tanto_data_format *format);

/* A slot that a call will load in this format. */
sim_step sim_metal_source(sim_kernel *kernel, uint32_t index, tanto_data_format format,
                          sim_slot *slot);

/* For the SFPU's operations that work on a copy of their slots. */
sim_step sim_metal_take(sim_kernel *kernel, uint32_t slot, sim_tile *copy);
sim_step sim_metal_put(sim_kernel *kernel, uint32_t slot, const sim_tile *tile,
                       tanto_data_format format, const sim_marks *marks);
/* Rounds them to DST's format. */
sim_step sim_metal_put_floats(sim_kernel *kernel, uint32_t slot, sim_tile *tile,
                              const sim_marks *marks);
/* For a call that loads or stores 32 bits, whatever DST holds. */
sim_step sim_metal_expect_wide_dst(sim_kernel *kernel);
/* For a call that also writes to the slot after this one, unasked. Warns if there is none. */
bool sim_metal_has_next_slot(sim_kernel *kernel, uint32_t slot);
/* The kernel's own load of 1 or 4 bytes, from L1 or from its memory. */
sim_step sim_metal_load(sim_kernel *kernel, uint32_t address, uint32_t bytes, uint32_t *value);

/* Fills in a row's name and effect from its op. An init is a row that comes `after` something. */
sim_primitive sim_metal_sfpu_row(sim_primitive row);
/* An init's row, which keeps its parameters for sim_sfpu_init_words. */
sim_step sim_metal_init_sfpu(sim_kernel *kernel, uint32_t *words);
/* One of the things that an op's init can prepare it for. */
typedef struct sim_metal_use {
  uint32_t number;  /* in the op's own numbering */
  unsigned loading; /* a set of SIM_SFPU_LOADING */
} sim_metal_use;
#define SIM_METAL_ANY_USE ((sim_metal_use){UINT32_MAX})
void sim_metal_init_for(sim_kernel *kernel, sim_metal_use use);
/* Like sim_sfpu_expect_init. `other` says what an init for another use was for. */
sim_step sim_metal_expect_use(sim_kernel *kernel, sim_metal_use use, const char *other);

/* Where a value comes in a sort. The SFPU loads a 16-bit DST's integers as if they were bfloat16,
   whose exponent DST keeps in the low byte. */
static inline int32_t sim_metal_rank(uint32_t word, bool is_narrow_integer) {
  if (is_narrow_integer) word = (word & 0x8000) << 16 | word % 256 << 7 | word / 256 % 128;
  return sim_sign_magnitude_rank(word);
}

enum { SIM_METAL_ADD = 2 };
enum { SIM_METAL_SUM, SIM_METAL_AVG, SIM_METAL_MAX, SIM_METAL_MIN };
