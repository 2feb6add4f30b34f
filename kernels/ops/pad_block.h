// read_block.h, and the filling of what lies beyond a matrix's edges once its reads have landed.
#include "padding.h"
#include "read_block.h"

void OWN(pad_block)(pipe<IN> input, uint32 row, uint32 column, uint32 tiles, uint32 height,
                    uint32 width, local<IN> padding) {
  uint32 pitch = tiles * 32, length = least(pitch, width - column * 32);
  uint32 end = least(32, height - row % ((height + 31) / 32) * 32) * pitch;
  for (uint32 at = 0; length < pitch && at < end; at += pitch)
    OWN(pad_run)(input, at + length, at + pitch, padding);
  OWN(pad_run)(input, end, 32 * pitch, padding);
}
