/* What the inits leave in a core's unpacker, FPU and packer. */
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
  sim_sfpu_inits sfpu;
} sim_inits;
