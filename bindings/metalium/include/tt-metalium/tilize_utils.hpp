// Reorders matrices between rows and tiles.
#pragma once

#include <tanto_metalium/common.hpp>

enum class TensorLayoutType {
  LIN_ROW_MAJOR,
  TILED_SWIZZLED, // Tile by tile, and row by row in a tile.
  TILED_NFACES,   // Tile by tile, face by face in a tile, and row by row in a face.
};

std::ostream &operator<<(std::ostream &stream, TensorLayoutType layout);

// Height, then width.
using PhysicalSize = std::array<uint32_t, 2>;

// Offsets in a row-major tensor of four dimensions.
struct TensAddr {
  std::vector<uint32_t> sh;

  TensAddr(const std::vector<uint32_t> &shape) : sh(shape) {}
  uint32_t numel() const;
  int offs(int n, int c, int h, int w) const;
};

inline uint32_t round_up_to_tile(int value, int power_of_two) {
  return (value + power_of_two - 1) & -power_of_two;
}
inline uint32_t round_up_to_mul16(uint32_t value) { return (value + 15) / 16 * 16; }
inline uint32_t round_up_to_mul32(uint32_t value) { return (value + 31) / 32 * 32; }

namespace tanto::metalium {

struct Tiling {
  std::optional<PhysicalSize> tile, face;
  bool transpose_within_face, transpose_of_faces;
};

void reorder(ttsl::Span<const std::byte> input, void *output, size_t element_size,
             PhysicalSize shape, TensorLayoutType from, TensorLayoutType to, const Tiling &tiling);

// Folds all dimensions but the last into the height.
PhysicalSize as_matrix(ttsl::Span<const uint32_t> shape);

} // namespace tanto::metalium

// The input may hold several matrices of the shape. The transpositions apply to TILED_NFACES.
template <typename T>
std::vector<T> convert_layout(ttsl::Span<const T> input, const PhysicalSize &shape,
                              TensorLayoutType from, TensorLayoutType to,
                              std::optional<PhysicalSize> tile = std::nullopt,
                              std::optional<PhysicalSize> face = std::nullopt,
                              bool transpose_within_face = false, bool transpose_of_faces = false) {
  static_assert(std::is_trivially_copyable_v<T>);
  std::vector<T> output(input.size());
  tanto::metalium::reorder(std::as_bytes(input), output.data(), sizeof(T), shape, from, to,
                           {tile, face, transpose_within_face, transpose_of_faces});
  return output;
}

template <typename T>
std::vector<T> convert_layout(ttsl::Span<const T> input, ttsl::Span<const uint32_t> shape,
                              TensorLayoutType from, TensorLayoutType to,
                              std::optional<PhysicalSize> tile = std::nullopt,
                              std::optional<PhysicalSize> face = std::nullopt,
                              bool transpose_within_face = false, bool transpose_of_faces = false) {
  return convert_layout(input, tanto::metalium::as_matrix(shape), from, to, tile, face,
                        transpose_within_face, transpose_of_faces);
}

template <typename T>
std::vector<T> convert_layout_tile_swizzled_to_tile_nfaces(
    ttsl::Span<const T> input, std::optional<PhysicalSize> tile = std::nullopt,
    std::optional<PhysicalSize> face = std::nullopt, bool transpose_within_face = false,
    bool transpose_of_faces = false) {
  return convert_layout(input, PhysicalSize{}, TensorLayoutType::TILED_SWIZZLED,
                        TensorLayoutType::TILED_NFACES, tile, face, transpose_within_face,
                        transpose_of_faces);
}

template <typename T>
std::vector<T> convert_layout_tile_nfaces_to_tile_swizzled(
    ttsl::Span<const T> input, std::optional<PhysicalSize> tile = std::nullopt,
    std::optional<PhysicalSize> face = std::nullopt, bool transpose_within_face = false,
    bool transpose_of_faces = false) {
  return convert_layout(input, PhysicalSize{}, TensorLayoutType::TILED_NFACES,
                        TensorLayoutType::TILED_SWIZZLED, tile, face, transpose_within_face,
                        transpose_of_faces);
}

namespace tanto::metalium {

template <TensorLayoutType From, TensorLayoutType To, typename T>
std::vector<T> convert_matrix(const std::vector<T> &input, uint32_t height, uint32_t width) {
  TT_FATAL(!input.empty(), "The matrix is empty");
  return convert_layout<T>(input, PhysicalSize{height, width}, From, To);
}

} // namespace tanto::metalium

template <typename T>
std::vector<T> tilize_swizzled(const std::vector<T> &input, uint32_t height, uint32_t width) {
  using enum TensorLayoutType;
  return tanto::metalium::convert_matrix<LIN_ROW_MAJOR, TILED_SWIZZLED>(input, height, width);
}

template <typename T>
std::vector<T> untilize_swizzled(const std::vector<T> &input, uint32_t height, uint32_t width) {
  using enum TensorLayoutType;
  return tanto::metalium::convert_matrix<TILED_SWIZZLED, LIN_ROW_MAJOR>(input, height, width);
}

template <typename T>
std::vector<T> tilize_nfaces(const std::vector<T> &input, uint32_t height, uint32_t width) {
  using enum TensorLayoutType;
  return tanto::metalium::convert_matrix<LIN_ROW_MAJOR, TILED_NFACES>(input, height, width);
}

template <typename T>
std::vector<T> untilize_nfaces(const std::vector<T> &input, uint32_t height, uint32_t width) {
  using enum TensorLayoutType;
  return tanto::metalium::convert_matrix<TILED_NFACES, LIN_ROW_MAJOR>(input, height, width);
}
