// Turns each column of a block's tiles into 32 rows.
#include "swap.h"

void kernel(pipe<IN> input, pipe<IN> tiled, pipe<OUT> output, BLOCKS) {
  for (uint32 task = first; task < first + count; task++) {
    FIND_BLOCK(task);
    input.wait_front();
    tiled.reserve_back();
    tilize_block(input, tiles_down * tiles_across, tiled);
    tiled.push_back();
    input.pop_front();
    tiled.wait_front();
    for (uint32 column = 0; column < tiles_across; column++) {
      math<IN> m;
      for (uint32 slot = 0; slot < tiles_down; slot++)
        m.transpose(tiled, slot * tiles_across + column, slot);
      output.reserve_back();
      m.pack_untilize(tiles_down, output);
      output.push_back();
    }
    tiled.pop_front();
  }
}
