// Reads a tiled tensor. With PADDED, its padding becomes `pad`.
#include "walk.h"
#if PADDED
#include "padding.h"
#endif

void kernel(global<IN> x, pipe<IN> input,
#if PADDED
            local<IN> padding, VALUE pad, uint32 height, uint32 width,
#endif
            WALK, uint32 across) {
#if PADDED
  make_padding(padding, pad);
#endif
  for (uint32 row = top; row < bottom; row++) {
    for (uint32 column = left; column < right; column += chunk) {
      uint32 tiles = least(chunk, right - column), first = row * across + column;
      input.reserve_back();
      input.read(0, x, first * TILE, tiles * TILE);
      read_barrier();
#if PADDED
      for (uint32 i = 0; i < tiles; i++) pad_tile(input, i, first + i, height, width, padding);
#endif
      input.push_back();
    }
  }
}
