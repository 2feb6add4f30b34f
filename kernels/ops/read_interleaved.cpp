// Makes runs of very short rows, which the NoC would have to move one at a time. In the input, the
// rows lie `row_step` apart, and a `column` at FROM_COLUMN. The processor picks each column's
// elements from the span that has them all.
#define NEAR local
#include "read_run.h"
#include "runs.h"

void pick(pipe<IN> moved, uint32 to, uint32 end, uint32 columns, local<IN> span, uint32 row_step) {
  for (uint32 from = 0; to < end; to += columns, from += row_step) moved.set(to, span.get(from));
}

void kernel(global<IN> x, pipe<IN> moved, local<IN> span, uint32 columns, uint32 row_step,
            PAGING(IN, x), RUNS) {
  for (uint32 task = first; task < first + count; task++) {
    FIND_PIECE(task);
    uint32 corner = FROM + top * from_step + start / columns * row_step,
           reach = (size / columns - 1) * row_step + 1;
    moved.reserve_back();
    for (uint32 at = 0; at < rows * pitch; at += pitch, corner += from_step) {
      for (uint32 column = 0; column < columns; column++) {
        read_run(span, 0, x, corner + FROM_COLUMN, reach, PAGES(x));
        read_barrier();
        pick(moved, at + column, at + size, columns, span, row_step);
      }
    }
    moved.push_back();
  }
}
