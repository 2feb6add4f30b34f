// Reads the `size` elements of a row-major tensor as if each 1024 of them were a tile. That suits
// an elementwise op, for which the order of the elements does not matter.
#include "read_run.h"

void kernel(global<IN> x, pipe<IN> input, uint32 left, uint32 right, uint32 chunk, uint32 size,
            PAGING(IN, x)) {
  for (uint32 tile = left; tile < right; tile += chunk) {
    input.reserve_back();
    read_run(input, 0, x, tile * TILE,
             clipped(tile * TILE, least(chunk, right - tile) * TILE, size), PAGES(x));
    read_barrier();
    input.push_back();
  }
}
