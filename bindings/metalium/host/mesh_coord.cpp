#include <tt-metalium/mesh_coord.hpp>

#include "bindings/metalium/host/chip.hpp"

using tanto::metalium::require;

namespace tt::tt_metal::distributed {

MeshCoordinateRange::MeshCoordinateRange(const MeshCoordinate &start, const MeshCoordinate &end)
    : start_(start), end_(end) {
  require(std::ranges::equal(start.coords(), end.coords(), std::less_equal()),
          "a range cannot go from {} to {}", start, end);
}

MeshCoordinateRange::MeshCoordinateRange(const MeshShape &shape)
    : start_(MeshCoordinate::zero_coordinate(shape.dims())), end_(shape.view()) {
  require(shape.mesh_size() > 0, "a range cannot be empty");
  for (int dim = 0; dim < int(dims()); dim++) end_[dim]--;
}

MeshShape MeshCoordinateRange::shape() const {
  MeshShape shape(end_.coords());
  for (int dim = 0; dim < int(dims()); dim++) shape[dim] += 1 - start_[dim];
  return shape;
}

bool MeshCoordinateRange::contains(const MeshCoordinate &coord) const {
  return std::ranges::equal(start_.coords(), coord.coords(), std::less_equal()) &&
         std::ranges::equal(coord.coords(), end_.coords(), std::less_equal());
}

MeshCoordinate MeshCoordinateRange::Iterator::operator*() const {
  MeshCoordinate coord = range_->start_;
  MeshShape shape = range_->shape();
  size_t rest = index_;
  for (int dim = int(coord.dims()) - 1; dim >= 0; dim--) {
    coord[dim] += rest % shape[dim];
    rest /= shape[dim];
  }
  return coord;
}

std::ostream &operator<<(std::ostream &stream, const MeshCoordinate &coord) {
  return stream << fmt::format("MeshCoordinate([{}])", fmt::join(coord.coords(), ", "));
}

} // namespace tt::tt_metal::distributed
