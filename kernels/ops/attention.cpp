// Attention that holds the scores of only one block of keys at a time. For each query it keeps the
// greatest score so far in `peak`. The sum of exp(score - peak) is in `total`, and that of the
// values so weighted in `mixed`. When the peak rises, both shrink by `decay`.
#define AXIS ROWS
#define LEVELS 0
#define IN_RUNS 0
#include "attention.h"
#include "fold.h"
#include "spread.h"

constexpr uint32 ONE = 0x3F800000, LOWEST = 0xFF7FFFFF, MINUS_INFINITY = 0xFF800000;

void keep_slots(math<DST> m, uint32 tiles, pipe<DST> to) {
  to.reserve_back();
  for (uint32 slot = 0; slot < tiles; slot++) m.pack(slot, to);
  to.push_back();
}

void keep_constant(uint32 bits, pipe<DST> to) {
  math<DST> m;
  m.fill(0, bits);
  keep(m, to, false);
}

void take(math<DST> m, pipe<DST> from, uint32 slot) {
  from.wait_front();
  m.copy(from, 0, slot);
  from.pop_front();
}

void take_column(math<DST> m, pipe<DST> zero, pipe<DST> from) {
  from.wait_front();
  m.add_bcast_cols(zero, from, 0, 0, 0);
  from.pop_front();
}

void find_scores(pipe<IN> q_tiles, pipe<IN> k_tiles, pipe<DST> scores, uint32 tiles, uint32 inner,
                 uint32 depth, uint32 scale) {
  math<DST> m;
  for (uint32 done = 0; done < inner; done += depth) {
    uint32 slice = least(depth, inner - done);
    q_tiles.wait_front();
    k_tiles.wait_front();
    for (uint32 i = 0; i < tiles; i++)
      for (uint32 j = 0; j < slice; j++) m.matmul(q_tiles, k_tiles, j, i * slice + j, i, true);
    q_tiles.pop_front();
    k_tiles.pop_front();
  }
  for (uint32 i = 0; i < tiles; i++) m.mul_scalar(i, scale);
  keep_slots(m, tiles, scores);
}

void raise_peak(pipe<DST> scores, pipe<DST> one, pipe<DST> zero, pipe<DST> folded, pipe<DST> peak,
                pipe<DST> decay, uint32 tiles) {
  peak.wait_front();
  {
    math<DST> m;
    m.reduce_max_rows(peak, one, 0, 0, 0);
    for (uint32 i = 0; i < tiles; i++) m.reduce_max_rows(scores, one, i, 0, 0);
    keep(m, folded, true);
  }
  math<DST> m;
  take_column(m, zero, folded);
  take(m, peak, 1);
  m.sub_dst(1, 0);
  m.exp(1);
  keep(m, peak, false);
  decay.reserve_back();
  m.pack(1, decay);
  decay.push_back();
}

// Puts the next tile of `sums` in slot 0, decayed, and added to what slot 1 holds.
void carry_on(math<DST> m, pipe<DST> sums, pipe<DST> decay) {
  take(m, sums, 0);
  m.copy(decay, 0, 2);
  m.mul_dst(0, 2);
  m.add_dst(0, 1);
  keep(m, sums, false);
}

void weigh(pipe<DST> scores, pipe<DST> peak, pipe<DST> weights, uint32 tiles) {
  math<DST> m;
  peak.wait_front();
  for (uint32 i = 0; i < tiles; i++) {
    m.sub(scores, peak, i, 0, i);
    m.exp(i);
  }
  keep_slots(m, tiles, weights);
}

void mix(pipe<DST> weights, pipe<IN> v_tiles, pipe<DST> decay, pipe<DST> total, pipe<DST> mixed,
         uint32 tiles, uint32 columns) {
  weights.wait_front();
  v_tiles.wait_front();
  decay.wait_front();
  {
    math<DST> m;
    m.copy(weights, 0, 1);
    for (uint32 i = 1; i < tiles; i++) {
      m.copy(weights, i, 2);
      m.add_dst(1, 2);
    }
    carry_on(m, total, decay);
  }
  for (uint32 column = 0; column < columns; column++) {
    math<DST> m;
    for (uint32 i = 0; i < tiles; i++)
      m.matmul(weights, v_tiles, i, i * columns + column, 1, false);
    carry_on(m, mixed, decay);
  }
  weights.pop_front();
  v_tiles.pop_front();
  decay.pop_front();
}

void divide(pipe<DST> one, pipe<DST> zero, pipe<DST> folded, pipe<DST> total, pipe<DST> mixed,
            pipe<OUT> output, uint32 columns) {
  {
    math<DST> m;
    total.wait_front();
    m.reduce_sum_rows(total, one, 0, 0, 0);
    total.pop_front();
    keep(m, folded, true);
  }
  folded.wait_front();
  for (uint32 column = 0; column < columns; column++) {
    math<DST> m;
    take(m, mixed, 0);
    m.add_bcast_cols(zero, folded, 0, 0, 1);
    m.div_dst(0, 1);
    output.reserve_back();
    m.pack(0, output);
    output.push_back();
  }
  folded.pop_front();
}

void kernel(pipe<IN> q_tiles, pipe<IN> k_tiles, pipe<IN> v_tiles, pipe<DST> edge_tiles,
#ifdef MASK
            pipe<MASK> mask_tiles,
#endif
            pipe<DST> one, pipe<DST> zero, pipe<DST> scores, pipe<DST> weights, pipe<DST> folded,
            pipe<DST> peak, pipe<DST> decay, pipe<DST> total, pipe<DST> mixed, pipe<OUT> output,
            TASKS, uint32 scale) {
  make_one(one);
  make_zero(zero);
  edge_tiles.wait_front();
  for (uint32 task = first; task < first + count; task++) {
    FIND_TASK(task);
    // A finite peak keeps a block that is all masked from giving exp(-inf + inf).
    keep_constant(LOWEST, peak);
    keep_constant(keys > 0 ? 0 : ONE, total);
    for (uint32 column = 0; column < columns; column++) keep_constant(0, mixed);
    for (uint32 start = 0; start < seen; start += block) {
      uint32 tiles = least(block, seen - start);
      find_scores(q_tiles, k_tiles, scores, tiles, inner, depth, scale);
      scores.wait_front();
      if (HAS_MASK || start + tiles > clear) {
        scores.reserve_back();
#ifdef MASK
        mask_tiles.wait_front();
#endif
        for (uint32 i = 0; i < tiles; i++) {
          math<DST> m;
          m.copy(scores, i, 1);
#ifdef MASK
          LOAD(mask_tiles, MASK_SPREAD, i, 2);
          m.add_dst(1, 2);
#endif
          if (start + i < clear) {
            m.pack(1, scores);
          } else {
            m.copy(edge_tiles, start + i - clear, 0);
            m.fill(2, MINUS_INFINITY);
            m.where(0, 1, 2);
            m.pack(0, scores);
          }
        }
#ifdef MASK
        mask_tiles.pop_front();
#endif
        scores.push_back();
        scores.pop_front();
        scores.wait_front();
      }
      raise_peak(scores, one, zero, folded, peak, decay, tiles);
      weigh(scores, peak, weights, tiles);
      scores.pop_front();
      mix(weights, v_tiles, decay, total, mixed, tiles, columns);
    }
    peak.wait_front();
    peak.pop_front();
    divide(one, zero, folded, total, mixed, output, columns);
  }
  edge_tiles.pop_front();
  zero.pop_front();
  one.pop_front();
}
