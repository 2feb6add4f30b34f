// Cores, rectangles of cores, and sets of rectangles.
#pragma once

#include <tanto_metalium/common.hpp>
#include <umd/device/types/xy_pair.hpp>

namespace tt::tt_metal {

using CoreCoord = tt_xy_pair;
class CoreRangeSet;

// A rectangle that includes both of its corners.
class CoreRange {
public:
  // Goes row by row.
  class CoreIterator {
  public:
    CoreIterator(const CoreCoord &core, const CoreRange &range)
        : core_(core), left_(range.start_coord.x), right_(range.end_coord.x) {}

    CoreCoord &operator*() { return core_; }
    CoreIterator &operator++();
    bool operator==(const CoreIterator &other) const { return core_ == other.core_; }

  private:
    CoreCoord core_;
    size_t left_, right_;
  };

  CoreCoord start_coord, end_coord;

  CoreRange(const CoreCoord &core) : start_coord(core), end_coord(core) {}
  CoreRange(const CoreCoord &start, const CoreCoord &end);

  bool intersects(const CoreRange &other) const { return intersection(other).has_value(); }
  std::optional<CoreRange> intersection(const CoreRange &other) const;
  // Whether the two touch along an edge, and do not overlap.
  bool adjacent(const CoreRange &other) const;
  bool contains(const CoreCoord &core) const { return intersects(core); }
  bool contains(const CoreRange &other) const { return intersection(other) == other; }
  bool contains(const CoreRangeSet &set) const;
  // The union, if the two span the same rows or the same columns, with no gap between them.
  std::optional<CoreRange> merge(const CoreRange &other) const;

  size_t size() const { return grid_size().x * grid_size().y; }
  CoreCoord grid_size() const;
  std::string str() const;

  CoreIterator begin() const { return {start_coord, *this}; }
  CoreIterator end() const { return {{start_coord.x, end_coord.y + 1}, *this}; }

  friend constexpr auto operator<=>(const CoreRange &, const CoreRange &) = default;
};

// Rectangles that do not overlap. Equal sets have the same rectangles in the same order.
class CoreRangeSet {
public:
  CoreRangeSet() = default;
  CoreRangeSet(const CoreRange &range) : ranges_{range} {}
  CoreRangeSet(std::vector<CoreRange> &&ranges);
  CoreRangeSet(ttsl::Span<const CoreRange> ranges);
  CoreRangeSet(const std::set<CoreRange> &ranges);
  CoreRangeSet(ttsl::Span<const CoreCoord> cores);

  const std::vector<CoreRange> &ranges() const { return ranges_; }
  bool empty() const { return ranges_.empty(); }
  size_t size() const { return ranges_.size(); }
  uint32_t num_cores() const;
  CoreRange bounding_box() const;
  std::string str() const;

  bool intersects(const CoreCoord &core) const { return intersects(CoreRange(core)); }
  bool intersects(const CoreRange &range) const;
  bool intersects(const CoreRangeSet &other) const { return !intersection(other).empty(); }
  bool contains(const CoreCoord &core) const { return intersects(core); }
  bool contains(const CoreRange &range) const { return contains(CoreRangeSet(range)); }
  bool contains(const CoreRangeSet &other) const;

  CoreRangeSet intersection(const CoreRangeSet &other) const;
  CoreRangeSet subtract(const CoreRangeSet &other) const;
  // The union with a set or a container of ranges. Its rectangles are as wide as can be, and
  // sorted.
  template <typename T> CoreRangeSet merge(const T &other) const {
    if constexpr (std::is_same_v<T, CoreRangeSet>) return united_with(other.ranges_);
    else return united_with(std::vector<CoreRange>(other.begin(), other.end()));
  }
  CoreRangeSet merge_ranges() const { return united_with({}); }

  friend void swap(CoreRangeSet &a, CoreRangeSet &b) noexcept { a.ranges_.swap(b.ranges_); }

private:
  CoreRangeSet united_with(std::vector<CoreRange> others) const;

  std::vector<CoreRange> ranges_;
};

// Not a hidden friend, so that a range converts to a set on either side.
inline bool operator==(const CoreRangeSet &a, const CoreRangeSet &b) {
  return a.ranges() == b.ranges();
}

std::ostream &operator<<(std::ostream &stream, const CoreRange &range);
std::ostream &operator<<(std::ostream &stream, const CoreRangeSet &set);

// These list cores column by column, unless `row_wise` is set.
std::vector<CoreCoord> grid_to_cores(uint32_t num_cores, uint32_t grid_size_x, uint32_t grid_size_y,
                                     bool row_wise = false);
std::vector<CoreCoord> grid_to_cores(CoreCoord start, CoreCoord end, bool row_wise = false);
std::vector<CoreCoord> corerange_to_cores(const CoreRangeSet &set,
                                          std::optional<uint32_t> max_cores = std::nullopt,
                                          bool row_wise = false);

// These list the cores in use, and then the idle ones.
std::vector<CoreCoord> grid_to_cores_with_noop(uint32_t last_x, uint32_t last_y,
                                               uint32_t grid_size_x, uint32_t grid_size_y,
                                               bool row_wise = false);
std::vector<CoreCoord> grid_to_cores_with_noop(const CoreRangeSet &used_cores,
                                               const CoreRangeSet &all_cores,
                                               bool row_wise = false);

// One range for each core from `start_index` to `end_index`, which is included.
CoreRangeSet select_from_corerangeset(const CoreRangeSet &set, uint32_t start_index,
                                      uint32_t end_index, bool row_wise = false);
// A corner of x + 1 by y + 1 cores, from the first range that is large enough.
std::optional<CoreRange> select_contiguous_range_from_corerangeset(const CoreRangeSet &set,
                                                                   uint32_t x, uint32_t y);

} // namespace tt::tt_metal

using tt::tt_metal::CoreCoord;
using tt::tt_metal::CoreRange;
using tt::tt_metal::corerange_to_cores;
using tt::tt_metal::CoreRangeSet;
using tt::tt_metal::grid_to_cores;
using tt::tt_metal::grid_to_cores_with_noop;
using tt::tt_metal::select_contiguous_range_from_corerangeset;
using tt::tt_metal::select_from_corerangeset;

template <> struct fmt::formatter<CoreRange> : fmt::ostream_formatter {};
template <> struct fmt::formatter<CoreRangeSet> : fmt::ostream_formatter {};

template <> struct std::hash<CoreRange> { std::size_t operator()(const CoreRange &range) const; };
template <> struct std::hash<CoreRangeSet> {
  std::size_t operator()(const CoreRangeSet &set) const;
};
