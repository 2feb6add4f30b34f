// Writes frames of 32 rows to a row-major tensor, leaving out what lies beyond a matrix's edges.
#include "write_block.h"

void kernel(global<OUT> y, pipe<OUT> output, WALK, uint32 height, uint32 width, PAGING(OUT, y),
            bool y_is_aligned) {
  for (uint32 row = top; row < bottom; row++) {
    for (uint32 column = left; column < right; column += chunk) {
      output.wait_front();
      write_block(output, y, row, column, least(chunk, right - column), height, width, PAGES(y),
                  y_is_aligned);
      write_barrier();
      output.pop_front();
    }
  }
}
