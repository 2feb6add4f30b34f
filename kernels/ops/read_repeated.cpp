// Makes runs that each repeat one element of the input.
#define NEAR local
#include "read_run.h"
#include "runs.h"

void kernel(global<IN> x, pipe<IN> moved, local<IN> span, PAGING(IN, x), RUNS) {
  uint32 held = UINT32_MAX;
  EACH_FRAME {
    moved.reserve_back();
    EACH_TASK {
      FIND_PIECE;
      if (FROM != held) {
        held = FROM;
        read_run(span, 0, x, held, 1, PAGES(x));
        read_barrier();
        for (uint32 made = 1; made < piece; made *= 2)
          span.copy(made, span, 0, least(made, piece - made));
      }
      moved.copy(at, span, 0, size);
    }
    moved.push_back();
  }
}
