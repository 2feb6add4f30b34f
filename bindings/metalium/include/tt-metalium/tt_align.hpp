#pragma once

#include <concepts>
#include <type_traits>

namespace tt {

// Rounds up. The alignment is a power of two.
template <std::integral A, std::integral B>
constexpr std::common_type_t<A, B> align(A address, B alignment) {
  std::common_type_t<A, B> mask = alignment - 1;
  return (address + mask) & ~mask;
}

} // namespace tt
