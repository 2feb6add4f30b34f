// Writes tiles of a frame to the tensor `y`, with zeros in the padding if it is RAGGED.
#pragma once
#include "walk.h"

#if RAGGED
#include "write_edge.h"
#define EDGES , local<OUT> edge, uint32 y_height, uint32 y_width
#define WRITE_TILES(slot, first, tiles)      \
  for (uint32 own = 0; own < (tiles); own++) \
  write_tile(output, (slot) + own, y, (first) + own, edge, y_height, y_width)
#else
#define EDGES
#define WRITE_TILES(slot, first, tiles) output.write((slot)*TILE, y, (first)*TILE, (tiles)*TILE)
#endif
