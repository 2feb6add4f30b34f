// As write_edge.h, for tiles of `high` x `wide` elements.
#include "walk.h"

void OWN(write_small_tile)(pipe<OUT> output, uint32 slot, global<OUT> y, uint32 tile,
                           local<OUT> edge, uint32 height, uint32 width, uint32 high, uint32 wide) {
  uint32 size = high * wide, across = (width + wide - 1) / wide, down = (height + high - 1) / high;
  uint32 rows = least(high, height - tile / across % down * high);
  uint32 columns = least(wide, width - tile % across * wide), face_height = least(high, 16);
  if (rows == high && columns == wide) {
    output.write(slot * size, y, tile * size, size);
    return;
  }
  edge.set(0, 0);
  for (uint32 made = 1; made < size; made *= 2) edge.copy(made, edge, 0, made);
  for (uint32 row = 0; row < rows; row++) {
    for (uint32 column = 0; column < columns; column += 16) {
      uint32 at = row / 16 * 16 * wide + column * face_height + row % 16 * 16;
      edge.copy(at, output, slot * size + at, least(16, columns - column));
    }
  }
  edge.write(0, y, tile * size, size);
  write_barrier();
}
