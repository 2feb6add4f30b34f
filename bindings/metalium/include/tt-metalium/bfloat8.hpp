#pragma once

#include <tanto_metalium/block_float.hpp>

template <typename T>
std::vector<uint32_t>
pack_as_bfp8_tiles(ttsl::Span<const T> values, bool row_major_input, bool is_exp_a,
                   const std::optional<tt::tt_metal::Tile> &tile = std::nullopt) {
  return tanto::metalium::pack_blocks(std::vector<float>(values.begin(), values.end()),
                                      {8, row_major_input, is_exp_a, tile});
}

inline std::vector<float>
unpack_bfp8_tiles_into_float_vec(ttsl::Span<const uint32_t> words, bool row_major_output,
                                 bool is_exp_a,
                                 const std::optional<tt::tt_metal::Tile> &tile = std::nullopt) {
  return tanto::metalium::unpack_blocks(words, {8, row_major_output, is_exp_a, tile});
}
