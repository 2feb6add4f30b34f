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

// As on the chip, a compute kernel's sizes and addresses count 16-byte words.
#ifdef COMPILE_FOR_TRISC
constexpr uint32_t cb_addr_shift = 4;
#else
constexpr uint32_t cb_addr_shift = 0;
#endif

namespace _sim {
void assigning_to_a_copy_of_a_buffers_pointer_is_not_simulated();

// Assigning to get_local_cb_interface(cb)'s own member moves the pointer.
struct BufferPointer {
  uint32_t cb;
  bool back;
  uint32_t address;

  ALWI operator uint32_t() const { return address; }
  ALWI void operator=(uint32_t to) const && { move_cb_pointer(cb, back, to << cb_addr_shift); }
  ALWI void operator=(const BufferPointer &to) const && { std::move(*this) = to.address; }
  ALWI void operator+=(uint32_t step) const && { std::move(*this) = address + step; }
  ALWI void operator-=(uint32_t step) const && { std::move(*this) = address - step; }

  // Shared headers do this in functions that few kernels call. The linker refuses those few.
  ALWI void operator=(uint32_t) const & {
    assigning_to_a_copy_of_a_buffers_pointer_is_not_simulated();
  }
  ALWI void operator=(const BufferPointer &) const & { *this = 0; }
  ALWI void operator+=(uint32_t) const & { *this = 0; }
  ALWI void operator-=(uint32_t) const & { *this = 0; }
};
} // namespace _sim

struct LocalCBInterface {
  uint32_t fifo_size, fifo_limit, fifo_page_size, fifo_num_pages;
  _sim::BufferPointer fifo_rd_ptr, fifo_wr_ptr;
};

ALWI const LocalCBInterface get_local_cb_interface(uint32_t cb) {
  uint64_t pages = _sim::get_cb_pages(cb);
  uint32_t count = pages >> 32, page_size = uint32_t(pages) >> cb_addr_shift;
  return {count * page_size,
          _sim::get_cb_end(cb) >> cb_addr_shift,
          page_size,
          count,
          {cb, false, get_read_ptr(cb) >> cb_addr_shift},
          {cb, true, get_write_ptr(cb) >> cb_addr_shift}};
}

#define CB_RD_PTR(cb) get_read_ptr(cb)
#define CB_WR_PTR(cb) get_write_ptr(cb)
