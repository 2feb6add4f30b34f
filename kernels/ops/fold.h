// The steps that reductions and softmax share.
#pragma once
#include "lines.h"

// Folds tile `i` of a frame into slot 0, where a row's result is in the first column, and a
// column's in the first row. OP is sum or max, and COMBINE its SFPU method.
#if AXIS == ROWS
#define FOLD(OP, COMBINE, from, i, is_first) m.reduce_##OP##_rows(from, one, i, 0, 0)
#elif AXIS == COLUMNS
#define FOLD(OP, COMBINE, from, i, is_first) m.reduce_##OP##_cols(from, one, i, 0, 0)
#elif AXIS == EVERYTHING
#define FOLD(OP, COMBINE, from, i, is_first) m.reduce_##OP##_scalar(from, one, i, 0, 0)
#else
#define FOLD(OP, COMBINE, from, i, is_first) \
  m.copy(from, i, (is_first) ? 0 : 1);       \
  if (!(is_first)) m.COMBINE(0, 1)
#endif

// Packs slot 0, for this same kernel to unpack. FOLD defines only a part of it.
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
