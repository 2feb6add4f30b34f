// Combines two or three operands tile by tile: straight from their pipes with the FPU method
// DIRECT, or else with STEPS, which find them in the slots a, b and c, and leave the result in a.
// read_operands.cpp explains A_SPREAD and its like.
#include "chunks.h"
#include "compare.h"
#include "spread.h"

void kernel(pipe<IN> input, pipe<B> b_tiles,
#ifdef C
            pipe<C> c_tiles,
#endif
            pipe<DST> zero, pipe<OUT> output, WALK, uint32 shard_width) {
  if (HAS_SPREAD) make_zero(zero);
  for (uint32 row = top; row < bottom; row++) {
    for (uint32 column = left; column < right; column += chunk) {
      uint32 tiles = least(chunk, right - column);
      math<DST> m;
      wait_for_chunk(input, column, left, right, chunk, shard_width);
      b_tiles.wait_front();
#ifdef C
      c_tiles.wait_front();
#endif
      for (uint32 a = 0, b = 1, c = 2; a < tiles; a++, b++, c++) {
#ifdef DIRECT
        m.DIRECT(input, b_tiles, a, a, a);
#else
        LOAD(input, A_SPREAD, a, a);
        LOAD(b_tiles, B_SPREAD, a, b);
#ifdef C
        LOAD(c_tiles, C_SPREAD, a, c);
#endif
        STEPS
#endif
      }
      input.pop_front();
      b_tiles.pop_front();
#ifdef C
      c_tiles.pop_front();
#endif
      pack_chunk(m, tiles, output);
    }
  }
  if (HAS_SPREAD) zero.pop_front();
}
