/* The state that inits leave in a core's unpacker, FPU and packer. */
#pragma once

#include "sim/compute/sfpu_state.h"
#include "sim/engine/engine.h"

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
  SIM_TILIZE_PAIR, /* tilizes into source A, beside a tile in source B */
  SIM_ROW_MAXIMA,  /* of a block of tiles */
} sim_family;

/* What an init prepares. It has no padding, so two can be compared as bytes. */
typedef struct sim_operation {
  uint8_t family; /* sim_family */
  uint8_t op;     /* sim_fpu_op */
  uint8_t part;   /* sim_part */
  /* By family: a matmul transposes, a copy swaps faces, a sum accumulates, DST is the second
     operand, or a transposed slot has 32 bits. */
  bool flag;
  /* By family: the width in tiles of a tilize or a block, a code for a matmul's block shape,
     whether a copy transposes within faces, or whether an init for reusing DST names neither
     source. */
  uint32_t width;
} sim_operation;

/* What a reduction fills, by Metal's ReduceDim. */
static const sim_part sim_reduced_parts[] = {SIM_FIRST_COLUMN, SIM_FIRST_ROW, SIM_FIRST_ELEMENT};

typedef struct sim_unit {
  sim_operation operation;
  sim_origin origin;
} sim_unit;

typedef enum sim_port { SIM_SRC_A, SIM_SRC_B, SIM_PACKER, SIM_PORTS } sim_port;

/* How the packer lays out what it packs. All zeroes are plain tiles. */
typedef struct sim_pack_mode {
  uint32_t block_tiles, row_tiles; /* the widths of an untilized block and of its rows */
  uint32_t rows, columns;          /* how much of each tile that keeps */
  uint32_t face_rows;              /* or else, that it packs only the first so many rows of 16 */
} sim_pack_mode;

typedef struct sim_packer {
  sim_pack_mode mode;
  sim_part mask;
  bool mask_is_meant; /* and not the by-product of a reduction's init */
  sim_cb_set masked;  /* the first buffer that was packed to under such a mask, if any */
  bool accumulates;
  sim_relu relu;
  sim_origin mode_origin, mask_origin;
} sim_packer;

/* What SIM_TILIZE_PAIR unpacks. */
typedef struct sim_pair_layout {
  uint32_t faces, rows_of_a, rows_of_b; /* rows in each face */
  bool lowest;                          /* the rest of source A is -infinity, and not 0 */
  bool repeats;                         /* the first face of B goes with each face of A */
} sim_pair_layout;

/* What an init or a reconfiguration sets up. One call may do several. */
enum {
  SIM_INIT_ENGINES,
  SIM_INIT_SOURCE_FORMAT,
  SIM_INIT_PACK_FORMAT,
  SIM_INIT_UNPACKER,
  SIM_INIT_FPU,
  SIM_INIT_SFPU,
  SIM_INIT_PACKER,
  SIM_INIT_KINDS
};

typedef struct sim_inits {
  uint32_t made[SIM_INIT_KINDS];      /* how many, for the timing model */
  bool configured, configured_for_it; /* the second: stateful mode did it */
  bool started, executed;             /* any init has run; any operation has */
  struct {
    tanto_data_format format;
    tanto_data_format fpu_format; /* the FPU's setting, which may differ from the unpacker's */
    sim_origin origin;
  } ports[SIM_PORTS];
  bool integer_math;    /* the FPU is switched to bytes */
  bool keeps_zeroes;    /* the source registers do not turn -0 and denormals into +0 */
  bool keeps_next_sums; /* see sim_fpu_step */
  sim_unit unpack, fpu;
  sim_unit dirty; /* the unpacker's init that has yet to be undone */
  sim_pair_layout pair;
  uint32_t unpacked, consumed; /* counts of pairs into and out of sim_compute's `sources` */
  sim_packer pack;
  sim_sfpu_inits sfpu;
} sim_inits;

/* Two operands that wait for the FPU. Each is a whole tile in its own format. */
typedef struct sim_unpacked {
  sim_tile tiles[2];
  tanto_data_format formats[2];
  uint32_t faces;
  bool is_tall;
  sim_operation operation; /* as the unpacker had it */
} sim_unpacked;
