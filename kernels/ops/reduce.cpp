// Reduces each line to a tile of rows. Unless it runs along batches, the result is the first row.
#include "fold.h"

void kernel(pipe<IN> input, pipe<DST> one, pipe<DST> folded, pipe<OUT> output, LINES,
            uint32 divisor) {
  make_one(one);
  for (uint32 line = first; line < first + count; line++) {
    uint32 end = line_length(line, length, total);
    {
      math<DST> m;
      if (end == 0) fill(m, false);
      for (uint32 done = 0; done < end; done += chunk) {
        input.wait_front();
        for (uint32 i = 0; i < least(chunk, end - done); i++) {
#if IS_MAX
          FOLD(max, max_dst, input, i, done + i == 0);
#else
          FOLD(sum, add_dst, input, i, done + i == 0);
#endif
        }
        input.pop_front();
      }
      keep(m, folded, true);
    }
    math<DST> m;
    folded.wait_front();
    if (AXIS == ROWS) m.transpose(folded, 0, 0);
    else m.copy(folded, 0, 0);
    folded.pop_front();
    if (IS_MEAN) m.div_scalar(0, divisor);
    output.reserve_back();
    m.pack_untilize(1, output);
    output.push_back();
  }
  one.pop_front();
}
