#include <tt-metalium/shape.hpp>
#include <tt-metalium/shape2d.hpp>

namespace tt::tt_metal {

ShapeBase::ShapeBase(ttsl::Span<const uint32_t> dimensions)
    : padded_(std::max<size_t>(dimensions.size(), 4), 1), rank_(dimensions.size()) {
  std::ranges::copy(dimensions, padded_.end() - rank_);
}

size_t ShapeBase::position(int32_t index) const {
  int32_t length = padded_.size();
  TT_FATAL(-length <= index && index < rank_, "The index {} of a shape is out of range [{}, {})",
           index, -length, rank_);
  return length + (index < 0 ? index : index - rank_);
}

uint64_t Shape::volume() const {
  return std::accumulate(begin(), end(), uint64_t{1}, std::multiplies());
}

uint32_t Shape::get_normalized_index(int64_t index) const {
  size_t normalized = index < 0 ? index + rank() : index;
  TT_FATAL(normalized < rank(), "The index {} is out of range for {}", index, *this);
  return normalized;
}

std::array<uint32_t, 4> Shape::to_array_4D() const {
  TT_FATAL(rank() == 4, "{} does not have four dimensions", *this);
  return {padded_[0], padded_[1], padded_[2], padded_[3]};
}

Shape Shape::to_rank(size_t new_rank) const {
  auto kept = end() - std::min(rank(), new_rank);
  TT_FATAL(std::count(begin(), kept, 1u) == kept - begin(), "{} does not fit in {} dimensions",
           *this, new_rank);
  Container dimensions(new_rank, 1);
  std::copy_backward(kept, end(), dimensions.end());
  return Shape(dimensions);
}

ttsl::SmallVector<size_t> compute_strides(const Shape &shape) {
  ttsl::SmallVector<size_t> strides(shape.rank());
  size_t stride = shape.volume() == 0 ? 0 : 1;
  for (size_t axis = shape.rank(); axis-- > 0; stride *= shape[axis]) strides[axis] = stride;
  return strides;
}

size_t compute_flat_indices(ttsl::Span<const uint32_t> indices, ttsl::Span<const size_t> strides) {
  TT_FATAL(indices.size() <= strides.size(), "{} indices have only {} strides", indices.size(),
           strides.size());
  return std::transform_reduce(indices.begin(), indices.end(), strides.begin(), size_t{0});
}

std::ostream &operator<<(std::ostream &stream, const Shape &shape) {
  return stream << fmt::format("Shape([{}])", fmt::join(shape.view(), ", "));
}

std::ostream &operator<<(std::ostream &stream, const Shape2D &shape) {
  return stream << '(' << shape.height() << ", " << shape.width() << ')';
}

} // namespace tt::tt_metal
