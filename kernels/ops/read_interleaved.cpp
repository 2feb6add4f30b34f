// Makes runs of very short rows, which the NoC would have to move one at a time. In the input,
// their `columns` lie `column_step` apart, and the rows `row_step`. The processor picks each
// column's elements from the span that has them all.
#define NEAR local
#include "read_run.h"
#include "runs.h"

void kernel(global<IN> x, pipe<IN> moved, local<IN> span, uint32 columns, uint32 column_step,
            uint32 row_step, PAGING(IN, x), RUNS) {
  EACH_FRAME {
    moved.reserve_back();
    EACH_TASK {
      FIND_PIECE;
      uint32 corner = FROM + start / columns * row_step,
             reach = (size / columns - 1) * row_step + 1;
      for (uint32 column = 0; column < columns; column++) {
        read_run(span, 0, x, corner + column * column_step, reach, PAGES(x));
        read_barrier();
        for (uint32 to = at + column, last = at + size, from = 0; to < last;
             to += columns, from += row_step)
          moved.set(to, span.get(from));
      }
    }
    moved.push_back();
  }
}
