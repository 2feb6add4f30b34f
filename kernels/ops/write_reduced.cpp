// Writes each line's results to a row-major tensor, which is seen as `y_height` x `y_width`
// matrices. A line gives up to `span` x `span` of one: a tile, or a single element.
#include "write_run.h"

void kernel(global<OUT> y, pipe<OUT> output, uint32 first, uint32 count, uint32 span,
            uint32 y_height, uint32 y_width, local<OUT> write_stage, uint32 y_row_size,
            uint32 y_page_size, uint32 y_unit) {
  uint32 down = (y_height + span - 1) / span, across = (y_width + span - 1) / span;
  for (uint32 line = first; line < first + count; line++) {
    uint32 above = line / across % down * span, before = line % across * span;
    uint32 offset = (line / across / down * y_height + above) * y_width + before;
    output.wait_front();
    for (uint32 row = 0; row < least(span, y_height - above); row++)
      write_run(output, row * 32, y, offset + row * y_width, least(span, y_width - before),
                write_stage, y_row_size, y_page_size, y_unit);
    write_barrier();
    output.pop_front();
  }
}
