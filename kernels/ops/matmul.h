// How a matmul shares work. A team is a rectangle of cores. In each of its rounds it makes a
// rectangle of one result matrix, and each core a block of that. K goes in slices of `depth`.
// Sizes are in tiles: a result matrix is `down` x `across`, and K is `inner`.
#pragma once
#include "walk.h"

#define ROUNDS                                                                        \
  uint32 first, uint32 count, uint32 down, uint32 across, uint32 inner, uint32 depth, \
      uint32 block_height, uint32 block_width, uint32 team_height, uint32 team_width, \
      uint32 team_row, uint32 team_column, uint32 rounds_down, uint32 rounds_across

// This core's block in a round. At the result's edges it is smaller, or empty.
#define FIND_BLOCK(round)                                                                     \
  uint32 matrix = round / rounds_across / rounds_down;                                        \
  uint32 top = (round / rounds_across % rounds_down * team_height + team_row) * block_height; \
  uint32 left = (round % rounds_across * team_width + team_column) * block_width;             \
  uint32 rows = clipped(top, block_height, down), columns = clipped(left, block_width, across)
