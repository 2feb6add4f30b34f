// Reads runs that lie together in the input too.
#include "read_strided.h"
#include "runs.h"

void kernel(global<IN> x, pipe<IN> moved, PAGING(IN, x), RUNS) {
  for (uint32 task = first; task < first + count; task++) {
    FIND_PIECE(task);
    moved.reserve_back();
    read_strided(moved, 0, pitch, x, FROM + top * from_step + start, from_step, rows, size,
                 PAGES(x));
    read_barrier();
    moved.push_back();
  }
}
