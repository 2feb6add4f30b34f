// Transposes this core's shard where it lies: a column of its tiles is a row of the result's.
// With FROM_ROWS the shard is row-major, and is first tilized.
#include "chunks.h"

void transpose_all(pipe<IN> shard, pipe<OUT> output, WALK, uint32 shard_width) {
  shard.set_frame((right - left) * shard_width);
  shard.wait_front();
  for (uint32 row = top; row < bottom; row++) {
    for (uint32 column = left; column < right; column += chunk) {
      uint32 tiles = least(chunk, right - column);
      math<DST> m;
      for (uint32 slot = 0; slot < tiles; slot++)
        m.transpose(shard, (column - left + slot) * shard_width + row - top, slot);
      pack_chunk(m, tiles, output);
    }
  }
  shard.pop_front();
}

#if FROM_ROWS
void kernel(pipe<IN> input, pipe<IN> tiled, pipe<OUT> output, WALK, uint32 shard_width) {
  input.set_frame(shard_width);
  tiled.set_frame(shard_width);
  for (uint32 column = left; column < right; column++) {
    input.wait_front();
    tiled.reserve_back();
    tilize_block(input, shard_width, tiled);
    tiled.push_back();
    input.pop_front();
  }
  transpose_all(tiled, output, top, bottom, left, right, chunk, shard_width);
}
#else
void kernel(pipe<IN> input, pipe<OUT> output, WALK, uint32 shard_width) {
  transpose_all(input, output, top, bottom, left, right, chunk, shard_width);
}
#endif
