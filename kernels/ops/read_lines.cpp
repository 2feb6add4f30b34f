// Reads each line `passes` times, with its padding made `pad`.
#include "lines.h"
#include "padding.h"

void kernel(global<IN> x, pipe<IN> input, LINES, uint32 passes, local<IN> padding, VALUE pad,
            uint32 height, uint32 width) {
  bool is_ragged = (height | width) % 32 != 0;
  make_padding(padding, pad);
  for (uint32 line = first; length > 0 && line < first + count; line++) {
    uint32 start = line_start(line, length, step), end = line_length(line, length, total);
    for (uint32 pass = 0; pass < passes; pass++) {
      for (uint32 done = 0; done < end; done += chunk) {
        uint32 tiles = least(chunk, end - done), tile = start + done * step;
        input.reserve_back();
        for (uint32 i = 0; i < tiles; i++) input.read(i * TILE, x, (tile + i * step) * TILE, TILE);
        read_barrier();
        for (uint32 i = 0; is_ragged && i < tiles; i++)
          pad_tile(input, i, tile + i * step, height, width, padding);
        input.push_back();
      }
    }
  }
}
