// Reads a line for each 1024 elements of a pool's result. Its tiles have what those elements see at
// each place in their windows, which is `pad` beyond the image.
#include "lines.h"
#include "padding.h"
#include "read_strided.h"
#include "windows.h"

void kernel(global<IN> x, pipe<IN> input, LINES, local<IN> padding, VALUE pad, uint32 y_width,
            PAGING(IN, x), WINDOWS) {
  make_padding(padding, pad);
  for (uint32 line = first; line < first + count; line++) {
    for (uint32 done = 0; done < length; done += chunk) {
      input.reserve_back();
      for (uint32 at = 0, end = least(TILE, y_width - line * TILE), size = 0, some = 0; at < end;
           at += some * size) {
        uint32 channel = (line * TILE + at) % channels;
        FIND_WINDOW((line * TILE + at) / channels);
        size = least(channels - channel, end - at);
        // Whole pixels whose windows lie between the image's sides are alike, if each starts a
        // unit.
        int32 room = image_width - window_width - window_x;
        bool is_alone = size < channels || channels % x_unit != 0 || window_x < 0 || room < 0;
        some = is_alone ? 1 : least(room / stride_across + 1, (end - at) / size);
        for (uint32 i = 0, to = at; i < least(chunk, length - done); i++, to += TILE) {
          uint32 row = (done + i) / window_width, column = (done + i) % window_width;
          if (window_y + row < image_height && window_x + column < image_width)
            read_strided(input, to, size, x, PIXEL(row, column) + channel, stride_across * channels,
                         some, size, PAGES(x));
          else pad_run(input, to, to + some * size, padding);
        }
      }
      read_barrier();
      input.push_back();
    }
  }
}
