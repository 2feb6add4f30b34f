// Reads two tiled operands for each chunk of the result. For operand A, and likewise B:
//   A_MATRIX   which of its matrices goes with the result's `matrix`
//   A_SPREAD   1 if it has one row, 2 if it has one column, 3 if both
// The first is not read if its pipe lies over its shard.
#include "walk.h"

#define READ(frame, from, MATRIX, SPREAD)                      \
  frame.reserve_back();                                        \
  band = (SPREAD & 1) ? (MATRIX) : (MATRIX)*down + row % down; \
  if (SPREAD & 2) frame.read(0, from, band *TILE, TILE);       \
  else frame.read(0, from, (band * across + column) * TILE, tiles * TILE)

void kernel(global<IN> x, global<OTHER> b, pipe<IN> input, pipe<OTHER> other, WALK, uint32 down,
            uint32 across, uint32 shard_tiles) {
  if (shard_tiles > 0) {
    input.set_frame(shard_tiles);
    input.push_back();
  }
  for (uint32 row = top; row < bottom; row++) {
    uint32 matrix = row / down, band = 0;
    for (uint32 column = left; column < right; column += chunk) {
      uint32 tiles = least(chunk, right - column);
      if (shard_tiles == 0) {
        READ(input, x, A_MATRIX, A_SPREAD);
      }
      READ(other, b, B_MATRIX, B_SPREAD);
      read_barrier();
      if (shard_tiles == 0) input.push_back();
      other.push_back();
    }
  }
}
