// Reduces each line to a tile of rows.
#include "fold.h"

// The FPU has no minimum, so it finds the maximum of what this makes of slot 0, which reverses the
// order of all values, and is its own inverse.
void reverse(math<DST> m) {
  m.negative(0);
#if !IS_FLOAT
  m.fill_int(SPARE_SLOT, 1);
  m.sub_dst(0, SPARE_SLOT);
#endif
}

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
#if IS_MIN
          FOLD_TILES(min_dst, input, i, done + i == 0);
#elif IS_MAX
          FOLD(max, max_dst, input, i, done + i == 0);
#else
          NEXT_TERM(done + i);
          FOLD(sum, add_dst, input, i, done + i == 0);
#endif
        }
        input.pop_front();
      }
      END_SUM(end);
#if IS_MIN && AXIS != BATCHES
      reverse(m);
      keep(m, folded, false);
    }
    {
      math<DST> m;
      folded.wait_front();
      REDUCE(max)(folded, one, 0, 0, 0);
      folded.pop_front();
#endif
      keep(m, folded, true);
    }
    math<DST> m;
    unfold(m, folded);
    if (IS_MIN && AXIS != BATCHES) reverse(m);
    if (IS_MEAN) m.div_scalar(0, divisor);
    give_rows(m, output);
  }
  one.pop_front();
}
