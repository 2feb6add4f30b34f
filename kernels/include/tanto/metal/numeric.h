// Comparisons of numbers that a dataflow kernel holds as bit patterns.
#pragma once

constexpr uint16_t NEG_INF_BFLOAT16 = 0xFF80, POS_INF_BFLOAT16 = 0x7F80, NAN_BFLOAT16 = 0x7FFF;
constexpr uint16_t BFLOAT16_SIGN_MASK = 0x8000;
constexpr uint32_t NEG_INF_FLOAT32 = 0xFF800000, POS_INF_FLOAT32 = 0x7F800000;
constexpr uint32_t NAN_FLOAT32 = 0x7FFFFFFF;
constexpr uint32_t FLOAT32_SIGN_MASK = 0x80000000, FLOAT32_MAGNITUDE_MASK = 0x7FFFFFFF;
constexpr uint32_t FLOAT32_EXPONENT_MASK = 0x7F800000, FLOAT32_MANTISSA_MASK = 0x007FFFFF;
constexpr int32_t NEG_INF_INT32 = INT32_MIN, POS_INF_INT32 = INT32_MAX;
constexpr uint32_t INT32_SIGN_MASK = 0x80000000;

namespace _sim {
// An integer that is ordered as the float is, with -0 below +0, and NaNs beyond the infinities.
constexpr int32_t rank_of(uint32_t bits) { return bits >> 31 ? bits ^ INT32_MAX : bits; }
} // namespace _sim

// This one is IEEE's: a NaN is unordered, and the zeros are equal. The one for bfloat16 is not.
ALWI constexpr bool float32_greater(uint32_t a, uint32_t b) {
  uint32_t larger = std::max(a & FLOAT32_MAGNITUDE_MASK, b & FLOAT32_MAGNITUDE_MASK);
  return larger > 0 && larger <= POS_INF_FLOAT32 && _sim::rank_of(a) > _sim::rank_of(b);
}
ALWI constexpr bool bfloat16_greater(uint16_t a, uint16_t b) {
  return _sim::rank_of(uint32_t(a) << 16) > _sim::rank_of(uint32_t(b) << 16);
}
ALWI constexpr bool int32_greater(int32_t a, int32_t b) { return a > b; }
