// The mirror of read_block.h. What lies beyond a matrix's edges is not written.
#include "write_run.h"

void OWN(write_block)(pipe<OUT> output, global<OUT> y, uint32 row, uint32 column, uint32 tiles,
                      uint32 height, uint32 width, local<OUT> stage, uint32 row_size,
                      uint32 page_size, uint32 unit, bool is_aligned) {
  PLACE_BLOCK;
  if (is_aligned) {
    for (uint32 at = 0; at < end; at += pitch, offset += width) output.write(at, y, offset, length);
  } else {
    for (uint32 at = 0; at < end; at += pitch, offset += width)
      OWN(write_run)(output, at, y, offset, length, stage, row_size, page_size, unit);
  }
}
