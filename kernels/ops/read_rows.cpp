// Reads a row-major tensor, 32 rows to a frame. With PADDED, what lies beyond a matrix's edges
// becomes `pad`. Without, it keeps what the frame had, and no writer must copy it.
#include "read_run.h"
#if PADDED
#include "padding.h"
#endif

void kernel(global<IN> x, pipe<IN> input,
#if PADDED
            local<IN> padding, VALUE pad,
#endif
            WALK, uint32 height, uint32 width, uint32 down, local<IN> read_stage, uint32 x_row_size,
            uint32 x_page_size, uint32 x_unit, bool x_is_aligned) {
#if PADDED
  make_padding(padding, pad);
#endif
  for (uint32 row = top; row < bottom; row++) {
    uint32 above = row % down * 32, lines = least(32, height - above);
    for (uint32 column = left; column < right; column += chunk) {
      uint32 pitch = least(chunk, right - column) * 32, length = least(pitch, width - column * 32);
      uint32 offset = (row / down * height + above) * width + column * 32;
      input.reserve_back();
      if (x_is_aligned) {
        for (uint32 at = 0, end = lines * pitch; at < end; at += pitch, offset += width)
          input.read(at, x, offset, length);
      } else {
        for (uint32 at = 0; at < lines * pitch; at += pitch, offset += width)
          read_run(input, at, x, offset, length, read_stage, x_row_size, x_page_size, x_unit);
      }
      read_barrier();
#if PADDED
      for (uint32 at = 0; length < pitch && at < lines * pitch; at += pitch)
        pad_run(input, at + length, at + pitch, padding);
      pad_run(input, lines * pitch, 32 * pitch, padding);
#endif
      input.push_back();
    }
  }
}
