// Rows to tiles.
#include "walk.h"

void kernel(pipe<IN> input, pipe<OUT> output, WALK) {
  input.set_frame(chunk);
  for (uint32 row = top; row < bottom; row++) {
    for (uint32 column = left; column < right; column += chunk) {
      input.wait_front();
      output.reserve_back();
      tilize_block(input, least(chunk, right - column), output);
      output.push_back();
      input.pop_front();
    }
  }
}
