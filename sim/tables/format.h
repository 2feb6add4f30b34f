/* Data formats, and the shape of a tile: 32x32, stored as four 16x16 faces. */
#ifndef SIM_FORMAT_H
#define SIM_FORMAT_H

#include "tanto_types.h"

enum { SIM_TILE_SIDE = 32, SIM_FACE_SIDE = 16, SIM_TILE_SIZE = 1024, SIM_FACE_SIZE = 256 };
enum { SIM_FORMATS = TANTO_BFLOAT8_B + 1, SIM_BFLOAT8_TILE_BYTES = 1088 };

extern const char *const sim_format_names[];

/* 0 for bfloat8_b, whose elements share their exponents. */
static inline uint32_t sim_element_bytes(tanto_data_format format) {
  static const uint8_t bytes[SIM_FORMATS] = {1, 2, 4, 4, 4, 2, 0};
  return bytes[format];
}

/* Whether `count` elements have a size of their own. */
static inline bool sim_is_whole(tanto_data_format format, uint64_t count) {
  return format != TANTO_BFLOAT8_B || count % SIM_TILE_SIZE == 0;
}

static inline uint64_t sim_bytes_of(tanto_data_format format, uint64_t count) {
  if (format == TANTO_BFLOAT8_B) return count / SIM_TILE_SIZE * SIM_BFLOAT8_TILE_BYTES;
  return count * sim_element_bytes(format);
}

static inline uint64_t sim_elements_in(tanto_data_format format, uint64_t bytes) {
  if (format == TANTO_BFLOAT8_B) return bytes / SIM_BFLOAT8_TILE_BYTES * SIM_TILE_SIZE;
  return bytes / sim_element_bytes(format);
}

static inline uint32_t sim_tile_bytes(tanto_data_format format) {
  return (uint32_t)sim_bytes_of(format, SIM_TILE_SIZE);
}

static inline bool sim_is_integer(tanto_data_format format) { return format <= TANTO_INT32; }

/* Where an element lies in its tile. */
static inline uint32_t sim_tile_offset(uint32_t row, uint32_t column) {
  return row / 16 * 512 + column / 16 * 256 + row % 16 * 16 + column % 16;
}

#endif
