// Tiles to rows, with BLOCK: untilize_block or pack_untilize_block. Without it, a chunk fits DST
// and is packed from there.
#include "chunks.h"

void kernel(pipe<IN> input, pipe<OUT> output, WALK, uint32 shard_width) {
  for (uint32 row = top; row < bottom; row++) {
    for (uint32 column = left; column < right; column += chunk) {
      uint32 tiles = least(chunk, right - column);
      wait_for_chunk(input, column, left, right, chunk, shard_width);
#ifdef BLOCK
      output.reserve_back();
      BLOCK(input, tiles, output);
      output.push_back();
#else
      math<DST> m;
      for (uint32 slot = 0; slot < tiles; slot++) m.copy(input, slot, slot);
      pack_chunk(m, tiles, output);
#endif
      input.pop_front();
    }
  }
}
