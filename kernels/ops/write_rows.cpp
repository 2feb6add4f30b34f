// Writes frames of 32 rows to a row-major tensor, leaving out what lies beyond a matrix's edges.
#include "write_block.h"

void kernel(global<OUT> y, pipe<OUT> output, WALK, uint32 height, uint32 width,
            local<OUT> write_stage, uint32 y_row_size, uint32 y_page_size, uint32 y_unit,
            bool y_is_aligned) {
  for (uint32 row = top; row < bottom; row++) {
    for (uint32 column = left; column < right; column += chunk) {
      output.wait_front();
      write_block(output, y, row, column, least(chunk, right - column), height, width, write_stage,
                  y_row_size, y_page_size, y_unit, y_is_aligned);
      write_barrier();
      output.pop_front();
    }
  }
}
