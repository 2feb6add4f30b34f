/* The allocator's tree, against a plain map of the bytes. */
#include <string.h>

#include "sim/base/random.h"
#include "sim/memory/space.h"
#include "spec/support/check.h"

enum { START = 16, END = 600, EXTENTS = 60 };

static bool used[END];

/* The start of the first gap that holds these bytes, or 0 if there is none. */
static uint32_t first_fit(uint32_t bytes, bool from_top) {
  for (uint32_t i = 0; i + bytes <= END - START; i++) {
    uint32_t start = from_top ? END - bytes - i : START + i;
    if (!memchr(used + start, true, bytes)) return start;
  }
  return 0;
}

int main(void) {
  static sim_extent extents[EXTENTS];
  sim_space space = {START, END};
  uint64_t random = 1;
  for (int step = 0; step < 20000; step++) {
    sim_extent *extent = &extents[sim_random_below(&random, EXTENTS)];
    uint32_t bytes = 1 + sim_random_below(&random, 40);
    bool from_top = sim_random_below(&random, 2);
    uint32_t wanted = first_fit(bytes, from_top);
    CHECK_EQUAL(sim_space_widest_gap(&space) >= bytes, wanted != 0);
    if (extent->end > 0) {
      CHECK(sim_space_next(&space, extent->end - 1) == extent);
      sim_space_give_back(&space, extent);
      memset(used + extent->start, false, extent->end - extent->start);
      *extent = (sim_extent){0};
    } else if (wanted) {
      sim_space_take(&space, extent, bytes, from_top);
      CHECK_EQUAL(extent->start, wanted);
      memset(used + wanted, true, bytes);
    }
    size_t count = 0;
    SIM_EACH_EXTENT(listed, &space) count++;
    CHECK_EQUAL(count, space.count);
  }
}
