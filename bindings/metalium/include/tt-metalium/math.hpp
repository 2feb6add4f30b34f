#pragma once

#include <type_traits>

namespace tt {

template <typename A, typename B>
constexpr std::common_type_t<A, B> div_up(A value, B divisor) noexcept {
  std::common_type_t<A, B> a = value, b = divisor;
  return (a + b - 1) / b;
}

template <typename A, typename B> constexpr auto round_up(A value, B multiple) {
  return div_up(value, multiple) * multiple;
}

template <typename A, typename B> constexpr auto round_down(A value, B multiple) {
  return value / multiple * multiple;
}

} // namespace tt
