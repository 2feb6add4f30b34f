// How attention shares work. A task is 32 queries of one matrix, and up to `breadth` tiles of their
// results. It takes the keys in blocks, and the width that they share with the queries in slices.
// Sizes are in tiles, apart from `keys`, and `reach`: how many keys a matrix's first query sees.
#pragma once
#include "walk.h"

#define TASKS                                                                         \
  uint32 first, uint32 count, uint32 down, uint32 inner, uint32 across, uint32 depth, \
      uint32 breadth, uint32 block, uint32 keys, uint32 reach

// The task sees `seen` tiles of keys, of which all its queries see the first `clear` whole.
#define FIND_TASK(task)                                                          \
  uint32 parts = (across + breadth - 1) / breadth, matrix = task / parts / down, \
         band = task / parts % down;                                             \
  uint32 left = task % parts * breadth, columns = least(breadth, across - left); \
  uint32 fewest = CAUSAL ? reach + band * 32 : keys, clear = fewest / 32;        \
  uint32 seen = (least(keys, fewest + 31) + 31) / 32
