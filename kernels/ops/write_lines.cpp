// Writes whole lines of tiles, to where read_lines.cpp took them from.
#include "lines.h"
#include "write_tiles.h"

void kernel(global<OUT> y, pipe<OUT> output, LINES EDGES) {
  for (uint32 line = first; line < first + count; line++) {
    for (uint32 done = 0; done < length; done += chunk) {
      uint32 tile = line_start(line, length, step) + done * step;
      output.wait_front();
      for (uint32 i = 0; i < least(chunk, length - done); i++) WRITE_TILES(i, tile + i * step, 1);
      write_barrier();
      output.pop_front();
    }
  }
}
