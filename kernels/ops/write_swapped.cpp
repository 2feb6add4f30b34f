// Writes what were a block's columns, 32 from each frame.
#include "swap.h"
#include "write_run.h"

void kernel(global<OUT> y, pipe<OUT> output, PAGING(OUT, y), BLOCKS STRIDES) {
  for (uint32 task = first; task < first + count; task++) {
    FIND_BLOCK(task);
    uint32 corner = TO + top;
    for (uint32 column = left; column < left + columns;) {
      output.wait_front();
      for (uint32 at = 0, stop = least(column + 32, left + columns); column < stop;
           column++, at += tiles_down * 32)
        write_run(output, at, y, corner + TO_COLUMN, rows, PAGES(y));
      write_barrier();
      output.pop_front();
    }
  }
}
