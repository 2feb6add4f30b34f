// Overwrites the padding in a write frame of IN. An input's own may hold anything.
#include "edges.h"

// `padding` is a face's worth of the value to write.
void OWN(make_padding)(local<IN> padding, VALUE value) {
  padding.set(0, value);
  for (uint32 made = 1; made < FACE; made *= 2) padding.copy(made, padding, 0, made);
}

void OWN(pad_run)(pipe<IN> frame, uint32 start, uint32 end, local<IN> padding) {
  for (; start < end; start += FACE) frame.copy(start, padding, 0, least(FACE, end - start));
}

// The same in so many rows, which lie `pitch` apart.
void OWN(pad_rows)(pipe<IN> frame, uint32 start, uint32 end, uint32 rows, uint32 pitch,
                   local<IN> padding) {
  for (; start < end; start += FACE) {
    uint32 size = least(FACE, end - start);
    for (uint32 at = start, stop = start + rows * pitch; at < stop; at += pitch)
      frame.copy(at, padding, 0, size);
  }
}

// The frame's tile `slot` is number `tile` of a stack of `height` x `width` matrices.
void OWN(pad_tile)(pipe<IN> frame, uint32 slot, uint32 tile, uint32 height, uint32 width,
                   local<IN> padding) {
  uint32 rows = rows_in_tile(tile, height, width), columns = columns_in_tile(tile, width);
  if (rows == 32 && columns == 32) return;
  for (uint32 face = 0; face < 4; face++) {
    uint32 start = slot * TILE + face * FACE, kept = clipped(face % 2 * 16, 16, columns);
    uint32 lines = kept > 0 ? clipped(face / 2 * 16, 16, rows) : 0;
    for (uint32 line = 0; kept < 16 && line < lines; line++)
      frame.copy(start + line * 16 + kept, padding, 0, 16 - kept);
    OWN(pad_run)(frame, start + lines * 16, start + FACE, padding);
  }
}
