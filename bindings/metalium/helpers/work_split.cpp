#include <tt-metalium/work_split.hpp>

#include <tt-metalium/math.hpp>

namespace tt::tt_metal {
namespace {

using Split = std::tuple<uint32_t, CoreRangeSet, CoreRangeSet, CoreRangeSet, uint32_t, uint32_t>;

CoreRangeSet whole_grid(CoreCoord size) {
  if (size.x == 0 || size.y == 0) return {};
  return CoreRange({0, 0}, {size.x - 1, size.y - 1});
}

// Joins neighbours in the list into rows or columns, and those into rectangles.
CoreRangeSet as_rectangles(ttsl::Span<const CoreCoord> cores, const CoreRangeSet &grids,
                           bool row_wise) {
  auto across = row_wise ? &CoreCoord::y : &CoreCoord::x;
  std::vector<CoreRange> lines, rectangles;
  for (const CoreCoord &core : cores) {
    bool starts_grid = std::ranges::count(grids.ranges(), core, &CoreRange::start_coord) > 0;
    if (lines.empty() || starts_grid || lines.back().end_coord.*across != core.*across)
      lines.emplace_back(core);
    else lines.back().end_coord = core;
  }
  for (const CoreRange &line : lines) {
    CoreRange *last = rectangles.empty() ? nullptr : &rectangles.back();
    if (last && last->end_coord.*across + 1 == line.start_coord.*across && last->merge(line))
      last->end_coord = line.end_coord;
    else rectangles.push_back(line);
  }
  return CoreRangeSet(std::move(rectangles));
}

Split split(const CoreRangeSet &grids, uint32_t units, bool row_wise) {
  if (units == 0) return {};
  TT_FATAL(!grids.empty(), "There are no cores to split the work among");
  std::vector<CoreCoord> cores = corerange_to_cores(grids, units, row_wise);
  uint32_t count = cores.size(), share = units / count, busier = units % count;
  CoreRangeSet all = count == grids.num_cores() ? grids : as_rectangles(cores, grids, row_wise);
  if (busier == 0) return {count, all, all, CoreRangeSet(), share, 0};
  return {count,
          all,
          as_rectangles(std::span(cores).first(busier), grids, row_wise),
          as_rectangles(std::span(cores).subspan(busier), grids, row_wise),
          share + 1,
          share};
}

} // namespace

int find_max_block_size(uint32_t value, uint32_t limit) {
  while (limit > 1 && value % limit != 0) limit--;
  return std::max(limit, 1u);
}

int find_max_divisor(uint32_t value, uint32_t limit) {
  int divisor = find_max_block_size(value, limit);
  return divisor == 5 || divisor == 7 ? find_max_divisor(value, divisor - 1) : divisor;
}

uint32_t merge_num_sticks_to_read(uint32_t num_sticks, uint32_t stick_size,
                                  uint32_t max_read_size) {
  TT_FATAL(stick_size > 0, "A stick cannot be empty");
  return num_sticks / find_max_block_size(num_sticks, max_read_size / stick_size);
}

std::tuple<uint32_t, uint32_t>
get_max_cores_divisible_by_tiles_per_core_tiles(const uint32_t &num_tiles,
                                                const uint32_t &max_cores, bool request_even) {
  uint32_t cores = find_max_block_size(num_tiles, max_cores);
  if (request_even && cores > 1) cores = round_down(cores, 2u);
  return {cores, div_up(num_tiles, cores)};
}

CoreRangeSet num_cores_to_corerangeset(uint32_t num_cores, CoreCoord grid_size, bool row_wise) {
  return num_cores_to_corerangeset({0, 0}, num_cores, grid_size, row_wise);
}

CoreRangeSet num_cores_to_corerangeset(CoreCoord start, uint32_t num_cores, CoreCoord grid_size,
                                       bool row_wise) {
  CoreRangeSet grid = whole_grid(grid_size);
  if (num_cores == 0 && grid.contains(start)) return {};
  return num_cores_to_corerangeset_in_subcoregrids(start, num_cores, grid, row_wise);
}

CoreRangeSet num_cores_to_corerangeset_in_subcoregrids(CoreCoord start, uint32_t num_cores,
                                                       const CoreRangeSet &grids, bool row_wise) {
  TT_FATAL(grids.contains(start), "The start core {} is outside {}", start, grids);
  TT_FATAL(num_cores > 0, "At least one core must be asked for");
  std::vector<CoreCoord> cores = corerange_to_cores(grids, std::nullopt, row_wise);
  std::span available(std::ranges::find(cores, start), cores.end());
  TT_FATAL(num_cores <= available.size(), "{} cores were asked for, but {} has only {} from {} on",
           num_cores, grids, available.size(), start);
  return as_rectangles(available.first(num_cores), grids, row_wise);
}

Split split_work_to_cores(CoreCoord grid_size, uint32_t units, bool row_wise) {
  return split(whole_grid(grid_size), units, row_wise);
}

Split split_work_to_cores(const CoreRangeSet &grids, uint32_t units, bool row_wise) {
  Split result = split(grids, units, row_wise);
  const CoreRangeSet &second_group = std::get<3>(result);
  if (row_wise || second_group.empty()) return result;
  // Metalium starts such a group at the foot of its first column, and so runs out of cores. A
  // program that passes here must not fail on a card.
  CoreCoord first = second_group.ranges().front().start_coord;
  for (const CoreRange &grid : grids.ranges())
    if (grid.contains(first) && grid.grid_size().y > 1 && first.y == grid.start_coord.y &&
        first != grid.start_coord)
      TT_THROW("Metalium cannot split {} units over the set {}, as the first group would end with "
               "a whole column. Pass a grid size, or split row-wise",
               units, grids);
  return result;
}

std::tuple<std::vector<uint32_t>, CoreRangeSet>
split_work_to_cores_even_multiples(const CoreCoord &grid_size, uint32_t units, uint32_t multiple,
                                   bool row_wise) {
  TT_FATAL(multiple > 0, "A batch cannot be empty");
  std::vector<uint32_t> shares(std::min<size_t>(units / multiple, grid_size.x * grid_size.y));
  if (units > 0) {
    TT_FATAL(!shares.empty(), "No core gets a whole batch of {} from {} units", multiple, units);
    // As in Metalium, a short last batch is dealt twice: once rounded up, and once as it is.
    uint32_t batches = div_up(units, multiple);
    for (uint32_t batch = 0; batch < batches; batch++) shares[batch % shares.size()] += multiple;
    shares[batches % shares.size()] += units % multiple;
  }
  return {shares, num_cores_to_corerangeset(shares.size(), grid_size, row_wise)};
}

} // namespace tt::tt_metal
