// Reads the `size` elements of a row-major tensor as if each 1024 of them were a tile, and fills
// the last tile up with `pad`. That suits a reduction of them all, to which their order is nothing.
#include "padding.h"
#include "read_run.h"

void kernel(global<IN> x, pipe<IN> output, uint32 left, uint32 right, uint32 chunk, uint32 size,
            local<IN> padding, VALUE pad, local<IN> read_stage, uint32 x_row_size,
            uint32 x_page_size, uint32 x_unit) {
  make_padding(padding, pad);
  for (uint32 tile = left; tile < right; tile += chunk) {
    uint32 room = least(chunk, right - tile) * TILE, length = least(room, size - tile * TILE);
    output.reserve_back();
    read_run(output, 0, x, tile * TILE, length, read_stage, x_row_size, x_page_size, x_unit);
    read_barrier();
    pad_run(output, length, room, padding);
    output.push_back();
  }
}
