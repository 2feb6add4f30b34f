// Reads a block with each 32 of its rows beside the last, so that one call can tilize it all.
#include "read_run.h"
#include "swap.h"

void kernel(global<IN> x, pipe<IN> input, PAGING(IN, x), BLOCKS STRIDES) {
  for (uint32 task = first; task < first + count; task++) {
    FIND_BLOCK(task);
    uint32 corner = FROM + left, band = tiles_across * 32, pitch = tiles_down * band;
    input.reserve_back();
    for (uint32 i = 0, row = top; i < rows; i++, row++)
      read_run(input, i % 32 * pitch + i / 32 * band, x, corner + FROM_ROW, columns, PAGES(x));
    read_barrier();
    input.push_back();
  }
}
