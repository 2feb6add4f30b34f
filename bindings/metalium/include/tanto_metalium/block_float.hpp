// Tiles of block floats. A tile holds an exponent byte for each row of a face, padded to 16 bytes,
// and then a sign and a mantissa of `width` bits in all for each value.
#pragma once

#include <tt-metalium/tile.hpp>

namespace tanto::metalium {

struct BlockFormat {
  unsigned width;
  bool row_major;      // The floats of a tile go row by row, and not face by face.
  bool short_exponent; // Exponents have 5 bits and a bias of 15, as float16's do.
  std::optional<tt::tt_metal::Tile> tile;
};

std::vector<uint32_t> pack_blocks(const std::vector<float> &values, const BlockFormat &format);
std::vector<float> unpack_blocks(ttsl::Span<const uint32_t> words, const BlockFormat &format);

} // namespace tanto::metalium
