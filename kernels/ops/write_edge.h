// Writes a tile of a frame to a stack of `height` x `width` matrices. One at their edges goes by
// way of the local `edge`, so that its padding is zeros whatever was computed there.
#include "edges.h"

// The rows and columns that `edge` was last cleared around.
uint32 OWN(edge_rows) = 0, OWN(edge_columns) = 0;

void OWN(write_tile)(pipe<OUT> output, uint32 slot, global<OUT> y, uint32 tile, local<OUT> edge,
                     uint32 height, uint32 width) {
  uint32 rows = rows_in_tile(tile, height, width), columns = columns_in_tile(tile, width);
  if (rows == 32 && columns == 32) {
    output.write(slot * TILE, y, tile * TILE, TILE);
    return;
  }
  if (rows != OWN(edge_rows) || columns != OWN(edge_columns)) {
    edge.set(0, 0);
    for (uint32 made = 1; made < TILE; made *= 2) edge.copy(made, edge, 0, made);
    OWN(edge_rows) = rows;
    OWN(edge_columns) = columns;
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
