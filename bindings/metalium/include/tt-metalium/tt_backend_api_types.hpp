// Data formats and their sizes.
#pragma once

#include <tanto_metalium/common.hpp>
#include <tt-metalium/constants.hpp>
#include <tt-metalium/math.hpp>
#include <umd/device/types/arch.hpp>

// Name, code, kind, and bits for a value. Metalium gives no size to a format with 0 bits here.
#define TANTO_METALIUM_FORMATS(X) \
  X(Float32, 0, floating, 32)     \
  X(Float16, 1, floating, 16)     \
  X(Bfp8, 2, block, 8)            \
  X(Bfp4, 3, block, 4)            \
  X(Tf32, 4, floating, 0)         \
  X(Float16_b, 5, floating, 16)   \
  X(Bfp8_b, 6, block, 8)          \
  X(Bfp4_b, 7, block, 4)          \
  X(Int32, 8, integer, 32)        \
  X(UInt16, 9, integer, 16)       \
  X(Lf8, 10, floating, 8)         \
  X(Bfp2, 11, block, 2)           \
  X(Int8, 14, integer, 8)         \
  X(Bfp2_b, 15, block, 2)         \
  X(UInt32, 24, integer, 32)      \
  X(Fp8_e4m3, 26, floating, 0)    \
  X(UInt8, 30, integer, 8)        \
  X(RawUInt8, 240, integer, 8)    \
  X(RawUInt16, 241, integer, 16)  \
  X(RawUInt32, 242, integer, 32)  \
  X(Invalid, 255, floating, 0)

namespace tt {

#define TANTO_METALIUM_FORMAT(name, code, kind, bits) name = code,
enum class DataFormat : uint8_t { TANTO_METALIUM_FORMATS(TANTO_METALIUM_FORMAT) };
#undef TANTO_METALIUM_FORMAT

} // namespace tt

namespace tanto::metalium {

struct FormatRow {
  const char *name;
  enum { floating, integer, block } kind;
  uint32_t bits;
};

constexpr FormatRow row_of(tt::DataFormat format) {
  switch (format) {
#define TANTO_METALIUM_FORMAT(name, code, kind, bits) \
  case tt::DataFormat::name: return {#name, FormatRow::kind, bits};
    TANTO_METALIUM_FORMATS(TANTO_METALIUM_FORMAT)
#undef TANTO_METALIUM_FORMAT
  }
  throw std::invalid_argument("Unknown data format");
}

// Sixteen values share an exponent, and the mantissas start at a multiple of 16 bytes.
constexpr uint32_t bytes_of_exponents(uint32_t values) { return tt::round_up(values / 16, 16u); }

constexpr uint32_t bytes_of_tile(tt::DataFormat format, uint32_t values) {
  FormatRow row = row_of(format);
  if (row.bits == 0) throw std::invalid_argument(std::string(row.name) + " has no size");
  return values * row.bits / 8 + (row.kind == FormatRow::block ? bytes_of_exponents(values) : 0);
}

} // namespace tanto::metalium

namespace tt {

constexpr uint32_t tile_size(const DataFormat &format) {
  return tanto::metalium::bytes_of_tile(format, constants::TILE_HW);
}

constexpr uint32_t datum_size(const DataFormat &format) {
  if (tanto::metalium::row_of(format).kind == tanto::metalium::FormatRow::block)
    throw std::invalid_argument("A value of a block format has no size of its own");
  return tanto::metalium::bytes_of_tile(format, 1);
}

bool is_integer_format(DataFormat format);
std::ostream &operator<<(std::ostream &stream, const DataFormat &format);

} // namespace tt
