// Reads a block with each 32 of its rows beside the last, so that one call can tilize it all.
#include "read_strided.h"
#include "swap.h"

void kernel(global<IN> x, pipe<IN> input, uint32 row_period, uint32 row_step, PAGING(IN, x),
            BLOCKS STRIDES) {
  for (uint32 task = first; task < first + count; task++) {
    FIND_BLOCK(task);
    uint32 corner = FROM + left, band = tiles_across * 32, pitch = tiles_down * band;
    input.reserve_back();
    for (uint32 i = 0, some = 0; i < rows; i += some) {
      uint32 row = top + i;
      some = least(least(rows - i, 32 - i % 32), row_period - row % row_period);
      read_strided(input, i % 32 * pitch + i / 32 * band, pitch, x, corner + FROM_ROW, row_step,
                   some, columns, PAGES(x));
    }
    read_barrier();
    input.push_back();
  }
}
