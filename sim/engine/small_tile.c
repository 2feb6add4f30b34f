#include "sim/engine/small_tile.h"

#include <string.h>

/* Each row of a face has `bytes` here: its elements, or its one exponent. */
static void move_faces(uint8_t *to, const uint8_t *from, size_t bytes, sim_tile_shape shape,
                       bool expands) {
  size_t face_bytes = sim_face_height(shape) * bytes, in_small = 0;
  for (uint32_t row = 0; row < shape.height; row += SIM_FACE_SIDE) {
    for (uint32_t column = 0; column < shape.width; column += SIM_FACE_SIDE) {
      size_t in_full = sim_tile_offset(row, column) / SIM_FACE_SIDE * bytes;
      memcpy(to + (expands ? in_full : in_small), from + (expands ? in_small : in_full),
             face_bytes);
      in_small += face_bytes;
    }
  }
}

static void move(uint8_t *to, const uint8_t *from, tanto_data_format format, sim_tile_shape shape,
                 bool expands) {
  sim_tile_shape target = expands ? SIM_FULL_TILE : shape, source = expands ? shape : SIM_FULL_TILE;
  memset(to, 0, sim_shaped_tile_bytes(format, target));
  if (sim_is_block(format)) move_faces(to, from, 1, shape, expands);
  move_faces(to + sim_exponent_bytes(format, target), from + sim_exponent_bytes(format, source),
             SIM_FACE_SIDE / 8 * sim_formats[format].bits, shape, expands);
}

void sim_tile_expand(void *full, const void *small, tanto_data_format format,
                     sim_tile_shape shape) {
  move(full, small, format, shape, true);
}

void sim_tile_shrink(void *small, const void *full, tanto_data_format format,
                     sim_tile_shape shape) {
  move(small, full, format, shape, false);
}
