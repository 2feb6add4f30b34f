// Writes each line's results to a row-major tensor, which is seen as `y_height` x `y_width`
// matrices. A line gives up to `high` x `wide` of one: a tile, a row or a single element.
#include "write_run.h"

void kernel(global<OUT> y, pipe<OUT> output, uint32 first, uint32 count, uint32 high, uint32 wide,
            uint32 y_height, uint32 y_width, PAGING(OUT, y)) {
  uint32 down = (y_height + high - 1) / high, across = (y_width + wide - 1) / wide;
  for (uint32 line = first; line < first + count; line++) {
    uint32 above = line / across % down * high, before = line % across * wide;
    uint32 offset = (line / across / down * y_height + above) * y_width + before;
    output.wait_front();
    for (uint32 row = 0; row < least(high, y_height - above); row++)
      write_run(output, row * 32, y, offset + row * y_width, least(wide, y_width - before),
                PAGES(y));
    write_barrier();
    output.pop_front();
  }
}
