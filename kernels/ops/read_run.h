// Reads elements of a row-major IN tensor to any place in a pipe, or in a local if NEAR says so.
// The NoC needs both ends equally far into a `unit` of elements. A piece that is not lands in
// `stage` and is copied from there.
#include "walk.h"

#ifndef NEAR
#define NEAR pipe
#endif

void OWN(read_run)(NEAR<IN> to, uint32 at, global<IN> from, uint32 offset, uint32 count,
                   local<IN> stage, uint32 row_size, uint32 page_size, uint32 unit) {
  for (uint32 end = offset + count; offset < end;) {
    uint32 in_row = offset % row_size, in_page = in_row % page_size, skew = in_page % unit;
    uint32 piece = least(end - offset, least(page_size - in_page, row_size - in_row));
    if (skew == at % unit) {
      to.read(at, from, offset, piece);
    } else {
      stage.read(skew, from, offset, piece);
      read_barrier();
      to.copy(at, stage, skew, piece);
    }
    at += piece;
    offset += piece;
  }
}
