// Writes the runs that any of the readers has gathered.
#include "runs.h"
#include "write_strided.h"

void kernel(global<OUT> y, pipe<OUT> moved, PAGING(OUT, y), RUNS) {
  for (uint32 task = first; task < first + count; task++) {
    FIND_PIECE(task);
    moved.wait_front();
    write_strided(moved, 0, pitch, y, TO + top * to_step + start, to_step, rows, size, PAGES(y));
    write_barrier();
    moved.pop_front();
  }
}
