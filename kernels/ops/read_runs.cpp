// Reads runs that lie together in the input too.
#include "read_run.h"
#include "runs.h"

void kernel(global<IN> x, pipe<IN> moved, PAGING(IN, x), RUNS) {
  EACH_FRAME {
    moved.reserve_back();
    EACH_TASK {
      FIND_PIECE;
      read_run(moved, at, x, FROM + start, size, PAGES(x));
    }
    read_barrier();
    moved.push_back();
  }
}
