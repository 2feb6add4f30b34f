// As read_part.h, from a row-major tensor. Each 32 rows are put beside the last, so that one call
// can tilize them all. Only the padding of K becomes zeros: the columns if K_ACROSS, and else the
// rows.
#include "padding.h"
#include "read_strided.h"

#define SOURCE uint32 height, uint32 width, local<IN> padding, PAGING(IN, x)
#define PASS_SOURCE height, width, padding, PAGES(x)

void read_part(PART, SOURCE) {
  uint32 wide = length * 32, pitch = lines * wide, size = clipped(column * 32, wide, width);
  for (uint32 i = 0; size > 0 && i < lines; i++) {
    uint32 above = (line + i) * 32, rows = least(32, height - above), at = i * wide;
    read_strided(to, at, pitch, from, (own * height + above) * width + column * 32, width, rows,
                 size, PAGES(x));
    if (K_ACROSS) pad_rows(to, at + size, at + wide, rows, pitch, padding);
    else pad_rows(to, at + rows * pitch, at + rows * pitch + wide, 32 - rows, pitch, padding);
  }
  read_barrier();
}
