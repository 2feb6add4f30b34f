#include <tt-metalium/tile.hpp>

namespace tt::tt_metal {

Tile::Tile(std::array<uint32_t, 2> shape, bool transposed)
    : shape_(shape), transposed_(transposed) {
  auto [height, width] = shape;
  TT_FATAL(std::has_single_bit(height) && height <= 32 && (width == 16 || width == 32),
           "The hardware has no tile of {} by {}", height, width);
  TT_FATAL(!transposed || height >= 16, "A transposed tile has 16 or 32 rows, not {}", height);
}

std::ostream &operator<<(std::ostream &stream, const Tile &tile) {
  return stream << fmt::format("Tile(tile_shape={{{}}},face_shape={{{}}},num_faces={})",
                               fmt::join(tile.get_tile_shape(), ", "),
                               fmt::join(tile.get_face_shape(), ", "), tile.get_num_faces());
}

} // namespace tt::tt_metal
