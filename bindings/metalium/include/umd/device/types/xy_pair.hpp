#pragma once

#include <compare>

#include <tanto_metalium/common.hpp>

namespace tt {

struct xy_pair {
  std::size_t x = 0, y = 0;

  constexpr xy_pair() = default;
  constexpr xy_pair(std::size_t column, std::size_t row) : x(column), y(row) {}

  friend constexpr auto operator<=>(const xy_pair &, const xy_pair &) = default;
  std::string str() const;
};

std::ostream &operator<<(std::ostream &stream, const xy_pair &pair);

} // namespace tt

using tt_xy_pair = tt::xy_pair;

template <> struct fmt::formatter<tt::xy_pair> : fmt::ostream_formatter {};

template <> struct std::hash<tt::xy_pair> {
  std::size_t operator()(const tt::xy_pair &pair) const { return pair.x << 8 ^ pair.y; }
};
