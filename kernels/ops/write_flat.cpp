// The mirror of read_flat.cpp.
#include "write_run.h"

void kernel(global<OUT> y, pipe<OUT> output, uint32 left, uint32 right, uint32 chunk, uint32 size,
            PAGING(OUT, y)) {
  for (uint32 tile = left; tile < right; tile += chunk) {
    output.wait_front();
    write_run(output, 0, y, tile * TILE,
              clipped(tile * TILE, least(chunk, right - tile) * TILE, size), PAGES(y));
    write_barrier();
    output.pop_front();
  }
}
