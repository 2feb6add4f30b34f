// Reads elements of a row-major tensor as if each 1024 were a tile, and beside each the one in the
// other half of its row. `turns` has a matrix's cosines, and then its sines.
#include "read_run.h"
#undef IN
#undef OWN
#define IN float
#define OWN(name) name##_of_floats
#include "read_run.h"

void kernel(global<OUT> x, global<float> turns, pipe<OUT> input, pipe<OUT> partners,
            pipe<float> cosines, pipe<float> sines, uint32 left, uint32 right, uint32 chunk,
            uint32 size, uint32 half, uint32 period, PAGING(OUT, x), PAGING(float, turns)) {
  for (uint32 tile = left; tile < right; tile += chunk) {
    uint32 start = tile * TILE, length = clipped(start, least(chunk, right - tile) * TILE, size);
    input.reserve_back();
    partners.reserve_back();
    cosines.reserve_back();
    sines.reserve_back();
    read_run(input, 0, x, start, length, PAGES(x));
    for (uint32 at = 0, piece = 0; at < length; at += piece) {
      uint32 own = start + at;
      piece = least(length - at, half - own % half);
      read_run(partners, at, x, own / half % 2 ? own - half : own + half, piece, PAGES(x));
    }
    for (uint32 at = 0, piece = 0; at < length; at += piece) {
      uint32 turn = (start + at) % period;
      piece = least(length - at, period - turn);
      read_run_of_floats(cosines, at, turns, turn, piece, PAGES(turns));
      read_run_of_floats(sines, at, turns, period + turn, piece, PAGES(turns));
    }
    read_barrier();
    input.push_back();
    partners.push_back();
    cosines.push_back();
    sines.push_back();
  }
}
