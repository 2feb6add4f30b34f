// Reads the lines of a row-major matrix, as if each 1024 elements of a row were a tile. A row's
// last is filled up with `pad`.
#include "lines.h"
#include "padding.h"
#include "read_run.h"

void kernel(global<IN> x, pipe<IN> input, LINES, local<IN> padding, VALUE pad, uint32 width,
            PAGING(IN, x)) {
  uint32 across = (width - 1) / TILE + 1;
  make_padding(padding, pad);
  for (uint32 line = first; line < first + count; line++) {
    uint32 start = line_start(line, length, step), end = line_length(line, length, total);
    for (uint32 done = 0; done < end; done += chunk) {
      input.reserve_back();
      for (uint32 i = 0; i < least(chunk, end - done); i++) {
        uint32 tile = start + (done + i) * step, before = tile % across * TILE;
        uint32 size = least(TILE, width - before);
        read_run(input, i * TILE, x, tile / across * width + before, size, PAGES(x));
        pad_run(input, i * TILE + size, (i + 1) * TILE, padding);
      }
      read_barrier();
      input.push_back();
    }
  }
}
