// Dividing work among cores.
#include <tt-metalium/work_split.hpp>

#include "spec/bindings/metalium/box.hpp"
#include "spec/support/check.hpp"

using namespace tt::tt_metal;

static void finds_divisors() {
  CHECK(find_max_block_size(35) == 7 && find_max_block_size(35, 6) == 5 &&
        find_max_block_size(11) == 1);
  CHECK(find_max_divisor(70, 8) == 2 && find_max_divisor(70, 12) == 10);
  CHECK(merge_num_sticks_to_read(12, 100, 550) == 3 && merge_num_sticks_to_read(12, 100, 50) == 12);
  CHECK(get_max_cores_divisible_by_tiles_per_core_tiles(21, 8) == std::tuple(7u, 3u));
  CHECK(get_max_cores_divisible_by_tiles_per_core_tiles(21, 8, true) == std::tuple(6u, 4u));
}

static void takes_cores_from_a_grid() {
  CHECK(num_cores_to_corerangeset(7, {4, 3}).ranges() == Ranges{box(0, 0, 1, 2), box(2, 0, 2, 0)});
  CHECK(num_cores_to_corerangeset({3, 0}, 10, {4, 4}, true).ranges() ==
        Ranges{box(3, 0, 3, 0), box(0, 1, 3, 2), box(0, 3, 0, 3)});
  CHECK(num_cores_to_corerangeset(0, {4, 3}).empty());
  CHECK_THROWS("has only 12", num_cores_to_corerangeset(13, {4, 3}));
  CHECK_THROWS("outside", num_cores_to_corerangeset({4, 0}, 1, {4, 3}));
}

static void takes_cores_from_several_grids() {
  CoreRangeSet grids(Ranges{box(1, 0, 2, 1), box(5, 0, 6, 2)});
  CHECK(num_cores_to_corerangeset_in_subcoregrids({2, 0}, 8, grids, true).ranges() ==
        Ranges{box(2, 0, 2, 0), box(1, 1, 2, 1), box(5, 0, 6, 1), box(5, 2, 5, 2)});
  CHECK_THROWS("has only 6", num_cores_to_corerangeset_in_subcoregrids({5, 0}, 7, grids));
  CHECK_THROWS("At least one", num_cores_to_corerangeset_in_subcoregrids({5, 0}, 0, grids));
}

static void gives_the_first_cores_the_remainder(uint32_t units, bool row_wise) {
  auto [count, all, first, second, more, fewer] = split_work_to_cores({4, 3}, units, row_wise);
  CHECK(count == std::min(units, 12u) && all.num_cores() == count);
  CHECK(first.num_cores() * more + second.num_cores() * fewer == units);
  CHECK(second.empty() ? fewer == 0 : more == fewer + 1);
  auto cores = corerange_to_cores(first, std::nullopt, row_wise);
  for (CoreCoord core : corerange_to_cores(second, std::nullopt, row_wise)) cores.push_back(core);
  CHECK(cores == grid_to_cores(count, 4, 3, row_wise));
}

static void splits_over_a_set() {
  CoreRangeSet grids(Ranges{box(1, 0, 2, 1), box(5, 0, 5, 2)});
  auto [count, all, first, second, more, fewer] = split_work_to_cores(grids, 17);
  CHECK(count == 7 && all == grids && more == 3 && fewer == 2);
  CHECK(first.ranges() == Ranges{box(1, 0, 1, 1), box(2, 0, 2, 0)});
  CHECK(second.ranges() == Ranges{box(2, 1, 2, 1), box(5, 0, 5, 2)});
  CHECK_THROWS("end with a whole column", split_work_to_cores(grids, 16));
  CHECK_THROWS("no cores", split_work_to_cores(CoreRangeSet(), 1));
}

static void deals_batches() {
  auto [shares, cores] = split_work_to_cores_even_multiples({3, 1}, 28, 4);
  CHECK(shares == std::vector<uint32_t>{12, 8, 8} && cores == box(0, 0, 2, 0));
  CHECK(std::get<0>(split_work_to_cores_even_multiples({3, 1}, 9, 4)) == std::vector{8u, 5u});
  CHECK_THROWS("whole batch", split_work_to_cores_even_multiples({3, 1}, 3, 4));
}

extern "C" int work_split_test() {
  finds_divisors();
  takes_cores_from_a_grid();
  takes_cores_from_several_grids();
  for (uint32_t units = 0; units < 40; units++)
    for (bool row_wise : {false, true}) gives_the_first_cores_the_remainder(units, row_wise);
  splits_over_a_set();
  deals_batches();
  return 0;
}
