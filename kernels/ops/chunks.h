// How a math kernel takes a chunk of IN, and gives one of OUT.
#pragma once
#include "walk.h"

// A pipe over a shard has `shard_width` tiles to a row, and an uneven shard uses fewer. So the
// frame of a row's last chunk runs on to the row's end. Other pipes have a `shard_width` of 0.
void wait_for_chunk(pipe<IN> input, uint32 column, uint32 left, uint32 right, uint32 chunk,
                    uint32 shard_width) {
  if (shard_width > 0)
    input.set_frame(column + chunk < right ? chunk : left + shard_width - column);
  input.wait_front();
}

void pack_chunk(math<DST> m, uint32 tiles, pipe<OUT> output) {
  output.reserve_back();
#if TO_ROWS
  m.pack_untilize(tiles, output);
#else
  for (uint32 slot = 0; slot < tiles; slot++) m.pack(slot, output);
#endif
  output.push_back();
}
