// Writes what were a block's columns, 32 from each frame.
#include "swap.h"
#include "write_strided.h"

void kernel(global<OUT> y, pipe<OUT> output, uint32 column_period, uint32 column_step,
            PAGING(OUT, y), BLOCKS STRIDES) {
  for (uint32 task = first; task < first + count; task++) {
    FIND_BLOCK(task);
    uint32 corner = TO + top, pitch = tiles_down * 32;
    for (uint32 column = left; column < left + columns;) {
      output.wait_front();
      for (uint32 stop = least(column + 32, left + columns), some = 0; column < stop;
           column += some) {
        some = least(stop - column, column_period - column % column_period);
        write_strided(output, column % 32 * pitch, pitch, y, corner + TO_COLUMN, column_step, some,
                      rows, PAGES(y));
      }
      write_barrier();
      output.pop_front();
    }
  }
}
