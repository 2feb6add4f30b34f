// The bfloat16 type, and vectors of it. A 32-bit word holds two values, the first in its low half.
#pragma once

#include <compare>

#include <tanto_metalium/common.hpp>

class bfloat16 {
public:
  bfloat16() = default;
  // Rounds to nearest, and ties to even.
  template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
  constexpr bfloat16(T value) noexcept
      : bits_(rounded(std::bit_cast<uint32_t>(static_cast<float>(value)))) {}

  static bfloat16 truncate(float value) {
    return std::bit_cast<bfloat16>(static_cast<uint16_t>(std::bit_cast<uint32_t>(value) >> 16));
  }

  constexpr operator float() const { return std::bit_cast<float>(uint32_t{bits_} << 16); }

  constexpr bool operator==(bfloat16 other) const { return float(*this) == float(other); }
  constexpr std::partial_ordering operator<=>(bfloat16 other) const {
    return float(*this) <=> float(other);
  }

  bfloat16 operator+(bfloat16 other) const { return float(*this) + float(other); }
  bfloat16 operator-(bfloat16 other) const { return float(*this) - float(other); }
  bfloat16 operator*(bfloat16 other) const { return float(*this) * float(other); }
  bfloat16 operator/(bfloat16 other) const { return float(*this) / float(other); }
  bfloat16 &operator+=(bfloat16 other) noexcept { return *this = *this + other; }
  bfloat16 &operator-=(bfloat16 other) noexcept { return *this = *this - other; }
  bfloat16 &operator*=(bfloat16 other) noexcept { return *this = *this * other; }
  bfloat16 &operator/=(bfloat16 other) noexcept { return *this = *this / other; }

private:
  static constexpr uint16_t rounded(uint32_t bits) {
    bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
    return is_nan ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  }

  uint16_t bits_;
};

// A stream shows the bits, as Metalium's does. fmt shows the value.
std::ostream &operator<<(std::ostream &stream, const bfloat16 &value);

template <> struct fmt::formatter<bfloat16> : fmt::formatter<float> {
  auto format(bfloat16 value, fmt::format_context &context) const {
    return fmt::formatter<float>::format(float(value), context);
  }
};

// Compares bits: a NaN equals itself, and the two zeros differ.
bool operator==(const std::vector<bfloat16> &a, const std::vector<bfloat16> &b);

inline bfloat16 bfloat16_identity_transform(const bfloat16 &value) { return value; }

uint32_t pack_two_bfloat16_into_uint32(std::pair<bfloat16, bfloat16> values);
std::vector<uint32_t> pack_bfloat16_vec_into_uint32_vec(const std::vector<bfloat16> &values);
std::vector<bfloat16> unpack_uint32_vec_into_bfloat16_vec(
    const std::vector<uint32_t> &words,
    const std::function<bfloat16(const bfloat16 &)> &transform = bfloat16_identity_transform);

// Uniform between `offset` and `offset + range`.
std::vector<bfloat16> create_random_vector_of_bfloat16_native(size_t num_bytes, float range,
                                                              int seed, float offset = 0.0f);
std::vector<uint32_t> create_random_vector_of_bfloat16(size_t num_bytes, int range, int seed,
                                                       float offset = 0.0f);
// Fewer than 8 bytes give one word, with the value in its low half only.
std::vector<uint32_t> create_constant_vector_of_bfloat16(size_t num_bytes, float value);
std::vector<bfloat16> create_identity_matrix(int rows, int columns, int num_ones);

// These print the two values when they differ.
bool equal_within_n_sig_figs(float a, float b, int figures);
bool is_close(float a, float b, float rtol = 0.01f, float atol = 0.001f);
