// Writes a tiled tensor.
#include "write_tiles.h"

void kernel(global<OUT> y, pipe<OUT> output, WALK, uint32 across EDGES) {
  for (uint32 row = top; row < bottom; row++) {
    for (uint32 column = left; column < right; column += chunk) {
      output.wait_front();
      WRITE_TILES(0, row * across + column, least(chunk, right - column));
      write_barrier();
      output.pop_front();
    }
  }
}
