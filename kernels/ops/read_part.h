// Reads a part of a stack of `height` x `width` matrices to a write frame: `lines` x `length` tiles
// of the matrix `own`, from tile `line` down and `column` across. With PADDED, its padding becomes
// zeros. read_row_part.h and read_window_part.h do the same for other sources, and SOURCE is what
// each needs.
#include "walk.h"

#if PADDED
#include "padding.h"
#define SOURCE uint32 height, uint32 width, local<IN> padding
#define PASS_SOURCE height, width, padding
#else
#define SOURCE uint32 height, uint32 width
#define PASS_SOURCE height, width
#endif

void read_part(PART, SOURCE) {
  uint32 pitch = (width + 31) / 32, corner = (own * ((height + 31) / 32) + line) * pitch + column;
  for (uint32 i = 0; length > 0 && i < lines; i++)
    to.read(i * length * TILE, from, (corner + i * pitch) * TILE, length * TILE);
  read_barrier();
#if PADDED
  for (uint32 i = 0; (height | width) % 32 != 0 && i < lines * length; i++)
    pad_tile(to, i, corner + i / length * pitch + i % length, height, width, padding);
#endif
}
