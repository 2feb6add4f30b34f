// Writes tiles of a frame to the tensor `y`. If its matrices are RAGGED, the tiles at their edges
// go by way of the local `edge`, so that their padding is zeros whatever was computed there.
#pragma once
#include "walk.h"

#if RAGGED
#define EDGES , local<OUT> edge, uint32 y_height, uint32 y_width
#define WRITE_TILES(slot, first, tiles)      \
  for (uint32 own = 0; own < (tiles); own++) \
  write_tile(output, (slot) + own, y, (first) + own, edge, y_height, y_width)

// The rows and columns that `edge` was last cleared around.
uint32 edge_rows = 0, edge_columns = 0;

void write_tile(pipe<OUT> output, uint32 slot, global<OUT> y, uint32 tile, local<OUT> edge,
                uint32 height, uint32 width) {
  uint32 rows = rows_in_tile(tile, height, width), columns = columns_in_tile(tile, width);
  if (rows == 32 && columns == 32) {
    output.write(slot * TILE, y, tile * TILE, TILE);
    return;
  }
  if (rows != edge_rows || columns != edge_columns) {
    edge.set(0, 0);
    for (uint32 made = 1; made < TILE; made *= 2) edge.copy(made, edge, 0, made);
    edge_rows = rows;
    edge_columns = columns;
  }
  for (uint32 face = 0; face < 4; face++) {
    uint32 kept = clipped(face % 2 * 16, 16, columns), lines = clipped(face / 2 * 16, 16, rows);
    uint32 run = kept == 16 ? lines * 16 : kept, pitch = kept == 16 ? FACE : 16;
    for (uint32 at = face * FACE; kept > 0 && at < face * FACE + lines * 16; at += pitch)
      edge.copy(at, output, slot * TILE + at, run);
  }
  edge.write(0, y, tile * TILE, TILE);
  write_barrier();
}
#else
#define EDGES
#define WRITE_TILES(slot, first, tiles) output.write((slot)*TILE, y, (first)*TILE, (tiles)*TILE)
#endif
