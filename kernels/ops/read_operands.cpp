// Reads two or three operands for each chunk of the result. For operand A, and likewise B and C:
//   A_MATRIX   which of its matrices goes with the result's `matrix`
//   A_SPREAD   has the bit 1 if it has one row, and 2 if it has one column
// They are tiles, or IN_RUNS rows, of which each 1024 elements pass for a tile, and the last may be
// short. The first is not read if its pipe lies over its shard.
#include "walk.h"

#define READ(frame, from, MATRIX, SPREAD)                      \
  frame.reserve_back();                                        \
  band = (SPREAD & 1) ? (MATRIX) : (MATRIX)*down + row % down; \
  if (SPREAD & 2) frame.read(0, from, band *TILE, TILE);       \
  else frame.read(0, from, (band * across + column) * TILE, length)

void kernel(global<IN> x, global<B> b, pipe<IN> input, pipe<B> b_tiles,
#ifdef C
            global<C> c, pipe<C> c_tiles,
#endif
            WALK, uint32 down, uint32 across, uint32 size, uint32 shard_tiles) {
  if (shard_tiles > 0) {
    input.set_frame(shard_tiles);
    input.push_back();
  }
  for (uint32 row = top; row < bottom; row++) {
    uint32 matrix = row / down, band = 0;
    for (uint32 column = left; column < right; column += chunk) {
      uint32 length = least(chunk, right - column) * TILE;
      if (IN_RUNS) length = least(length, size - column * TILE);
      if (shard_tiles == 0) {
        READ(input, x, A_MATRIX, A_SPREAD);
      }
      READ(b_tiles, b, B_MATRIX, B_SPREAD);
#ifdef C
      READ(c_tiles, c, C_MATRIX, C_SPREAD);
#endif
      read_barrier();
      if (shard_tiles == 0) input.push_back();
      b_tiles.push_back();
#ifdef C
      c_tiles.push_back();
#endif
    }
  }
}
