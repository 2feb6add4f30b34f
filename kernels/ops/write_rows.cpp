// Writes frames of 32 rows to a row-major tensor, leaving out what lies beyond a matrix's edges.
#include "write_run.h"

void kernel(global<OUT> y, pipe<OUT> output, WALK, uint32 height, uint32 width, uint32 down,
            local<OUT> write_stage, uint32 y_row_size, uint32 y_page_size, uint32 y_unit,
            bool y_is_aligned) {
  for (uint32 row = top; row < bottom; row++) {
    uint32 above = row % down * 32, lines = least(32, height - above);
    for (uint32 column = left; column < right; column += chunk) {
      uint32 pitch = least(chunk, right - column) * 32, length = least(pitch, width - column * 32);
      uint32 offset = (row / down * height + above) * width + column * 32;
      output.wait_front();
      if (y_is_aligned) {
        for (uint32 at = 0, end = lines * pitch; at < end; at += pitch, offset += width)
          output.write(at, y, offset, length);
      } else {
        for (uint32 at = 0; at < lines * pitch; at += pitch, offset += width)
          write_run(output, at, y, offset, length, write_stage, y_row_size, y_page_size, y_unit);
      }
      write_barrier();
      output.pop_front();
    }
  }
}
