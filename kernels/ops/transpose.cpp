// Transposes tiles that a reader has put in the result's order.
#include "chunks.h"

void kernel(pipe<IN> input, pipe<OUT> output, WALK) {
  for (uint32 row = top; row < bottom; row++) {
    for (uint32 column = left; column < right; column += chunk) {
      uint32 tiles = least(chunk, right - column);
      math<DST> m;
      input.wait_front();
      for (uint32 slot = 0; slot < tiles; slot++) m.transpose(input, slot, slot);
      input.pop_front();
      pack_chunk(m, tiles, output);
    }
  }
}
