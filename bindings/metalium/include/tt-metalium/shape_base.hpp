#pragma once

#include <tanto_metalium/common.hpp>
#include <tt_stl/small_vector.hpp>

namespace tt::tt_metal {

// A list of dimensions. A negative index counts from the end, and finds ones before a short list,
// down to index -4.
class ShapeBase {
public:
  using coord_type = uint32_t;
  using Container = ttsl::SmallVector<uint32_t>;

  ShapeBase() : ShapeBase(ttsl::Span<const uint32_t>()) {}
  explicit ShapeBase(ttsl::Span<const uint32_t> dimensions);
  explicit ShapeBase(const Container &dimensions)
      : ShapeBase(ttsl::Span<const uint32_t>(dimensions)) {}
  explicit ShapeBase(std::initializer_list<uint32_t> dimensions)
      : ShapeBase(Container(dimensions)) {}

  uint32_t operator[](int32_t index) const { return padded_[position(index)]; }
  uint32_t &operator[](int32_t index) { return padded_[position(index)]; }

  Container::const_iterator begin() const { return end() - rank_; }
  Container::const_iterator end() const { return padded_.end(); }
  Container::const_iterator cbegin() const { return begin(); }
  Container::const_iterator cend() const { return end(); }
  ttsl::Span<const uint32_t> view() const { return {begin(), end()}; }
  bool empty() const { return rank_ == 0; }

  bool operator==(const ShapeBase &) const = default;
  bool operator==(const Container &other) const { return std::ranges::equal(view(), other); }
  // As in Metalium, an array must have the leading ones too.
  template <size_t N> bool operator==(const std::array<uint32_t, N> &other) const {
    return std::ranges::equal(padded_, other);
  }

protected:
  size_t size() const { return rank_; }

  Container padded_;

private:
  size_t position(int32_t index) const;

  int32_t rank_;
};

} // namespace tt::tt_metal
