/* The unpacker, which brings tiles from a circular buffer towards DST. The packer shares its checks
   of a buffer's bounds. */
#pragma once

#include "sim/compute/inits.h"

/* A tile of a buffer, counted from its front. */
typedef struct sim_input {
  uint32_t cb, tile;
  uint32_t row; /* that a broadcast takes for its first */
  bool is_kept; /* in its source register, since an earlier product of the same block */
} sim_input;

/* Metal's calls take a small tile's faces in order, so they see the two faces of a tall tile side
   by side, and leave a slot's other faces alone. To Tanto's calls, a small tile is the top left of
   a whole tile. */
static inline bool sim_lies_flat(const sim_kernel *kernel, sim_tile_shape shape) {
  return shape.height > shape.width && !sim_compute_of(kernel)->in_tanto;
}
static inline uint32_t sim_faces_filled(const sim_kernel *kernel, sim_tile_shape shape) {
  return sim_compute_of(kernel)->in_tanto ? 4 : sim_face_count(shape);
}

/* The operand for one tile of an existing buffer, without its address. */
static inline sim_operand sim_tile_of(const sim_kernel *kernel, uint32_t cb) {
  const sim_cb_config *config = kernel->core->cbs[cb].config;
  sim_tile_shape shape = config->tile;
  if (sim_is_full_tile(shape))
    return (sim_operand){0, 0, config->format, shape, (uint16_t)sim_tile_bytes(config->format)};
  if (sim_lies_flat(kernel, shape)) shape = (sim_tile_shape){shape.width, shape.height};
  return (sim_operand){0, 0, config->format, shape,
                       (uint16_t)sim_shaped_tile_bytes(config->format, shape)};
}

/* A tile's worth of rows. The format must not be a block format. */
static inline sim_operand sim_rows_of(tanto_data_format format, uint32_t rows, uint32_t columns,
                                      uint64_t pitch) {
  return (sim_operand){0,
                       (uint32_t)pitch,
                       format,
                       {(uint8_t)rows, (uint8_t)columns},
                       (uint16_t)(rows * columns * sim_element_bytes(format))};
}

/* The distance between a buffer's tiles. Metal's are one to a page, and Tanto's are dense. */
uint32_t sim_tile_stride(const sim_kernel *kernel, uint32_t cb);

/* These check `bytes` at `offset` from the front or the back of a buffer that exists, and give the
   operand that address. */
sim_step sim_reach_front(sim_kernel *kernel, uint32_t index, uint64_t offset, uint64_t bytes,
                         sim_operand *operand);
sim_step sim_reach_back(sim_kernel *kernel, uint32_t index, uint64_t offset, uint64_t bytes,
                        sim_operand *operand);

/* Checks the first `elements` of a tile, the format of the port that they go through, and that DST
   is wide enough. */
sim_step sim_reach_start(sim_kernel *kernel, sim_input input, sim_port port, uint32_t elements,
                         sim_operand *operand);

static inline sim_step sim_reach_tile(sim_kernel *kernel, sim_input input, sim_port port,
                                      sim_operand *operand) {
  return sim_reach_start(kernel, input, port, SIM_TILE_SIZE, operand);
}

/* Fails for a block format, which has no rows. The buffer must exist. */
sim_step sim_check_rows(sim_kernel *kernel, uint32_t cb);

/* Whether a copy takes this buffer's tiles straight to DST. */
bool sim_bypasses_sources(const sim_kernel *kernel, uint32_t cb);
/* Reports float32 that silicon would garble, or under pedantic, cut short. */
void sim_note_lossy(sim_kernel *kernel, uint32_t cb, bool can_bypass);

/* Copies rows between an operand that has a pitch and the top left of a tile in the same format. */
void sim_move_rows(uint8_t *l1, sim_operand rows, uint8_t *tile, bool to_l1);
/* Makes a whole tile in the operand's format, with zeroes where the operand has nothing. */
void sim_gather(const sim_kernel *kernel, sim_operand from, sim_tile *to);

/* The operand as a whole tile: where it lies, or else gathered into `room`. */
static inline sim_source sim_source_of(const sim_kernel *kernel, sim_operand tile, sim_tile *room) {
  if (!tile.pitch && tile.bytes == sim_tile_bytes(tile.format))
    return (sim_source){kernel->core->l1 + tile.address, tile.format};
  sim_gather(kernel, tile, room);
  return (sim_source){room, tile.format};
}

/* The sign bit of the sign-and-magnitude integers that Metal's int8 becomes in DST. */
static inline uint32_t sim_sign_bit(const sim_kernel *kernel) {
  return 1U << (kernel->config->fp32_dst ? 31 : 15);
}

/* What the FPU is set to keep of the floats in a source register. */
sim_width sim_width_of(const sim_kernel *kernel, sim_port port);

/* A tile's ways into DST. A column or an element is spread by adding source B to zeroes. */
typedef enum sim_way { SIM_BY_A, SIM_BY_B, SIM_BY_ADDING_B, SIM_STRAIGHT } sim_way;
/* For a copy of a whole tile, which some calls can make without the source registers. */
static inline sim_way sim_way_of_copy(const sim_kernel *kernel, uint32_t cb, bool can_bypass) {
  bool is_straight = can_bypass && kernel->config->fp32_dst && sim_bypasses_sources(kernel, cb);
  return is_straight ? SIM_STRAIGHT : SIM_BY_A;
}
void sim_unpack(const sim_kernel *kernel, sim_target to, sim_operand from, sim_way way);
