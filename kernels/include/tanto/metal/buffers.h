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
  case DataFormat::Bfp4_b: return elements / 2 + elements / 16;
  case DataFormat::Bfp2:
  case DataFormat::Bfp2_b: return elements / 4 + elements / 16;
  default: return elements + elements / 16;
  }
}
} // namespace _sim

#define TANTO_FORMAT(name) uint8_t(DataFormat::name),
#define TANTO_SIDE(name) 32,
constexpr uint8_t unpack_src_format[] = {TANTO_BUFFERS(TANTO_FORMAT)};
constexpr auto &unpack_dst_format = unpack_src_format, &pack_src_format = unpack_src_format,
               &pack_dst_format = unpack_src_format;
constexpr uint8_t unpack_tile_r_dim[] = {TANTO_BUFFERS(TANTO_SIDE)};
constexpr auto &unpack_tile_c_dim = unpack_tile_r_dim, &pack_tile_r_dim = unpack_tile_r_dim,
               &pack_tile_c_dim = unpack_tile_r_dim;
#undef TANTO_SIDE
#undef TANTO_FORMAT

ALWI constexpr DataFormat get_dataformat(int32_t cb) { return DataFormat(unpack_src_format[cb]); }
ALWI constexpr int32_t get_tile_size(int32_t cb) { return _sim::tile_bytes(get_dataformat(cb)); }
ALWI constexpr uint32_t get_tile_hw(int32_t) { return tt::constants::TILE_HW; }
ALWI constexpr uint32_t get_tile_num_faces(int32_t) { return 4; }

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
