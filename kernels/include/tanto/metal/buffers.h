// Circular buffers, and the formats of their tiles.
#pragma once

enum class DataFormat : uint8_t {
  Float32 = 0,
  Float16 = 1,
  Bfp8 = 2,
  Bfp4 = 3,
  Tf32 = 4,
  Float16_b = 5,
  Bfp8_b = 6,
  Bfp4_b = 7,
  Int32 = 8,
  UInt16 = 9,
  Lf8 = 10,
  Bfp2 = 11,
  Int8 = 14,
  Bfp2_b = 15,
  UInt32 = 24,
  Fp8_e4m3 = 26,
  UInt8 = 30,
  Invalid = 255,
};

namespace tt {
using ::DataFormat;

#define TANTO_EIGHT(name) name##0, name##1, name##2, name##3, name##4, name##5, name##6, name##7
#define TANTO_TEN(name) TANTO_EIGHT(name), name##8, name##9
// clang-format off
enum CBIndex : uint8_t {
  TANTO_TEN(c_), TANTO_TEN(c_1), TANTO_TEN(c_2), TANTO_TEN(c_3), TANTO_TEN(c_4), TANTO_TEN(c_5),
  c_60, c_61, c_62, c_63, SIZE
};
// clang-format on
enum CB { TANTO_EIGHT(c_in), TANTO_EIGHT(dataflow), TANTO_EIGHT(c_out), TANTO_EIGHT(c_intermed) };
enum DstMode : uint8_t { Full, Half, Tile };
#undef TANTO_TEN
#undef TANTO_EIGHT

namespace constants {
constexpr uint32_t TILE_HEIGHT = 32, TILE_WIDTH = 32, TILE_HW = 1024;
constexpr uint32_t FACE_HEIGHT = 16, FACE_WIDTH = 16, FACE_HW = 256;
constexpr uint32_t BFLOAT8_B_TILE_HW = 1088, BFLOAT4_B_TILE_HW = 576;
} // namespace constants
} // namespace tt

namespace _sim {
constexpr uint32_t tile_bytes(DataFormat format, uint32_t elements = 1024) {
  uint32_t exponents = (elements + 255) / 256 * 16;
  switch (format) {
  case DataFormat::Float32:
  case DataFormat::Tf32:
  case DataFormat::Int32:
  case DataFormat::UInt32: return 4 * elements;
  case DataFormat::Float16:
  case DataFormat::Float16_b:
  case DataFormat::UInt16: return 2 * elements;
  case DataFormat::Int8:
  case DataFormat::UInt8:
  case DataFormat::Lf8:
  case DataFormat::Fp8_e4m3: return elements;
  case DataFormat::Bfp4:
  case DataFormat::Bfp4_b: return elements / 2 + exponents;
  case DataFormat::Bfp2:
  case DataFormat::Bfp2_b: return elements / 4 + exponents;
  default: return elements + exponents;
  }
}

// The formats that Metalium gives the source registers and the packer's input.
constexpr bool is_block(DataFormat f) { return f == DataFormat::Bfp8_b || f == DataFormat::Bfp4_b; }
#define TANTO_IS_B(cb, f, ...) is_block(DataFormat::f) || DataFormat::f == DataFormat::Float16_b ||
#define TANTO_IS_WIDE(cb, f, ...) \
  (DataFormat::f == DataFormat::Float32 || DataFormat::f == DataFormat::Invalid) &&
constexpr bool has_b_format = TANTO_BUFFERS(TANTO_IS_B) false;
constexpr bool is_all_float32 = TANTO_BUFFERS(TANTO_IS_WIDE) true;
constexpr DataFormat half_format = has_b_format ? DataFormat::Float16_b : DataFormat::Float16;
#undef TANTO_IS_B
#undef TANTO_IS_WIDE

constexpr DataFormat unpacked_format(uint32_t cb, DataFormat format) {
  if (format != DataFormat::Float32) return is_block(format) ? DataFormat::Bfp8_b : format;
  if (uint64_t(TANTO_OPTION_unpack_to_dest) >> cb & 1) return format;
  return TANTO_OPTION_fp32_dst && (has_b_format || is_all_float32) ? DataFormat::Tf32 : half_format;
}

constexpr DataFormat format_to_pack(DataFormat format) {
  if (is_block(format) && !TANTO_OPTION_pack_precise) return DataFormat::Bfp8_b;
  if (is_block(format) || format == DataFormat::Float32)
    return TANTO_OPTION_fp32_dst ? DataFormat::Float32 : half_format;
  return TANTO_OPTION_fp32_dst && format == DataFormat::Float16 ? DataFormat::Float16_b : format;
}
} // namespace _sim

#define TANTO_STORED(cb, format, ...) uint8_t(DataFormat::format),
#define TANTO_UNPACKED(cb, format, ...) uint8_t(_sim::unpacked_format(cb, DataFormat::format)),
#define TANTO_TO_PACK(cb, format, ...) uint8_t(_sim::format_to_pack(DataFormat::format)),
constexpr uint8_t unpack_src_format[] = {TANTO_BUFFERS(TANTO_STORED)};
constexpr uint8_t unpack_dst_format[] = {TANTO_BUFFERS(TANTO_UNPACKED)};
constexpr uint8_t pack_src_format[] = {TANTO_BUFFERS(TANTO_TO_PACK)};
constexpr auto &pack_dst_format = unpack_src_format;

#define TANTO_tile_r_dim(cb, format, height, width) height,
#define TANTO_tile_c_dim(cb, format, height, width) width,
#define TANTO_tile_face_r_dim(cb, format, height, width) height < 16 ? height : 16,
#define TANTO_tile_num_faces(cb, format, height, width) (height + 15) / 16 * (width / 16),
#define TANTO_partial_face(cb, format, height, width) height < 32,
#define TANTO_narrow_tile(cb, format, height, width) width < 32,
#define TANTO_tile_size(cb, format, height, width) \
  _sim::tile_bytes(DataFormat::format, (height) * (width)),
#define TANTO_FOR_BOTH_ENDS(type, name)                           \
  constexpr type unpack_##name[] = {TANTO_BUFFERS(TANTO_##name)}; \
  constexpr auto &pack_##name = unpack_##name;
TANTO_FOR_BOTH_ENDS(uint8_t, tile_r_dim)
TANTO_FOR_BOTH_ENDS(uint8_t, tile_c_dim)
TANTO_FOR_BOTH_ENDS(uint8_t, tile_face_r_dim)
TANTO_FOR_BOTH_ENDS(uint8_t, tile_num_faces)
TANTO_FOR_BOTH_ENDS(uint8_t, partial_face)
TANTO_FOR_BOTH_ENDS(uint8_t, narrow_tile)
TANTO_FOR_BOTH_ENDS(uint16_t, tile_size)

ALWI constexpr DataFormat get_dataformat(int32_t cb) { return DataFormat(unpack_src_format[cb]); }
ALWI constexpr int32_t get_tile_size(int32_t cb) { return unpack_tile_size[cb]; }
ALWI constexpr uint32_t get_tile_hw(int32_t cb) {
  return unpack_tile_r_dim[cb] * unpack_tile_c_dim[cb];
}
ALWI constexpr uint32_t get_tile_num_faces(int32_t cb) { return unpack_tile_num_faces[cb]; }

ALWI void cb_reserve_back(uint32_t cb, uint32_t pages) { _sim::cb_reserve_back(cb, pages); }
ALWI void cb_push_back(uint32_t cb, uint32_t pages) { _sim::cb_push_back(cb, pages); }
ALWI void cb_wait_front(uint32_t cb, uint32_t pages) { _sim::cb_wait_front(cb, pages); }
ALWI void cb_pop_front(uint32_t cb, uint32_t pages) { _sim::cb_pop_front(cb, pages); }
ALWI uint32_t get_write_ptr(uint32_t cb) { return _sim::get_write_ptr(cb); }
ALWI uint32_t get_read_ptr(uint32_t cb) { return _sim::get_read_ptr(cb); }

ALWI bool cb_pages_reservable_at_back(uint32_t cb, uint32_t pages) {
  return _sim::cb_pages_reservable_at_back(cb, pages);
}
ALWI bool cb_pages_available_at_front(uint32_t cb, uint32_t pages) {
  return _sim::cb_pages_available_at_front(cb, pages);
}

#include <tanto/metal/registers.h>
