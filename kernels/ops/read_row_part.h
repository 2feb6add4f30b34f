// As read_part.h, from a row-major tensor. Each 32 rows are put beside the last, so that one call
// can tilize them all. Only the padding of K becomes zeros: the columns if K_ACROSS, and else the
// rows.
#include "padding.h"
#include "read_run.h"

#define SOURCE uint32 height, uint32 width, local<IN> padding, PAGING(IN, x)
#define PASS_SOURCE height, width, padding, PAGES(x)

void read_part(PART, SOURCE) {
  uint32 rows = clipped(line * 32, lines * 32, height),
         size = clipped(column * 32, length * 32, width);
  uint32 offset = (own * height + line * 32) * width + column * 32;
  for (uint32 i = 0; i < (K_ACROSS ? rows : lines * 32); i++, offset += width) {
    uint32 at = (i % 32 * lines + i / 32) * length * 32, end = at + length * 32;
    if (i < rows) read_run(to, at, from, offset, size, PAGES(x));
    if (K_ACROSS || i >= rows) pad_run(to, i < rows ? at + size : at, end, padding);
  }
  read_barrier();
}
