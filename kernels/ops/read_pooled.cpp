// Reads a line for each 1024 elements of a pool's result. Its tiles have what those elements see at
// each place in their windows, which is `pad` beyond the image.
#include "lines.h"
#include "padding.h"
#include "read_run.h"
#include "windows.h"

void kernel(global<IN> x, pipe<IN> input, LINES, local<IN> padding, VALUE pad, uint32 y_width,
            PAGING(IN, x), WINDOWS) {
  make_padding(padding, pad);
  for (uint32 line = first; line < first + count; line++) {
    for (uint32 done = 0; done < length; done += chunk) {
      input.reserve_back();
      for (uint32 at = 0, end = least(TILE, y_width - line * TILE), size = 0; at < end;
           at += size) {
        uint32 channel = (line * TILE + at) % channels;
        FIND_WINDOW((line * TILE + at) / channels);
        size = least(channels - channel, end - at);
        for (uint32 i = 0, to = at; i < least(chunk, length - done); i++, to += TILE) {
          uint32 row = (done + i) / window_width, column = (done + i) % window_width;
          if (window_y + row < image_height && window_x + column < image_width)
            read_run(input, to, x, PIXEL(row, column) + channel, size, PAGES(x));
          else pad_run(input, to, to + size, padding);
        }
      }
      read_barrier();
      input.push_back();
    }
  }
}
