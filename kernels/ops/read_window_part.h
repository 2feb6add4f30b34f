// As read_row_part.h, of a matrix that is nowhere stored: each of its `height` rows is the window
// that one pixel of a convolution sees, with zeros where that reaches beyond the image.
#include "padding.h"
#include "read_strided.h"
#include "windows.h"

#define SOURCE uint32 height, local<IN> padding, PAGING(IN, x), WINDOWS
#define PASS_SOURCE height, padding, PAGES(x), PASS_WINDOWS

void read_part(PART, SOURCE) {
  uint32 wide = window_width * channels, start = column * 32, stop = start + length * 32;
  uint32 first_row = start / wide, last_row = least((stop - 1) / wide, window_height - 1);
  uint32 pitch = lines * length * 32, pixels = clipped(line * 32, lines * 32, height);
  for (uint32 i = 0, some = 0; i < pixels; i += some) {
    FIND_WINDOW(line * 32 + i);
    // Of each of the window's rows, `near` to `far` lies within the image. Where all of it does,
    // the next windows along are alike.
    int32 room = image_width - window_width - window_x;
    uint32 near = std::max(-window_x, 0) * channels,
           far = std::max(int32(window_width) + std::min(room, 0), 0) * channels;
    some = window_x < 0 || room < 0
               ? 1
               : least(room / stride_across + 1, least(pixels - i, 32 - i % 32));
    uint32 at = i % 32 * pitch + i / 32 * length * 32, filled = 0;
    for (uint32 row = first_row, before = row * wide; row <= last_row; row++, before += wide) {
      uint32 low = std::max(start, before + near), high = least(stop, before + far);
      if (window_y + row >= image_height || low >= high) continue;
      if (filled < low - start) pad_rows(to, at + filled, at + low - start, some, pitch, padding);
      read_strided(to, at + low - start, pitch, from, PIXEL(row, 0) + low - before,
                   stride_across * channels, some, high - low, PAGES(x));
      filled = high - start;
    }
    pad_rows(to, at + filled, at + length * 32, some, pitch, padding);
  }
  read_barrier();
}
