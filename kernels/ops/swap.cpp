// Turns each column of a block's tiles into 32 rows.
#include "swap.h"

void kernel(pipe<IN> input, pipe<IN> tiled, pipe<OUT> output, BLOCKS) {
  for (uint32 task = first; task < first + count; task++) {
    FIND_BLOCK(task);
    tiled.set_frame(wide);
    for (uint32 band = 0; band < high; band++) {
      tiled.reserve_back();
      if (band < tiles_down) {
        input.wait_front();
        tilize_block(input, tiles_across, tiled);
        input.pop_front();
      }
      tiled.push_back();
    }
    tiled.set_frame(high * wide);
    tiled.wait_front();
    for (uint32 column = 0; column < tiles_across; column++) {
      math<IN> m;
      for (uint32 slot = 0; slot < tiles_down; slot++)
        m.transpose(tiled, slot * wide + column, slot);
      output.reserve_back();
      m.pack_untilize(tiles_down, output);
      output.push_back();
    }
    tiled.pop_front();
  }
}
