#pragma once

#include <tt-metalium/shape_base.hpp>

namespace tt::tt_metal {

class Shape final : protected ShapeBase {
public:
  using ShapeBase::ShapeBase;
  using ShapeBase::operator[];
  using ShapeBase::begin, ShapeBase::end, ShapeBase::cbegin, ShapeBase::cend;
  using ShapeBase::Container, ShapeBase::coord_type;
  using ShapeBase::empty, ShapeBase::size, ShapeBase::view;

  size_t rank() const { return size(); }
  uint64_t volume() const;
  uint32_t get_normalized_index(int64_t index) const;
  std::array<uint32_t, 4> to_array_4D() const;
  // Adds or drops leading ones.
  Shape to_rank(size_t new_rank) const;

  bool operator==(const Shape &) const = default;
  // As in Metalium, a container or an array must have the leading ones too.
  bool operator==(const Container &other) const { return padded_ == other; }
  template <size_t N> bool operator==(const std::array<uint32_t, N> &other) const {
    return ShapeBase::operator==(other);
  }
};

std::ostream &operator<<(std::ostream &stream, const Shape &shape);

ttsl::SmallVector<size_t> compute_strides(const Shape &shape);
size_t compute_flat_indices(ttsl::Span<const uint32_t> indices, ttsl::Span<const size_t> strides);

} // namespace tt::tt_metal

template <> struct fmt::formatter<tt::tt_metal::Shape> : fmt::ostream_formatter {};
