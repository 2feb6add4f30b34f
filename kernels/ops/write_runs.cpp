// Writes the runs that any of the readers has gathered.
#include "runs.h"
#include "write_run.h"

void kernel(global<OUT> y, pipe<OUT> moved, PAGING(OUT, y), RUNS) {
  EACH_FRAME {
    moved.wait_front();
    EACH_TASK {
      FIND_PIECE;
      write_run(moved, at, y, TO + start, size, PAGES(y));
    }
    write_barrier();
    moved.pop_front();
  }
}
