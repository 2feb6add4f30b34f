// Writes what lies within a window of the rows that some tiles have become. It starts
// `above` rows and `before` columns into them, and ends at `height` and `width`. In the result, a
// `matrix` starts at TO, and its rows lie `row_step` apart.
#include "write_strided.h"

void kernel(global<OUT> y, pipe<OUT> output, WALK, uint32 down, uint32 above, uint32 before,
            uint32 height, uint32 width, uint32 row_step, PAGING(OUT, y) STRIDES) {
  for (uint32 row = top; row < bottom; row++) {
    uint32 matrix = row / down, band = row % down * 32, skipped_rows = band == 0 ? above : 0;
    uint32 rows = least(32, height - band), corner = TO + (band - above) * row_step - before;
    for (uint32 column = left; column < right; column += chunk) {
      uint32 pitch = least(chunk, right - column) * 32, skipped = column == 0 ? before : 0;
      uint32 size = least(pitch, width - column * 32) - skipped,
             offset = corner + column * 32 + skipped;
      output.wait_front();
      write_strided(output, skipped_rows * pitch + skipped, pitch, y,
                    offset + skipped_rows * row_step, row_step, rows - skipped_rows, size,
                    PAGES(y));
      write_barrier();
      output.pop_front();
    }
  }
}
