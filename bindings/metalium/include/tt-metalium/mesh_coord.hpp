// The shape of a mesh of chips, and places in it.
#pragma once

#include <tt-metalium/shape_base.hpp>

namespace tt::tt_metal::distributed {

class MeshShape : public ShapeBase {
public:
  using ShapeBase::ShapeBase;
  explicit MeshShape(uint32_t length) : ShapeBase{length} {}
  MeshShape(uint32_t rows, uint32_t columns) : ShapeBase{rows, columns} {}
  MeshShape(uint32_t planes, uint32_t rows, uint32_t columns) : ShapeBase{planes, rows, columns} {}

  size_t dims() const { return size(); }
  size_t mesh_size() const { return std::accumulate(begin(), end(), size_t{1}, std::multiplies()); }
};

class MeshCoordinate {
public:
  explicit MeshCoordinate(uint32_t index) : coords_{index} {}
  MeshCoordinate(uint32_t row, uint32_t column) : coords_{row, column} {}
  MeshCoordinate(uint32_t plane, uint32_t row, uint32_t column) : coords_{plane, row, column} {}
  explicit MeshCoordinate(ttsl::Span<const uint32_t> coords)
      : coords_(coords.begin(), coords.end()) {}
  static MeshCoordinate zero_coordinate(size_t dims) {
    return MeshCoordinate(std::vector<uint32_t>(dims));
  }

  size_t dims() const { return coords_.size(); }
  ttsl::Span<const uint32_t> coords() const { return coords_; }
  // A negative dimension counts from the end.
  uint32_t operator[](int32_t dim) const { return coords_.at(dim < 0 ? dim + dims() : dim); }
  uint32_t &operator[](int32_t dim) { return coords_.at(dim < 0 ? dim + dims() : dim); }

  auto operator<=>(const MeshCoordinate &) const = default;

private:
  std::vector<uint32_t> coords_;
};

// A box that includes both of its corners.
class MeshCoordinateRange {
public:
  // Goes row by row.
  class Iterator {
  public:
    Iterator(const MeshCoordinateRange &range, size_t index) : range_(&range), index_(index) {}

    MeshCoordinate operator*() const;
    Iterator &operator++() { return ++index_, *this; }
    bool operator==(const Iterator &) const = default;

  private:
    const MeshCoordinateRange *range_;
    size_t index_;
  };

  MeshCoordinateRange(const MeshCoordinate &start, const MeshCoordinate &end);
  explicit MeshCoordinateRange(const MeshCoordinate &coord) : start_(coord), end_(coord) {}
  explicit MeshCoordinateRange(const MeshShape &shape);

  size_t dims() const { return start_.dims(); }
  const MeshCoordinate &start_coord() const { return start_; }
  const MeshCoordinate &end_coord() const { return end_; }
  MeshShape shape() const;
  bool contains(const MeshCoordinate &coord) const;
  bool contains(const MeshCoordinateRange &other) const {
    return contains(other.start_) && contains(other.end_);
  }

  Iterator begin() const { return {*this, 0}; }
  Iterator end() const { return {*this, shape().mesh_size()}; }

  auto operator<=>(const MeshCoordinateRange &) const = default;

private:
  MeshCoordinate start_, end_;
};

std::ostream &operator<<(std::ostream &stream, const MeshCoordinate &coord);

} // namespace tt::tt_metal::distributed

template <> struct std::hash<tt::tt_metal::distributed::MeshCoordinateRange> {
  size_t operator()(const tt::tt_metal::distributed::MeshCoordinateRange &range) const {
    return range.shape().mesh_size();
  }
};

template <>
struct fmt::formatter<tt::tt_metal::distributed::MeshCoordinate> : fmt::ostream_formatter {};
