// Softmax in three passes over each line, so that no line is too long for L1: its maximum, the
// sum of exp(x - maximum), and their quotients. Padding arrives as -inf, and so adds nothing.
#include "fold.h"

#if AXIS == ROWS
#define SPREAD(method) method##_bcast_cols
#elif AXIS == COLUMNS
#define SPREAD(method) method##_bcast_rows
#else
#define SPREAD(method) method
#endif

void find_peak(pipe<IN> input, pipe<DST> one, pipe<DST> peak, uint32 length, uint32 chunk) {
  math<DST> m;
  for (uint32 done = 0; done < length; done += chunk) {
    input.wait_front();
    for (uint32 i = 0; i < least(chunk, length - done); i++) {
      FOLD(max, max_dst, input, i, done + i == 0);
    }
    input.pop_front();
  }
  keep(m, peak, true);
}

void add_tiles(pipe<IN> input, pipe<DST> peak, pipe<DST> sum, uint32 length, uint32 chunk) {
  math<DST> m;
  for (uint32 done = 0; done < length; done += chunk) {
    input.wait_front();
    for (uint32 i = 0; i < least(chunk, length - done); i++) {
      uint32 slot = done + i == 0 ? 0 : SPARE_SLOT;
      NEXT_TERM(done + i);
      m.SPREAD(sub)(input, peak, i, 0, slot);
      m.exp(slot);
      if (slot > 0) m.add_dst(0, slot);
    }
    input.pop_front();
  }
  END_SUM(length);
  keep(m, sum, false);
}

void fold_sum(pipe<DST> one, pipe<DST> sum) {
  math<DST> m;
  sum.wait_front();
  FOLD(sum, add_dst, sum, 0, true);
  sum.pop_front();
  keep(m, sum, true);
}

// A chunk leaves the last slot for the sum.
void divide(pipe<IN> input, pipe<DST> one, pipe<DST> peak, pipe<DST> sum, pipe<OUT> output,
            uint32 tiles) {
  math<DST> m;
  input.wait_front();
  m.SPREAD(mul)(one, sum, 0, 0, tiles);
  for (uint32 i = 0; i < tiles; i++) {
    m.SPREAD(sub)(input, peak, i, 0, i);
    m.exp(i);
    m.div_dst(i, tiles);
  }
  input.pop_front();
  output.reserve_back();
  for (uint32 i = 0; i < tiles; i++) m.pack(i, output);
  output.push_back();
}

void kernel(pipe<IN> input, pipe<DST> one, pipe<DST> peak, pipe<DST> sum, pipe<OUT> output, LINES) {
  make_one(one);
  for (uint32 line = 0; line < count; line++) {
    find_peak(input, one, peak, length, chunk);
    peak.wait_front();
    add_tiles(input, peak, sum, length, chunk);
    fold_sum(one, sum);
    sum.wait_front();
    for (uint32 done = 0; done < length; done += chunk)
      divide(input, one, peak, sum, output, least(chunk, length - done));
    sum.pop_front();
    peak.pop_front();
  }
  one.pop_front();
}
