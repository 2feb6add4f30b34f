#pragma once

#include <tanto_metalium/common.hpp>

namespace tt::tt_metal {

class Shape2D final {
public:
  Shape2D(size_t height, size_t width) : sides_{height, width} {}
  Shape2D(const std::pair<size_t, size_t> &sides) : sides_{sides.first, sides.second} {}
  Shape2D(const std::array<size_t, 2> &sides) : sides_(sides) {}
  Shape2D(const std::array<uint32_t, 2> &sides) : sides_{sides[0], sides[1]} {}

  operator std::pair<size_t, size_t>() const { return {height(), width()}; }
  operator std::array<size_t, 2>() const { return sides_; }
  operator std::array<uint32_t, 2>() const { return {uint32_t(height()), uint32_t(width())}; }

  size_t height() const { return sides_[0]; }
  size_t width() const { return sides_[1]; }
  template <size_t Index> size_t get() const { return std::get<Index>(sides_); }

  Shape2D operator*(size_t scale) const { return {height() * scale, width() * scale}; }
  bool operator==(const Shape2D &) const = default;

private:
  std::array<size_t, 2> sides_;
};

std::ostream &operator<<(std::ostream &stream, const Shape2D &shape);

} // namespace tt::tt_metal

template <> struct std::tuple_size<tt::tt_metal::Shape2D> : std::integral_constant<size_t, 2> {};
template <size_t Index>
struct std::tuple_element<Index, tt::tt_metal::Shape2D> : std::type_identity<size_t> {};
template <> struct fmt::formatter<tt::tt_metal::Shape2D> : fmt::ostream_formatter {};
