#pragma once

#include <tt-metalium/bfloat16.hpp>
#include <tt-metalium/constants.hpp>
#include <tt-metalium/math.hpp>
#include <tt-metalium/tt_backend_api_types.hpp>

namespace tt::tt_metal {

// The shape of a tile, height first. The height is a power of two up to 32, and the width 16 or 32.
struct Tile {
  Tile(std::array<uint32_t, 2> shape = {constants::TILE_HEIGHT, constants::TILE_WIDTH},
       bool transposed = false);

  uint32_t get_height() const { return shape_[0]; }
  uint32_t get_width() const { return shape_[1]; }
  std::array<uint32_t, 2> get_tile_shape() const { return shape_; }
  std::array<uint32_t, 2> get_face_shape() const { return {face_height(), constants::FACE_WIDTH}; }
  uint32_t get_tile_hw() const { return get_height() * get_width(); }
  uint32_t get_face_hw() const { return face_height() * constants::FACE_WIDTH; }
  uint32_t get_num_faces() const { return get_tile_hw() / get_face_hw(); }
  uint32_t get_partial_face() const { return get_height() < constants::TILE_HEIGHT; }
  uint32_t get_narrow_tile() const { return get_width() < constants::TILE_WIDTH; }
  bool get_transpose_within_face() const { return transposed_; }
  bool get_transpose_of_faces() const { return transposed_; }
  uint32_t get_tile_size(const DataFormat &format) const {
    return tanto::metalium::bytes_of_tile(format, get_tile_hw());
  }

  bool operator==(const Tile &other) const { return shape_ == other.shape_; }

private:
  uint32_t face_height() const { return std::min(get_height(), constants::FACE_HEIGHT); }

  std::array<uint32_t, 2> shape_;
  bool transposed_;
};

std::ostream &operator<<(std::ostream &stream, const Tile &tile);

} // namespace tt::tt_metal

template <> struct fmt::formatter<tt::tt_metal::Tile> : fmt::ostream_formatter {};
