/* An address range, and the extents of it that are in use. What lies between them is free, so free
   space coalesces. Each call takes logarithmic time, and none allocates. The caller locks. */
#pragma once

#include "tanto_types.h"

typedef struct sim_extent {
  uint32_t start, end;
  struct sim_buffer *buffer;

  /* A treap by address. Of the extents in this one's subtree: */
  struct sim_extent *below, *above;
  uint32_t lowest, highest; /* where the first starts, and the last ends */
  uint32_t widest_gap;      /* between two of them */
} sim_extent;

typedef struct sim_space {
  uint32_t start, end;
  sim_extent *root;
  size_t count;
} sim_space;

uint32_t sim_space_widest_gap(const sim_space *space);
/* Gives the extent the lowest place for so many bytes, or the highest. One must exist. */
void sim_space_take(sim_space *space, sim_extent *extent, uint32_t bytes, bool from_top);
void sim_space_give_back(sim_space *space, const sim_extent *extent);
/* The first extent that ends above `address`, or NULL. */
const sim_extent *sim_space_next(const sim_space *space, uint32_t address);

#define SIM_EACH_EXTENT(extent, space)                              \
  for (const sim_extent *extent = sim_space_next(space, 0); extent; \
       (extent) = sim_space_next(space, (extent)->end))
