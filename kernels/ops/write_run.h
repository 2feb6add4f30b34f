// Writes elements to any place in a row-major OUT tensor: the mirror of read_run.h.
#include "walk.h"

#ifndef NEAR
#define NEAR pipe
#endif

void OWN(write_run)(NEAR<OUT> from, uint32 at, global<OUT> to, uint32 offset, uint32 count,
                    local<OUT> stage, uint32 row_size, uint32 page_size, uint32 unit) {
  for (uint32 end = offset + count; offset < end;) {
    uint32 in_row = offset % row_size, in_page = in_row % page_size, skew = in_page % unit;
    uint32 piece = least(end - offset, least(page_size - in_page, row_size - in_row));
    if (skew == at % unit) {
      from.write(at, to, offset, piece);
    } else {
      stage.copy(skew, from, at, piece);
      stage.write(skew, to, offset, piece);
      write_barrier();
    }
    at += piece;
    offset += piece;
  }
}
