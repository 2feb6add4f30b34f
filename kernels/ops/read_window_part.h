// As read_row_part.h, of a matrix that is nowhere stored: each of its `height` rows is the window
// that one pixel of a convolution sees, with zeros where that reaches beyond the image.
#include "padding.h"
#include "read_run.h"
#include "windows.h"

#define SOURCE uint32 height, local<IN> padding, PAGING(IN, x), WINDOWS
#define PASS_SOURCE height, padding, PAGES(x), PASS_WINDOWS

void read_part(PART, SOURCE) {
  uint32 wide = window_width * channels, start = column * 32, stop = start + length * 32;
  uint32 first_row = start / wide, last_row = least((stop - 1) / wide, window_height - 1);
  for (uint32 i = 0, pixels = clipped(line * 32, lines * 32, height); i < pixels; i++) {
    FIND_WINDOW(line * 32 + i);
    // The stretch of each of the window's rows that lies within the image.
    uint32 near = std::max(-window_x, 0) * channels;
    uint32 far =
        std::max(std::min(int32(image_width) - window_x, int32(window_width)), 0) * channels;
    uint32 at = (i % 32 * lines + i / 32) * length * 32 - start, filled = start;
    for (uint32 row = first_row, before = row * wide; row <= last_row; row++, before += wide) {
      uint32 low = std::max(start, before + near), high = least(stop, before + far);
      if (window_y + row >= image_height || low >= high) continue;
      if (filled < low) pad_run(to, at + filled, at + low, padding);
      read_run(to, at + low, from, PIXEL(row, 0) + low - before, high - low, PAGES(x));
      filled = high;
    }
    if (filled < stop) pad_run(to, at + filled, at + stop, padding);
  }
  read_barrier();
}
