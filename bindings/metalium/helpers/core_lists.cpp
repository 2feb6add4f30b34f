// Lists and selects the cores of grids and sets.
#include <tt-metalium/core_coord.hpp>

namespace tt::tt_metal {

std::vector<CoreCoord> grid_to_cores(uint32_t num_cores, uint32_t grid_size_x, uint32_t grid_size_y,
                                     bool row_wise) {
  TT_FATAL(num_cores <= grid_size_x * grid_size_y, "A grid of {} by {} does not have {} cores",
           grid_size_x, grid_size_y, num_cores);
  std::vector<CoreCoord> cores(num_cores);
  for (uint32_t i = 0; i < num_cores; i++)
    cores[i] = row_wise ? CoreCoord(i % grid_size_x, i / grid_size_x)
                        : CoreCoord(i / grid_size_y, i % grid_size_y);
  return cores;
}

std::vector<CoreCoord> grid_to_cores(CoreCoord start, CoreCoord end, bool row_wise) {
  TT_FATAL(start.x <= end.x + 1 && start.y <= end.y + 1, "The grid from {} to {} runs backwards",
           start, end);
  uint32_t width = end.x + 1 - start.x, height = end.y + 1 - start.y;
  std::vector<CoreCoord> cores = grid_to_cores(width * height, width, height, row_wise);
  for (CoreCoord &core : cores) core = {start.x + core.x, start.y + core.y};
  return cores;
}

std::vector<CoreCoord> corerange_to_cores(const CoreRangeSet &set,
                                          std::optional<uint32_t> max_cores, bool row_wise) {
  std::vector<CoreCoord> cores;
  for (const CoreRange &range : set.ranges())
    std::ranges::copy(grid_to_cores(range.start_coord, range.end_coord, row_wise),
                      std::back_inserter(cores));
  if (max_cores && *max_cores < cores.size()) cores.resize(*max_cores);
  return cores;
}

std::vector<CoreCoord> grid_to_cores_with_noop(uint32_t last_x, uint32_t last_y,
                                               uint32_t grid_size_x, uint32_t grid_size_y,
                                               bool row_wise) {
  TT_FATAL(last_x < grid_size_x && last_y < grid_size_y,
           "The core {} is outside a grid of {} by {}", CoreCoord(last_x, last_y), grid_size_x,
           grid_size_y);
  std::vector<CoreCoord> cores = grid_to_cores({0, 0}, {last_x, last_y}, row_wise);
  auto beside = grid_to_cores({last_x + 1, 0}, {grid_size_x - 1, grid_size_y - 1}, false);
  auto below = grid_to_cores({0, last_y + 1}, {last_x, grid_size_y - 1}, true);
  cores.insert(cores.end(), beside.begin(), beside.end());
  cores.insert(cores.end(), below.begin(), below.end());
  return cores;
}

std::vector<CoreCoord> grid_to_cores_with_noop(const CoreRangeSet &used_cores,
                                               const CoreRangeSet &all_cores, bool row_wise) {
  TT_FATAL(all_cores.contains(used_cores), "The cores {} are not all in {}", used_cores, all_cores);
  std::vector<CoreCoord> cores = corerange_to_cores(used_cores, std::nullopt, row_wise);
  std::vector<CoreCoord> idle = corerange_to_cores(all_cores.subtract(used_cores));
  std::ranges::sort(idle);
  cores.insert(cores.end(), idle.begin(), idle.end());
  return cores;
}

CoreRangeSet select_from_corerangeset(const CoreRangeSet &set, uint32_t start_index,
                                      uint32_t end_index, bool row_wise) {
  if (start_index > end_index) return {};
  std::vector<CoreCoord> cores = corerange_to_cores(set, std::nullopt, row_wise);
  TT_FATAL(end_index < cores.size(), "{} has no core at index {}", set, end_index);
  return std::vector<CoreRange>(cores.begin() + start_index, cores.begin() + end_index + 1);
}

std::optional<CoreRange> select_contiguous_range_from_corerangeset(const CoreRangeSet &set,
                                                                   uint32_t x, uint32_t y) {
  for (const CoreRange &range : set.ranges()) {
    CoreCoord end(range.start_coord.x + x, range.start_coord.y + y);
    if (range.contains(end)) return CoreRange(range.start_coord, end);
  }
  return std::nullopt;
}

} // namespace tt::tt_metal
