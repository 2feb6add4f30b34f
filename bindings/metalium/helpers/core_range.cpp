#include <tt-metalium/core_coord.hpp>

std::string tt::xy_pair::str() const { return fmt::format("(x={},y={})", x, y); }

std::ostream &tt::operator<<(std::ostream &stream, const xy_pair &pair) {
  return stream << pair.str();
}

namespace tt::tt_metal {

CoreRange::CoreIterator &CoreRange::CoreIterator::operator++() {
  if (core_.x++ == right_) core_ = {left_, core_.y + 1};
  return *this;
}

CoreRange::CoreRange(const CoreCoord &start, const CoreCoord &end)
    : start_coord(start), end_coord(end) {
  TT_FATAL(start.x <= end.x && start.y <= end.y, "The core range from {} to {} runs backwards",
           start, end);
}

std::optional<CoreRange> CoreRange::intersection(const CoreRange &other) const {
  CoreCoord first(std::max(start_coord.x, other.start_coord.x),
                  std::max(start_coord.y, other.start_coord.y));
  CoreCoord last(std::min(end_coord.x, other.end_coord.x),
                 std::min(end_coord.y, other.end_coord.y));
  if (first.x > last.x || first.y > last.y) return std::nullopt;
  return CoreRange(first, last);
}

bool CoreRange::adjacent(const CoreRange &other) const {
  auto meet_when_grown = [&](size_t x, size_t y) {
    return CoreRange(start_coord, {end_coord.x + x, end_coord.y + y})
        .intersects({other.start_coord, {other.end_coord.x + x, other.end_coord.y + y}});
  };
  return !intersects(other) && (meet_when_grown(1, 0) || meet_when_grown(0, 1));
}

bool CoreRange::contains(const CoreRangeSet &set) const {
  return set.empty() || contains(set.bounding_box());
}

std::optional<CoreRange> CoreRange::merge(const CoreRange &other) const {
  bool same_columns = start_coord.x == other.start_coord.x && end_coord.x == other.end_coord.x;
  bool same_rows = start_coord.y == other.start_coord.y && end_coord.y == other.end_coord.y;
  if (!(same_columns || same_rows) || !(intersects(other) || adjacent(other))) return std::nullopt;
  return CoreRange(std::min(start_coord, other.start_coord), std::max(end_coord, other.end_coord));
}

CoreCoord CoreRange::grid_size() const {
  return {end_coord.x - start_coord.x + 1, end_coord.y - start_coord.y + 1};
}

std::string CoreRange::str() const { return fmt::format("[{} - {}]", start_coord, end_coord); }

std::ostream &operator<<(std::ostream &stream, const CoreRange &range) {
  return stream << range.str();
}

} // namespace tt::tt_metal

size_t std::hash<CoreRange>::operator()(const CoreRange &range) const {
  return hash<CoreCoord>()(range.start_coord) << 16 ^ hash<CoreCoord>()(range.end_coord);
}
