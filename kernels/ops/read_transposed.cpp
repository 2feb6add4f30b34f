// Reads the tiles that transpose into the result's, each of whose matrices is `down` x `across`.
#include "walk.h"

void kernel(global<IN> x, pipe<IN> input, WALK, uint32 down, uint32 across) {
  for (uint32 row = top; row < bottom; row++) {
    uint32 first = row / down * down * across + row % down;
    for (uint32 column = left; column < right; column += chunk) {
      uint32 tiles = least(chunk, right - column);
      input.reserve_back();
      for (uint32 i = 0; i < tiles; i++)
        input.read(i * TILE, x, (first + (column + i) * down) * TILE, TILE);
      read_barrier();
      input.push_back();
    }
  }
}
