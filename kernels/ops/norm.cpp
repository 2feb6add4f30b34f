// A layer norm if it CENTRES, and otherwise an RMS norm, in passes over each line so that none is
// too long for L1: its mean, the `rest` of the mean that rounding has left, its mean square, and
// the result. With the rest taken away too, a mean far from 0 costs the deviations no accuracy.
#include "fold.h"
#include "spread.h"

// Puts tile `i` of a frame in a slot, less the `known` parts of its mean. It also takes the next
// slot.
void load(math<DST> m, pipe<IN> input, pipe<DST> mean, pipe<DST> rest, uint32 known, uint32 i,
          uint32 slot) {
  m.copy(input, i, slot);
  if (known > 0) {
    m.copy(mean, 0, slot + 1);
    m.sub_dst(slot, slot + 1);
  }
  if (known > 1) {
    m.copy(rest, 0, slot + 1);
    m.sub_dst(slot, slot + 1);
  }
}

// Adds up a line's tiles or their squares, without the padding of the last.
void add_tiles(pipe<IN> input, pipe<DST> last_columns, pipe<DST> mean, pipe<DST> rest, uint32 known,
               pipe<DST> sum, uint32 length, uint32 chunk, bool squares) {
  math<DST> m;
  m.fill(0, 0);
  for (uint32 done = 0; done < length; done += chunk) {
    input.wait_front();
    for (uint32 i = 0; i < least(chunk, length - done); i++) {
      NEXT_TERM(done + i);
      load(m, input, mean, rest, known, i, SPARE_SLOT);
      if (squares) m.square(SPARE_SLOT);
      if (done + i + 1 < length) {
        m.add_dst(0, SPARE_SLOT);
      } else {
        m.copy(last_columns, 0, SPARE_SLOT + 1);
        m.where(SPARE_SLOT + 1, SPARE_SLOT, SPARE_SLOT + 1);
        m.add_dst(0, SPARE_SLOT + 1);
      }
    }
    input.pop_front();
  }
  END_SUM(length);
  keep(m, sum, false);
}

// Turns that into each row's mean in all its columns, or for squares 1 / sqrt(mean + eps).
void average(pipe<DST> one, pipe<DST> zero, pipe<DST> sum, uint32 divisor, uint32 eps,
             bool squares) {
  {
    math<DST> m;
    sum.wait_front();
    m.reduce_sum_rows(sum, one, 0, 0, 0);
    sum.pop_front();
    keep(m, sum, true);
  }
  {
    math<DST> m;
    sum.wait_front();
    m.add_bcast_cols(zero, sum, 0, 0, 0);
    sum.pop_front();
    m.div_scalar(0, divisor);
    if (squares) {
      m.add_scalar(0, eps);
      m.rsqrt(0);
    }
    keep(m, sum, false);
  }
  sum.wait_front();
}

void kernel(pipe<IN> input, pipe<DST> last_columns, pipe<DST> one, pipe<DST> zero, pipe<DST> mean,
            pipe<DST> rest, pipe<DST> scale,
#ifdef WEIGHT
            pipe<WEIGHT> weight_tiles,
#endif
#ifdef BIAS
            pipe<BIAS> bias_tiles,
#endif
            pipe<OUT> output, LINES, uint32 divisor, uint32 eps) {
  make_one(one);
  make_zero(zero);
  last_columns.wait_front();
  for (uint32 line = 0; line < count; line++) {
    if (CENTRES) {
      add_tiles(input, last_columns, mean, rest, 0, mean, length, chunk, false);
      average(one, zero, mean, divisor, eps, false);
      add_tiles(input, last_columns, mean, rest, 1, rest, length, chunk, false);
      average(one, zero, rest, divisor, eps, false);
    }
    add_tiles(input, last_columns, mean, rest, 2 * CENTRES, scale, length, chunk, true);
    average(one, zero, scale, divisor, eps, true);
    for (uint32 done = 0; done < length; done += chunk) {
      uint32 tiles = least(chunk, length - done);
      math<DST> m;
      input.wait_front();
      for (uint32 i = 0; i < tiles; i++) load(m, input, mean, rest, 2 * CENTRES, i, i);
      input.pop_front();
      m.copy(scale, 0, tiles);
      for (uint32 i = 0; i < tiles; i++) m.mul_dst(i, tiles);
#ifdef WEIGHT
      weight_tiles.wait_front();
      for (uint32 i = 0; i < tiles; i++) {
        m.add_bcast_rows(zero, weight_tiles, 0, i, tiles);
        m.mul_dst(i, tiles);
      }
      weight_tiles.pop_front();
#endif
#ifdef BIAS
      bias_tiles.wait_front();
      for (uint32 i = 0; i < tiles; i++) {
        m.add_bcast_rows(zero, bias_tiles, 0, i, tiles);
        m.add_dst(i, tiles);
      }
      bias_tiles.pop_front();
#endif
      output.reserve_back();
      for (uint32 i = 0; i < tiles; i++) m.pack(i, output);
      output.push_back();
    }
    scale.pop_front();
    if (CENTRES) {
      mean.pop_front();
      rest.pop_front();
    }
  }
  last_columns.pop_front();
  zero.pop_front();
  one.pop_front();
}
