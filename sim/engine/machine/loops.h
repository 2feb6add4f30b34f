/* The machine's loops over all 32 lanes, which one_path.h builds for each instruction set. */
#pragma once

#include "sim/engine/machine/instruction.h"
#include "sim/engine/simd.h"

typedef struct sim_lanes {
  _Alignas(64) uint32_t words[SIM_LANES];
} sim_lanes;

/* `out` may be any of the operands. An instruction that uses random bits gets them as `a`. For a
   table lookup, `a` is the first of seven registers. */
typedef void sim_lane_loop(sim_lanes *out, const sim_lanes *a, const sim_lanes *b,
                           const sim_lanes *c, uint32_t mod, uint32_t imm);

/* A set of lanes has a bit for each. */
typedef struct sim_machine_loops {
  sim_lane_loop *of[SIM_I_COUNT]; /* NULL unless each lane's result comes from that lane alone */
  void (*blend)(sim_lanes *out, uint32_t lanes, const sim_lanes *there, const sim_lanes *elsewhere);
  uint32_t (*find)(const sim_lanes *x, uint32_t signs);
  uint32_t (*ranks_below)(const sim_lanes *x, const sim_lanes *y);
  /* To and from the even or the odd ones of 64 words. */
  void (*load)(sim_lanes *out, const uint32_t *rows, bool odd);
  void (*store)(uint32_t *rows, bool odd, uint32_t lanes, const sim_lanes *x);
  /* Zeroes denormals, and keeps these bits of the rest. */
  void (*truncate)(sim_lanes *out, const sim_lanes *x, uint32_t kept);
  /* Replaces the high half of each of a tile's words. The table has an entry to spare. */
  void (*look_up)(uint32_t *tile, const uint16_t *table);
} sim_machine_loops;

extern const sim_machine_loops machine_portable_loops, machine_avx2_loops, machine_avx512_loops;
