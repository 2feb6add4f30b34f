#include <tanto_metalium/block_float.hpp>

namespace tanto::metalium {
namespace {

using tt::tt_metal::Tile;

constexpr uint32_t block_size = 16, hidden_bit = 1 << 23;
constexpr int bias_difference = 127 - 15, largest_short_exponent = 31;

struct Parts {
  uint32_t sign;
  int exponent;
  uint32_t significand;
};

// Subnormal values count as zero.
Parts parts_of(float value, bool short_exponent) {
  auto bits = std::bit_cast<uint32_t>(value);
  Parts parts{bits >> 31, static_cast<int>(bits >> 23 & 0xff), hidden_bit | bits % hidden_bit};
  if (parts.exponent == 0) return {};
  if (short_exponent) {
    parts.exponent -= bias_difference;
    if (parts.exponent < 0) return {parts.sign, 0, hidden_bit};
    if (parts.exponent > largest_short_exponent)
      return {parts.sign, largest_short_exponent, 2 * hidden_bit - 1};
  }
  return parts;
}

// Rounds to nearest even, but only after the shift to the shared exponent has dropped its bits.
uint32_t encode(const Parts &parts, int shared_exponent, unsigned width) {
  uint32_t aligned = parts.significand >> std::min(shared_exponent - parts.exponent, 31);
  uint32_t dropped = 25 - width, sign_bit = 1 << (width - 1);
  uint32_t rounded = (aligned + (1 << (dropped - 1)) - 1 + (aligned >> dropped & 1)) >> dropped;
  return rounded == 0 ? 0 : parts.sign * sign_bit | std::min(rounded, sign_bit - 1);
}

float decode(uint32_t code, int shared_exponent, const BlockFormat &format) {
  uint32_t sign_bit = 1 << (format.width - 1), mantissa = code % sign_bit;
  uint32_t sign = code & sign_bit ? 1u << 31 : 0;
  if (mantissa == 0) return std::bit_cast<float>(sign);
  int length = std::bit_width(mantissa);
  int exponent = shared_exponent - (static_cast<int>(format.width) - 1 - length);
  if (exponent < 0) return 0;
  if (format.short_exponent) exponent += bias_difference;
  return std::bit_cast<float>(sign | exponent * hidden_bit |
                              (mantissa << (24 - length)) % hidden_bit);
}

// Where the parts of each block are, with the blocks of all tiles counted together.
class Layout {
public:
  explicit Layout(const BlockFormat &format)
      : tile_(format.tile.value_or(Tile())), width_(format.width), row_major_(format.row_major) {}

  size_t tile_values() const { return tile_.get_tile_hw(); }
  size_t tile_words() const { return (exponent_bits() + tile_values() * width_) / 32; }

  size_t exponent_bit(size_t block) const { return tile_bit(block) + block % tile_blocks() * 8; }
  size_t first_code_bit(size_t block) const {
    return tile_bit(block) + exponent_bits() + block % tile_blocks() * block_size * width_;
  }

  size_t first_value(size_t block) const {
    if (!row_major_) return block * block_size;
    size_t rows = tile_.get_face_shape()[0], across = tile_.get_width() / block_size;
    size_t face = block / rows, row = face / across * rows + block % rows;
    return (row * across + face % across) * block_size;
  }

private:
  size_t tile_blocks() const { return tile_values() / block_size; }
  size_t exponent_bits() const { return bytes_of_exponents(tile_values()) * 8; }
  size_t tile_bit(size_t block) const { return block / tile_blocks() * tile_words() * 32; }

  Tile tile_;
  unsigned width_;
  bool row_major_;
};

} // namespace

std::vector<uint32_t> pack_blocks(const std::vector<float> &values, const BlockFormat &format) {
  Layout layout(format);
  TT_FATAL(values.size() % layout.tile_values() == 0, "{} values are not whole tiles of {}",
           values.size(), layout.tile_values());
  std::vector<uint32_t> words(values.size() / layout.tile_values() * layout.tile_words());
  auto put = [&](size_t bit, uint32_t field) { words[bit / 32] |= field << bit % 32; };
  for (size_t block = 0; block < values.size() / block_size; block++) {
    size_t first = layout.first_value(block), bit = layout.first_code_bit(block);
    std::array<Parts, block_size> parts;
    for (size_t i = 0; i < block_size; i++)
      parts[i] = parts_of(values[first + i], format.short_exponent);
    int exponent = std::ranges::max(parts, {}, &Parts::exponent).exponent;
    put(layout.exponent_bit(block), exponent);
    for (size_t i = 0; i < block_size; i++)
      put(bit + i * format.width, encode(parts[i], exponent, format.width));
  }
  return words;
}

std::vector<float> unpack_blocks(ttsl::Span<const uint32_t> words, const BlockFormat &format) {
  Layout layout(format);
  TT_FATAL(words.size() % layout.tile_words() == 0, "{} words are not whole tiles of {}",
           words.size(), layout.tile_words());
  std::vector<float> values(words.size() / layout.tile_words() * layout.tile_values());
  auto get = [&](size_t bit, unsigned width) {
    return words[bit / 32] >> bit % 32 & ((1 << width) - 1);
  };
  for (size_t block = 0; block < values.size() / block_size; block++) {
    size_t first = layout.first_value(block), bit = layout.first_code_bit(block);
    int exponent = get(layout.exponent_bit(block), 8);
    for (size_t i = 0; i < block_size; i++)
      values[first + i] = decode(get(bit + i * format.width, format.width), exponent, format);
  }
  return values;
}

} // namespace tanto::metalium
