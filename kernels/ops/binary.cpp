// Combines two operands tile by tile: straight from their pipes with the FPU method DIRECT, or
// else in DST with the SFPU method COMBINE. read_operands.cpp explains A_SPREAD and B_SPREAD.
#include "chunks.h"

// A row or column is spread over a tile by adding it to -0, which changes no value, not even -0.
#define LOAD(from, SPREAD, i, slot)                               \
  if (SPREAD == 0) m.copy(from, i, slot);                         \
  else if (SPREAD == 1) m.add_bcast_rows(zero, from, 0, i, slot); \
  else if (SPREAD == 2) m.add_bcast_cols(zero, from, 0, 0, slot); \
  else m.add_bcast_scalar(zero, from, 0, 0, slot)

void make_zero(pipe<DST> zero) {
  math<DST> m;
#if IS_FLOAT
  m.fill(0, 0x80000000);
#else
  m.fill_int(0, 0);
#endif
  zero.reserve_back();
  m.pack(0, zero);
  zero.push_back();
  zero.wait_front();
}

void kernel(pipe<IN> input, pipe<OTHER> other, pipe<DST> zero, pipe<OUT> output, WALK,
            uint32 shard_width) {
  if (A_SPREAD || B_SPREAD) make_zero(zero);
  for (uint32 row = top; row < bottom; row++) {
    for (uint32 column = left; column < right; column += chunk) {
      uint32 tiles = least(chunk, right - column);
      math<DST> m;
      wait_for_chunk(input, column, left, right, chunk, shard_width);
      other.wait_front();
      for (uint32 i = 0; i < tiles; i++) {
#ifdef DIRECT
        m.DIRECT(input, other, i, i, i);
#else
        LOAD(input, A_SPREAD, i, i);
        LOAD(other, B_SPREAD, i, i + 1);
        m.COMBINE(i, i + 1);
#endif
      }
      input.pop_front();
      other.pop_front();
      pack_chunk(m, tiles, output);
    }
  }
  if (A_SPREAD || B_SPREAD) zero.pop_front();
}
