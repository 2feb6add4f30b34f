#include <tt-metalium/core_coord.hpp>

namespace tt::tt_metal {
namespace {

// What is left of the ranges around a hole: whole columns on each side, then above and below it.
std::vector<CoreRange> without(const std::vector<CoreRange> &ranges, const CoreRange &hole) {
  std::vector<CoreRange> rest;
  for (const CoreRange &range : ranges) {
    std::optional<CoreRange> cut = range.intersection(hole);
    if (!cut) {
      rest.push_back(range);
      continue;
    }
    auto [start, end] = range;
    auto [left, top] = cut->start_coord;
    auto [right, bottom] = cut->end_coord;
    if (start.x < left) rest.push_back({start, {left - 1, end.y}});
    if (right < end.x) rest.push_back({{right + 1, start.y}, end});
    if (start.y < top) rest.push_back({{left, start.y}, {right, top - 1}});
    if (bottom < end.y) rest.push_back({{left, bottom + 1}, {right, end.y}});
  }
  return rest;
}

// The longest horizontal runs of the cores that the ranges cover, from the top row down.
std::vector<CoreRange> runs_of(const std::vector<CoreRange> &ranges) {
  std::set<std::pair<size_t, size_t>> covered;
  for (const CoreRange &range : ranges)
    for (CoreCoord core : range) covered.emplace(core.y, core.x);
  std::vector<CoreRange> runs;
  for (auto [y, x] : covered) {
    if (!runs.empty() && runs.back().end_coord == CoreCoord(x - 1, y)) runs.back().end_coord.x = x;
    else runs.emplace_back(CoreCoord(x, y));
  }
  return runs;
}

} // namespace

CoreRangeSet::CoreRangeSet(std::vector<CoreRange> &&ranges) : ranges_(std::move(ranges)) {
  for (size_t i = 0; i < size(); i++)
    for (size_t j = 0; j < i; j++)
      TT_FATAL(!ranges_[j].intersects(ranges_[i]), "The core ranges {} and {} overlap", ranges_[j],
               ranges_[i]);
}

CoreRangeSet::CoreRangeSet(ttsl::Span<const CoreRange> ranges)
    : CoreRangeSet(std::vector<CoreRange>(ranges.begin(), ranges.end())) {}

CoreRangeSet::CoreRangeSet(const std::set<CoreRange> &ranges)
    : CoreRangeSet(std::vector<CoreRange>(ranges.begin(), ranges.end())) {}

CoreRangeSet::CoreRangeSet(ttsl::Span<const CoreCoord> cores)
    : CoreRangeSet(std::vector<CoreRange>(cores.begin(), cores.end())) {
  *this = merge_ranges();
}

uint32_t CoreRangeSet::num_cores() const {
  size_t count = 0;
  for (const CoreRange &range : ranges_) count += range.size();
  return count;
}

CoreRange CoreRangeSet::bounding_box() const {
  TT_FATAL(!empty(), "An empty CoreRangeSet has no bounding box");
  auto [start, end] = ranges_.front();
  for (const CoreRange &range : ranges_) {
    start = {std::min(start.x, range.start_coord.x), std::min(start.y, range.start_coord.y)};
    end = {std::max(end.x, range.end_coord.x), std::max(end.y, range.end_coord.y)};
  }
  return {start, end};
}

std::string CoreRangeSet::str() const { return fmt::format("{{{}}}", fmt::join(ranges_, ", ")); }

bool CoreRangeSet::intersects(const CoreRange &range) const {
  return std::ranges::any_of(ranges_, [&](const CoreRange &own) { return own.intersects(range); });
}

bool CoreRangeSet::contains(const CoreRangeSet &other) const {
  return intersection(other).num_cores() == other.num_cores();
}

CoreRangeSet CoreRangeSet::intersection(const CoreRangeSet &other) const {
  CoreRangeSet common;
  for (const CoreRange &own : ranges_)
    for (const CoreRange &range : other.ranges_)
      if (auto both = own.intersection(range)) common.ranges_.push_back(*both);
  return common;
}

CoreRangeSet CoreRangeSet::subtract(const CoreRangeSet &other) const {
  CoreRangeSet rest = merge_ranges(), holes = other.merge_ranges();
  for (const CoreRange &hole : holes.ranges_) rest.ranges_ = without(rest.ranges_, hole);
  return rest;
}

CoreRangeSet CoreRangeSet::united_with(std::vector<CoreRange> others) const {
  others.insert(others.end(), ranges_.begin(), ranges_.end());
  std::vector<CoreRange> stacks;
  for (const CoreRange &run : runs_of(others)) {
    auto above = std::ranges::find_if(
        stacks, [&](const CoreRange &stack) { return stack.merge(run).has_value(); });
    if (above == stacks.end()) stacks.push_back(run);
    else above->end_coord = run.end_coord;
  }
  std::ranges::sort(stacks);
  return CoreRangeSet(std::move(stacks));
}

std::ostream &operator<<(std::ostream &stream, const CoreRangeSet &set) {
  return stream << set.str();
}

} // namespace tt::tt_metal

size_t std::hash<CoreRangeSet>::operator()(const CoreRangeSet &set) const {
  size_t combined = 0;
  for (const CoreRange &range : set.ranges())
    combined = combined * 1000003 + hash<CoreRange>()(range);
  return combined;
}
