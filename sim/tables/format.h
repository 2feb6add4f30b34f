/* Data formats, and the shapes of tiles. A full tile is 32x32, stored as four 16x16 faces. */
#pragma once

#include "sim/base/basics.h"

enum { SIM_TILE_SIDE = 32, SIM_FACE_SIDE = 16, SIM_TILE_SIZE = 1024, SIM_FACE_SIZE = 256 };
/* The bytes of exponents with which a full tile in a block format starts. */
enum { SIM_TILE_EXPONENTS = SIM_TILE_SIZE / SIM_FACE_SIDE };

#define SIM_ONE_MORE(...) +1
enum { SIM_FORMATS = 0 TANTO_FORMAT_MAP(SIM_ONE_MORE) };

/* A row of TANTO_FORMAT_MAP. */
typedef struct sim_format {
  enum { SIM_UNSIGNED_FORMAT, SIM_SIGNED_FORMAT, SIM_FLOAT_FORMAT, SIM_BLOCK_FORMAT } kind;
  uint32_t bits, fraction_bits, tile_bytes;
  const char *host_type, *metal_name;
  uint32_t metal_number;
} sim_format;

extern const sim_format sim_formats[SIM_FORMATS];
extern const char *const sim_format_names[];

static inline bool sim_is_block(tanto_data_format format) {
  return sim_formats[format].kind == SIM_BLOCK_FORMAT;
}
static inline bool sim_is_signed(tanto_data_format format) {
  return sim_formats[format].kind == SIM_SIGNED_FORMAT;
}
static inline bool sim_is_integer(tanto_data_format format) {
  return sim_formats[format].kind == SIM_UNSIGNED_FORMAT || sim_is_signed(format);
}
/* Whether a 16-bit DST, which holds bfloat16 or uint16, would lose some of an element. */
static inline bool sim_needs_wide_dst(tanto_data_format format) {
  return sim_formats[format].bits == 32 || sim_is_signed(format) ||
         sim_formats[format].fraction_bits > sim_formats[TANTO_BFLOAT16].fraction_bits;
}
static inline uint32_t sim_tile_bytes(tanto_data_format format) {
  return sim_formats[format].tile_bytes;
}

/* 0 for a block format, whose elements have no size of their own. */
static inline uint32_t sim_element_bytes(tanto_data_format format) {
  return sim_is_block(format) ? 0 : sim_formats[format].bits / 8;
}

static inline uint64_t sim_bytes_of(tanto_data_format format, uint64_t count) {
  if (sim_is_block(format)) return count / SIM_TILE_SIZE * sim_tile_bytes(format);
  return count * sim_element_bytes(format);
}

static inline uint64_t sim_elements_in(tanto_data_format format, uint64_t bytes) {
  if (sim_is_block(format)) return bytes / sim_tile_bytes(format) * SIM_TILE_SIZE;
  return bytes * 8 / sim_formats[format].bits;
}

/* The range of an integer format. */
static inline int64_t sim_highest(tanto_data_format format) {
  return (INT64_C(1) << (sim_formats[format].bits - sim_is_signed(format))) - 1;
}
static inline int64_t sim_lowest(tanto_data_format format) {
  return sim_is_signed(format) ? -sim_highest(format) - 1 : 0;
}

/* A smaller tile has fewer faces, or lower ones. They are always 16 wide, and go row by row. */
typedef struct sim_tile_shape {
  uint8_t height, width;
} sim_tile_shape;

#define SIM_FULL_TILE ((sim_tile_shape){SIM_TILE_SIDE, SIM_TILE_SIDE})
#define SIM_TILE_SHAPES "1, 2, 4, 8, 16 or 32 high, and 16 or 32 wide"

static inline bool sim_is_tile_shape(uint32_t height, uint32_t width) {
  return height - 1 < SIM_TILE_SIDE && (height & (height - 1)) == 0 &&
         (width == SIM_FACE_SIDE || width == SIM_TILE_SIDE);
}
static inline uint32_t sim_tile_elements(sim_tile_shape shape) {
  return (uint32_t)shape.height * shape.width;
}
static inline bool sim_is_full_tile(sim_tile_shape shape) {
  return sim_tile_elements(shape) == SIM_TILE_SIZE;
}
static inline uint32_t sim_face_height(sim_tile_shape shape) {
  return shape.height < SIM_FACE_SIDE ? shape.height : SIM_FACE_SIDE;
}
static inline uint32_t sim_face_count(sim_tile_shape shape) {
  return sim_tile_elements(shape) / (sim_face_height(shape) * SIM_FACE_SIDE);
}

/* A block format's tile starts with an exponent for each row of a face, padded to 16 bytes. */
static inline uint32_t sim_exponent_bytes(tanto_data_format format, sim_tile_shape shape) {
  return sim_is_block(format) ? (sim_tile_elements(shape) / SIM_FACE_SIDE + 15) / 16 * 16 : 0;
}
static inline uint32_t sim_shaped_tile_bytes(tanto_data_format format, sim_tile_shape shape) {
  return sim_exponent_bytes(format, shape) +
         sim_tile_elements(shape) / 8 * sim_formats[format].bits;
}

/* Whether `count` elements can be moved: a block format moves only in whole tiles. */
static inline bool sim_shaped_is_whole(tanto_data_format format, sim_tile_shape shape,
                                       uint64_t count) {
  return !sim_is_block(format) || count % sim_tile_elements(shape) == 0;
}
/* sim_bytes_of and sim_elements_in, where a block format's tiles have this shape. */
static inline uint64_t sim_shaped_bytes_of(tanto_data_format format, sim_tile_shape shape,
                                           uint64_t count) {
  if (!sim_is_block(format)) return sim_bytes_of(format, count);
  return count / sim_tile_elements(shape) * sim_shaped_tile_bytes(format, shape);
}
static inline uint64_t sim_shaped_elements_in(tanto_data_format format, sim_tile_shape shape,
                                              uint64_t bytes) {
  if (!sim_is_block(format)) return sim_elements_in(format, bytes);
  return bytes / sim_shaped_tile_bytes(format, shape) * sim_tile_elements(shape);
}

/* Where an element lies in its tile. */
static inline uint32_t sim_shaped_offset(sim_tile_shape shape, uint32_t row, uint32_t column) {
  uint32_t face = row / 16 * (shape.width / 16) + column / 16;
  return (face * sim_face_height(shape) + row % 16) * 16 + column % 16;
}
/* The same, in a full tile. */
static inline uint32_t sim_tile_offset(uint32_t row, uint32_t column) {
  return row / 16 * 512 + column / 16 * 256 + row % 16 * 16 + column % 16;
}
