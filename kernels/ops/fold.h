// The steps that the reductions, softmax, the norms and attention share.
#pragma once
#include "lines.h"

// A row's result goes to the slot's first column, and a column's to its first row. OP is sum or
// max.
#if AXIS == ROWS
#define REDUCE(OP) m.reduce_##OP##_rows
#elif AXIS == COLUMNS
#define REDUCE(OP) m.reduce_##OP##_cols
#elif AXIS == EVERYTHING
#define REDUCE(OP) m.reduce_##OP##_scalar
#endif

// Sums of floats go in blocks of SPAN tiles, with LEVELS slots after the first: see blocks.h.
constexpr uint32 SPARE_SLOT = 1 + LEVELS;

// Folds tile `i` of a frame into slot 0. COMBINE is the SFPU's method for OP.
#define FOLD_TILES(COMBINE, from, i, is_first)  \
  m.copy(from, i, (is_first) ? 0 : SPARE_SLOT); \
  if (!(is_first)) m.COMBINE(0, SPARE_SLOT)
#if AXIS == BATCHES
#define FOLD(OP, COMBINE, from, i, is_first) FOLD_TILES(COMBINE, from, i, is_first)
#else
#define FOLD(OP, COMBINE, from, i, is_first) REDUCE(OP)(from, one, i, 0, 0)
#endif

// Before a line's tile number `done`, and after its last.
#if LEVELS > 0
#include "blocks.h"
#define NEXT_TERM(done) \
  if ((done) % SPAN == 0 && (done) > 0) carry(m, 0, (done) / SPAN, LEVELS)
#define END_SUM(length) \
  if ((length) > 0) add_levels(m, 0, ((length)-1) / SPAN, LEVELS)
#else
#define NEXT_TERM(done)
#define END_SUM(length)
#endif

// Packs slot 0, for this same kernel to unpack. After FOLD, only the results in it are defined.
void keep(math<DST> m, pipe<DST> kept, bool is_folded) {
  kept.reserve_back();
  if (is_folded && AXIS == ROWS) m.pack_row(0, kept);
  else if (is_folded && AXIS == COLUMNS) m.pack_col(0, kept);
  else if (is_folded && AXIS == EVERYTHING) m.pack_scalar(0, kept);
  else m.pack(0, kept);
  kept.push_back();
}

void fill(math<DST> m, bool with_one) {
#if IS_FLOAT
  m.fill(0, with_one ? 0x3F800000 : 0);
#else
  m.fill_int(0, with_one ? 1 : 0);
#endif
}

// The FPU scales what it reduces by the first element of a second tile.
void make_one(pipe<DST> one) {
  {
    math<DST> m;
    fill(m, true);
    keep(m, one, false);
  }
  one.wait_front();
}

// Takes a folded tile into slot 0. Unless it ran along batches, the result is then the first row.
void unfold(math<DST> m, pipe<DST> folded) {
  folded.wait_front();
  if (AXIS == ROWS) m.transpose(folded, 0, 0);
  else m.copy(folded, 0, 0);
  folded.pop_front();
}

// With IN_RUNS, each tile is really 1024 consecutive elements, and needs no untilizing.
void give_rows(math<DST> m, pipe<OUT> output) {
  output.reserve_back();
  if (IN_RUNS) m.pack(0, output);
  else m.pack_untilize(1, output);
  output.push_back();
}
