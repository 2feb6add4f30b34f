// Reads a block, 32 of its rows to a frame.
#include "read_strided.h"
#include "swap.h"

void kernel(global<IN> x, pipe<IN> input, uint32 row_period, uint32 row_step, PAGING(IN, x),
            BLOCKS STRIDES) {
  for (uint32 task = first; task < first + count; task++) {
    FIND_BLOCK(task);
    uint32 corner = FROM + left, pitch = tiles_across * 32;
    for (uint32 row = top; row < top + rows;) {
      input.reserve_back();
      for (uint32 stop = least(row + 32, top + rows), some = 0; row < stop; row += some) {
        some = least(stop - row, row_period - row % row_period);
        read_strided(input, row % 32 * pitch, pitch, x, corner + FROM_ROW, row_step, some, columns,
                     PAGES(x));
      }
      read_barrier();
      input.push_back();
    }
  }
}
