/* What a core's unpacker, matrix engine (FPU), vector engine (SFPU) and packer remember. */
#pragma once

#include "sim/chip/code.h"
#include "sim/engine/engine.h"
#include "sim/tables/arch.h"

enum { SIM_MAX_SLOTS = 16, SIM_DST_BANKS = 2 };

/* The call that left some state behind. `primitive` is NULL if none did. */
typedef struct sim_origin {
  const sim_primitive *primitive;
  sim_site site;
} sim_origin;

/* What one section, from an acquire to its release, has done to its slots. */
typedef struct sim_bank {
  uint32_t written, packed, reduced; /* sets of slots; the unwritten ones read 0 */
  uint8_t formats[SIM_MAX_SLOTS];    /* float32, int32 or uint32 */
  sim_site packed_at[SIM_MAX_SLOTS];
} sim_bank;

/* The math thread works in section `committed`, and the pack thread in section `released`. */
typedef struct sim_dst {
  sim_bank banks[SIM_DST_BANKS];
  uint32_t committed, released;
  bool acquired, waited;
  sim_site acquired_at, waited_at;
  /* The buffers packed into before the commit, and how many pages each had been given until then.
   */
  uint64_t early_buffers;
  uint32_t pushed_before[SIM_MAX_CBS];
} sim_dst;

/* The first eight values are those of Ronin's per-unit inits. */
typedef enum sim_family {
  SIM_NO_INIT,
  SIM_COPY,
  SIM_TRANSPOSE,
  SIM_ELTWISE,
  SIM_MATMUL,
  SIM_REDUCE,
  SIM_TILIZE,
  SIM_UNTILIZE,
  SIM_BROADCAST,
  SIM_REUSE_DST,
  SIM_TRANSPOSE_DST,
} sim_family;

/* What an init prepares. It has no padding, so two can be compared as bytes. */
typedef struct sim_operation {
  uint8_t family; /* sim_family */
  uint8_t op;     /* sim_fpu_op */
  uint8_t part;   /* sim_part */
  bool flag;      /* a copy or matmul transposes, a sum accumulates, DST is the second operand */
  uint32_t width; /* of a tilize, in tiles */
} sim_operation;

typedef struct sim_unit {
  sim_operation operation;
  sim_origin origin;
} sim_unit;

typedef enum sim_port { SIM_SRC_A, SIM_SRC_B, SIM_PACKER, SIM_PORTS } sim_port;

typedef struct sim_packer {
  uint32_t block_tiles, row_tiles; /* of an untilizing pack; 0 for a plain one */
  sim_part mask;
  bool mask_is_meant; /* and not the by-product of a reduction's init */
  bool relu, accumulates;
  sim_origin untilize_origin, mask_origin;
} sim_packer;

typedef struct sim_inits {
  bool configured, configured_for_it; /* the second: by stateful mode */
  bool started, executed;             /* any init has run; any operation has */
  struct {
    tanto_data_format format;
    sim_origin origin;
  } ports[SIM_PORTS];
  sim_unit unpack, fpu;
  sim_unit dirty; /* the unpacker's init that has yet to be undone */
  sim_packer pack;
  struct {
    uint64_t seen[SIM_MAX_PRIMITIVES / 64]; /* the set of inits that have run, by number */
    const sim_primitive *last, *constants;  /* the last init, and the last that loaded constants */
    sim_origin last_origin, constants_origin;
  } sfpu;
} sim_inits;

/* Each column's running mean, and its sum of squared deviations. */
typedef struct sim_welford {
  float means[SIM_TILE_SIDE], squares[SIM_TILE_SIDE];
} sim_welford;

typedef struct sim_compute {
  sim_dst dst;
  sim_inits inits;
  bool in_tanto;  /* within a Tanto method or `math` scope */
  bool quiet;     /* in stateful mode at the kernel's own request */
  uint64_t draws; /* the seed, and how many tiles have drawn random numbers since */
  struct {
    sim_welford welford;
    float sums[SIM_TILE_SIDE];
  } columns;                                     /* what the SFPU carries from tile to tile */
  sim_tile slots[SIM_DST_BANKS * SIM_MAX_SLOTS]; /* last, since a launch does not clear them */
} sim_compute;

/* Before a math kernel starts, and when it has returned. */
sim_step sim_compute_start(sim_kernel *kernel);
sim_step sim_compute_finish(sim_kernel *kernel);
