// Divides work among cores. Cores are taken column by column, unless `row_wise` is set.
#pragma once

#include <tt-metalium/core_coord.hpp>

namespace tt::tt_metal {

// The fewest equal reads of whole sticks that each fit in `max_read_size`.
uint32_t merge_num_sticks_to_read(uint32_t num_sticks, uint32_t stick_size, uint32_t max_read_size);

// Returns the number of cores, and the tiles for each.
std::tuple<uint32_t, uint32_t> get_max_cores_divisible_by_tiles_per_core_tiles(
    const uint32_t &num_tiles, const uint32_t &max_cores, bool request_even = false);

// The largest divisor of `value` up to `limit`. find_max_divisor passes over 5 and 7.
int find_max_block_size(uint32_t value, uint32_t limit = 8);
int find_max_divisor(uint32_t value, uint32_t limit);

CoreRangeSet num_cores_to_corerangeset(uint32_t num_cores, CoreCoord grid_size,
                                       bool row_wise = false);
CoreRangeSet num_cores_to_corerangeset(CoreCoord start, uint32_t num_cores, CoreCoord grid_size,
                                       bool row_wise = false);
CoreRangeSet num_cores_to_corerangeset_in_subcoregrids(CoreCoord start, uint32_t num_cores,
                                                       const CoreRangeSet &grids,
                                                       bool row_wise = false);

// Returns the number of cores in use, those cores, the two groups that they form, and the units for
// a core of each group. The first group has one unit more. After an even split, the second is
// empty.
std::tuple<uint32_t, CoreRangeSet, CoreRangeSet, CoreRangeSet, uint32_t, uint32_t>
split_work_to_cores(CoreCoord grid_size, uint32_t units, bool row_wise = false);
std::tuple<uint32_t, CoreRangeSet, CoreRangeSet, CoreRangeSet, uint32_t, uint32_t>
split_work_to_cores(const CoreRangeSet &grids, uint32_t units, bool row_wise = false);

// Deals the units out in batches of `multiple`. Returns each core's units, and the cores.
std::tuple<std::vector<uint32_t>, CoreRangeSet>
split_work_to_cores_even_multiples(const CoreCoord &grid_size, uint32_t units, uint32_t multiple,
                                   bool row_wise = false);

} // namespace tt::tt_metal
