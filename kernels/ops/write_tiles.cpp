// Writes a tiled tensor.
#include "walk.h"

void kernel(global<OUT> y, pipe<OUT> output, WALK, uint32 across) {
  for (uint32 row = top; row < bottom; row++) {
    for (uint32 column = left; column < right; column += chunk) {
      output.wait_front();
      output.write(0, y, (row * across + column) * TILE, least(chunk, right - column) * TILE);
      write_barrier();
      output.pop_front();
    }
  }
}
