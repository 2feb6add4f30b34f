// Reads a row-major tensor, 32 rows to a frame. With PADDED, what lies beyond a matrix's edges
// becomes `pad`. Without, it keeps what the frame had, and no writer must copy it.
#if PADDED
#include "pad_block.h"
#else
#include "read_block.h"
#endif

void kernel(global<IN> x, pipe<IN> input,
#if PADDED
            local<IN> padding, VALUE pad,
#endif
            WALK, uint32 height, uint32 width, PAGING(IN, x), bool x_is_aligned) {
#if PADDED
  make_padding(padding, pad);
#endif
  for (uint32 row = top; row < bottom; row++) {
    for (uint32 column = left; column < right; column += chunk) {
      uint32 tiles = least(chunk, right - column);
      input.reserve_back();
      read_block(input, x, row, column, tiles, height, width, PAGES(x), x_is_aligned);
      read_barrier();
#if PADDED
      pad_block(input, row, column, tiles, height, width, padding);
#endif
      input.push_back();
    }
  }
}
