// Multiplies a block, a chunk of one of its rows at a time. Between the slices of K, the sums so
// far wait in `partial`, in DST's own format, and go round it in the order that they are needed.
#include "matmul.h"

void kernel(pipe<A> a_tiles, pipe<B> b_tiles, pipe<DST> partial, pipe<OUT> output, ROUNDS,
            uint32 chunk) {
  for (uint32 round = first; round < first + count; round++) {
    FIND_BLOCK(round);
    for (uint32 k = 0; k == 0 || k < inner; k += depth) {
      uint32 slice = least(depth, inner - k);
      if (slice > 0) {
        a_tiles.wait_front();
        b_tiles.wait_front();
      }
      for (uint32 row = 0; row < rows; row++) {
        for (uint32 column = 0; column < columns; column += chunk) {
          uint32 tiles = least(chunk, columns - column);
          math<DST> m;
          if (k > 0) {
            partial.wait_front();
            for (uint32 slot = 0; slot < tiles; slot++) m.copy(partial, slot, slot);
            partial.pop_front();
          }
          for (uint32 slot = 0; slice == 0 && slot < tiles; slot++) m.fill(slot, 0);
          for (uint32 a = row * slice, end = a + slice, b = column; a < end; a++, b += columns)
            for (uint32 slot = 0; slot < tiles; slot++)
              m.matmul(a_tiles, b_tiles, a, b + slot, slot, false);
          if (k + slice < inner) {
            partial.reserve_back();
            for (uint32 slot = 0; slot < tiles; slot++) m.pack(slot, partial);
            partial.push_back();
          } else {
            output.reserve_back();
            for (uint32 slot = 0; slot < tiles; slot++) m.pack(slot, output);
            output.push_back();
          }
        }
      }
      if (slice > 0) {
        a_tiles.pop_front();
        b_tiles.pop_front();
      }
    }
  }
}
