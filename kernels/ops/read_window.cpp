// Reads the same rectangle of tiles, `down` high, from some matrices of a stack. The plan defines
// FROM, the first tile of the rectangle in a `matrix`, and the STRIDES that it uses.
#include "walk.h"

void kernel(global<IN> x, pipe<IN> input, WALK, uint32 down, uint32 x_across STRIDES) {
  for (uint32 row = top; row < bottom; row++) {
    uint32 matrix = row / down, first = FROM + row % down * x_across;
    for (uint32 column = left; column < right; column += chunk) {
      input.reserve_back();
      input.read(0, x, (first + column) * TILE, least(chunk, right - column) * TILE);
      read_barrier();
      input.push_back();
    }
  }
}
