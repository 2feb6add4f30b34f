/* Floating-point work on whole tiles. lanes/ has the one source of all three paths. */
#ifndef SIM_ENGINE_ENGINE_H
#define SIM_ENGINE_ENGINE_H

#include "sim/engine/tile.h"
#include "sim/tables/sfpu_ops.h"

typedef enum sim_fpu_op { SIM_ADD, SIM_SUB, SIM_MUL, SIM_MAX } sim_fpu_op;

/* The DST slot that takes a result. */
typedef struct sim_target {
  sim_tile *tile;
  bool wide;  /* float32, else results are rounded to bfloat16 */
  bool empty; /* what it holds is not to be read */
} sim_target;

/* `b` is read by binary operations only, and either may be the target. */
typedef void sim_sfpu_fn(sim_target to, const sim_tile *a, const sim_tile *b, uint32_t param);

typedef struct sim_engine {
  void (*from_bfloat16)(void *floats, const void *from, size_t count);
  void (*to_bfloat16)(void *to, const void *floats, size_t count);
  /* For a tile whose floats are bfloat16 values already. */
  void (*high_halves)(void *to, const sim_tile *from);
  void (*from_bfloat8)(void *floats, const void *tile);
  void (*to_bfloat8)(void *tile, const void *floats);

  /* These add onto their target. Operands are tiles of floats, or both of bfloat16. */
  void (*eltwise)(sim_target to, sim_fpu_op op, const void *a, const void *b, bool bfloat16);
  void (*matmul)(sim_target to, const void *a, const void *b, bool bfloat16);
  /* SIM_ADD or SIM_MAX, into one part of the target. */
  void (*reduce)(sim_target to, sim_fpu_op op, sim_part part, const sim_tile *from, float scale);

  sim_sfpu_fn *sfpu[SIM_SFPU_FLOAT_OP_COUNT];
  /* `key` decides the tile's draws. */
  void (*dropout)(sim_target to, uint64_t key, uint32_t probability, float scale);
} sim_engine;

extern const sim_engine sim_portable_engine, sim_avx2_engine, sim_avx512_engine;

const sim_engine *sim_current_engine(void);

#endif
