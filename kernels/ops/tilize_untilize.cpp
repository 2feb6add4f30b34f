// Rows to tiles and back. The share is a runtime argument, so full and cliff cores run one kernel.
#include "walk.h"

void kernel(pipe<IN> input, pipe<IN> tiled, pipe<OUT> output, WALK) {
  input.set_frame(chunk);
  for (uint32 row = top; row < bottom; row++) {
    for (uint32 column = left; column < right; column += chunk) {
      uint32 tiles = least(chunk, right - column);
      input.wait_front();
      tiled.reserve_back();
      tilize_block(input, tiles, tiled);
      tiled.push_back();
      input.pop_front();

      tiled.wait_front();
      output.reserve_back();
      untilize_block(tiled, tiles, output);
      output.push_back();
      tiled.pop_front();
    }
  }
}
