#include "sim/memory/space.h"

#include "sim/base/random.h"
#include "sim/tables/arch.h"

/* The widest gap between `from` and `to`, where only the tree's extents lie. */
static uint32_t widest_between(const sim_extent *tree, uint32_t from, uint32_t to) {
  if (!tree) return to - from;
  return (uint32_t)sim_max(tree->widest_gap, sim_max(tree->lowest - from, to - tree->highest));
}

static sim_extent *summarised(sim_extent *tree) {
  tree->lowest = tree->below ? tree->below->lowest : tree->start;
  tree->highest = tree->above ? tree->above->highest : tree->end;
  tree->widest_gap = (uint32_t)sim_max(widest_between(tree->below, tree->lowest, tree->start),
                                       widest_between(tree->above, tree->end, tree->highest));
  return tree;
}

static uint32_t priority(const sim_extent *extent) {
  return sim_random_below(&(uint64_t){extent->start}, UINT32_MAX);
}

static sim_extent *join(sim_extent *low, sim_extent *high) {
  if (!low || !high) return low ? low : high;
  if (priority(low) > priority(high)) {
    low->above = join(low->above, high);
    return summarised(low);
  }
  high->below = join(low, high->below);
  return summarised(high);
}

/* `high` gets the extents that start at `address` or above it. */
static void split(sim_extent *tree, uint32_t address, sim_extent **low, sim_extent **high) {
  if (!tree) {
    *low = *high = NULL;
  } else if (tree->start < address) {
    split(tree->above, address, &tree->above, high);
    *low = summarised(tree);
  } else {
    split(tree->below, address, low, &tree->below);
    *high = summarised(tree);
  }
}

uint32_t sim_space_widest_gap(const sim_space *space) {
  return widest_between(space->root, space->start, space->end);
}

void sim_space_take(sim_space *space, sim_extent *extent, uint32_t bytes, bool from_top) {
  uint32_t from = space->start, to = space->end;
  for (const sim_extent *tree = space->root; tree;) {
    bool goes_above = from_top ? widest_between(tree->above, tree->end, to) >= bytes
                               : widest_between(tree->below, from, tree->start) < bytes;
    if (goes_above) from = tree->end;
    else to = tree->start;
    tree = goes_above ? tree->above : tree->below;
  }
  uint32_t start = from_top ? to - bytes : from;
  *extent = (sim_extent){start, start + bytes, extent->buffer};
  sim_extent *low, *high;
  split(space->root, start, &low, &high);
  space->root = join(join(low, summarised(extent)), high);
  space->count++;
}

void sim_space_give_back(sim_space *space, const sim_extent *extent) {
  sim_extent *low, *rest, *itself, *high;
  split(space->root, extent->start, &low, &rest);
  split(rest, extent->end, &itself, &high);
  space->root = join(low, high);
  space->count--;
}

const sim_extent *sim_space_next(const sim_space *space, uint32_t address) {
  const sim_extent *next = NULL;
  for (const sim_extent *tree = space->root; tree;) {
    if (tree->end > address) next = tree;
    tree = tree->end > address ? tree->below : tree->above;
  }
  return next;
}
