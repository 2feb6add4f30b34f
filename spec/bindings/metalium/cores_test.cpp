// Coordinates, ranges and sets of cores.
#include <tt-metalium/core_coord.hpp>

#include "spec/bindings/metalium/box.hpp"
#include "spec/support/check.hpp"

using Cores = std::vector<CoreCoord>;

static void measures_and_walks_a_range() {
  CoreRange range = box(1, 2, 3, 3);
  CHECK(range.size() == 6 && range.grid_size() == CoreCoord(3, 2));
  Cores walked;
  for (CoreCoord core : range) walked.push_back(core);
  CHECK(walked == Cores{{1, 2}, {2, 2}, {3, 2}, {1, 3}, {2, 3}, {3, 3}});
  CHECK(CoreCoord(1, 9) < CoreCoord(2, 0) && range < box(1, 2, 4, 2));
  CHECK_THROWS("runs backwards", box(1, 2, 3, 1));
}

static void relates_ranges() {
  CoreRange range = box(1, 1, 3, 2);
  CHECK(range.intersection(box(3, 0, 5, 1)) == box(3, 1, 3, 1));
  CHECK(range.intersects(box(3, 2, 4, 4)) && !range.intersects(box(4, 1, 4, 2)));
  CHECK(range.adjacent(box(4, 2, 5, 5)) && range.adjacent(box(0, 0, 1, 0)));
  CHECK(!range.adjacent(box(4, 3, 4, 3)) && !range.adjacent(range));
  CHECK(range.contains(CoreCoord(3, 2)) && !range.contains(CoreCoord(3, 3)));
  CHECK(range.contains(box(2, 1, 3, 1)) && !range.contains(box(2, 1, 4, 1)));
  CHECK(range.contains(CoreRangeSet()) && !range.contains(CoreRangeSet(box(0, 1, 1, 1))));
  CHECK(range.merge(box(1, 3, 3, 4)) == box(1, 1, 3, 4));
  CHECK(range.merge(box(0, 1, 2, 2)) == box(0, 1, 3, 2));
  CHECK(!range.merge(box(1, 4, 3, 4)) && !range.merge(box(1, 3, 2, 3)));
}

static void builds_sets() {
  const Ranges ranges{box(4, 0, 4, 3), box(0, 1, 1, 1)};
  CoreRangeSet set(ranges);
  CHECK(set.ranges() == ranges && set.size() == 2 && set.num_cores() == 6);
  CHECK(set.bounding_box() == box(0, 0, 4, 3));
  CoreRangeSet sorted(std::set<CoreRange>(ranges.begin(), ranges.end()));
  CHECK(sorted.ranges() == Ranges{ranges[1], ranges[0]} && sorted != set);
  const Cores square{{1, 1}, {0, 0}, {0, 1}, {1, 0}};
  CHECK(CoreRangeSet(square) == box(0, 0, 1, 1));
  CHECK_THROWS("overlap", CoreRangeSet(Ranges{box(0, 0, 1, 1), box(1, 1, 2, 2)}));
  CHECK_THROWS("no bounding box", CoreRangeSet().bounding_box());
}

static void combines_sets() {
  CoreRangeSet ell(Ranges{box(0, 0, 0, 2), box(1, 2, 2, 2)}), square(box(0, 0, 2, 2));
  CHECK(ell.contains(box(0, 2, 2, 2)) && !ell.contains(box(0, 1, 1, 2)));
  CHECK(square.contains(ell) && !ell.contains(square) && ell.contains(CoreRangeSet()));
  CHECK(ell.intersects(square) && ell.intersects(CoreCoord(2, 2)) &&
        !ell.intersects(box(1, 0, 2, 1)));
  CHECK(ell.intersection(box(0, 1, 1, 5)).ranges() == Ranges{box(0, 1, 0, 2), box(1, 2, 1, 2)});
  CHECK(ell.merge_ranges().ranges() == Ranges{box(0, 0, 0, 1), box(0, 2, 2, 2)});
  CHECK(ell.merge(Ranges{box(0, 0, 2, 1)}) == square && ell.merge(square) == square);
  CHECK(square.subtract(box(1, 1, 1, 1)).ranges() ==
        Ranges{box(0, 0, 0, 2), box(2, 0, 2, 2), box(1, 0, 1, 0), box(1, 2, 1, 2)});
  CHECK(ell.subtract(square).empty());
}

static void lists_cores() {
  CHECK(grid_to_cores(3, 2, 2) == Cores{{0, 0}, {0, 1}, {1, 0}});
  CHECK(grid_to_cores(4, 3, 2, true) == Cores{{0, 0}, {1, 0}, {2, 0}, {0, 1}});
  CHECK(grid_to_cores({1, 4}, {2, 5}) == Cores{{1, 4}, {1, 5}, {2, 4}, {2, 5}});
  CHECK_THROWS("does not have 5 cores", grid_to_cores(5, 2, 2));
  CHECK(grid_to_cores_with_noop(1, 0, 3, 3) ==
        Cores{{0, 0}, {1, 0}, {2, 0}, {2, 1}, {2, 2}, {0, 1}, {1, 1}, {0, 2}, {1, 2}});
  CHECK(grid_to_cores_with_noop(box(1, 1, 1, 1), box(0, 0, 1, 1), true) ==
        Cores{{1, 1}, {0, 0}, {0, 1}, {1, 0}});
  CHECK_THROWS("outside a grid", grid_to_cores_with_noop(3, 0, 3, 3));
  CHECK_THROWS("not all in", grid_to_cores_with_noop(box(0, 0, 2, 0), box(0, 0, 1, 1)));
}

static void selects_cores() {
  CoreRangeSet set(Ranges{box(5, 5, 5, 5), box(0, 0, 1, 1)});
  CHECK(corerange_to_cores(set) == Cores{{5, 5}, {0, 0}, {0, 1}, {1, 0}, {1, 1}});
  CHECK(corerange_to_cores(set, 3, true) == Cores{{5, 5}, {0, 0}, {1, 0}});
  CHECK(select_from_corerangeset(set, 1, 2).ranges() == Ranges{box(0, 0, 0, 0), box(0, 1, 0, 1)});
  CHECK_THROWS("no core at index 5", select_from_corerangeset(set, 1, 5));
  CHECK(select_contiguous_range_from_corerangeset(set, 1, 0) == box(0, 0, 1, 0));
  CHECK(!select_contiguous_range_from_corerangeset(set, 2, 0));
}

static void prints_and_hashes() {
  CoreRangeSet set(Ranges{box(0, 1, 2, 3), box(4, 4, 4, 4)});
  CHECK(fmt::format("{}", set) == "{[(x=0,y=1) - (x=2,y=3)], [(x=4,y=4) - (x=4,y=4)]}");
  CHECK(fmt::format("{} {}", Cores{{1, 2}}, CoreRangeSet()) == "[(x=1,y=2)] {}");
  CHECK(std::unordered_set<CoreCoord>{{1, 2}, {2, 1}, {1, 2}}.size() == 2);
  CHECK(std::unordered_set<CoreRangeSet>{set, CoreRangeSet(), set}.size() == 2);
}

extern "C" int cores_test() {
  measures_and_walks_a_range();
  relates_ranges();
  builds_sets();
  combines_sets();
  lists_cores();
  selects_cores();
  prints_and_hashes();
  return 0;
}
