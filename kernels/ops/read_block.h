// Reads the 32 rows of a row-major stack of `height` x `width` matrices that `tiles` tiles cover,
// from tile `column` of tile row `row` on. What lies beyond a matrix's edges is left as it was.
#include "read_run.h"

void OWN(read_block)(pipe<IN> input, global<IN> x, uint32 row, uint32 column, uint32 tiles,
                     uint32 height, uint32 width, local<IN> stage, uint32 row_size,
                     uint32 page_size, uint32 unit, bool is_aligned) {
  PLACE_BLOCK;
  if (is_aligned) {
    for (uint32 at = 0; at < end; at += pitch, offset += width) input.read(at, x, offset, length);
  } else {
    for (uint32 at = 0; at < end; at += pitch, offset += width)
      OWN(read_run)(input, at, x, offset, length, stage, row_size, page_size, unit);
  }
}
