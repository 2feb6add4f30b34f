// Spreads a row or a column over a tile by adding it to -0, which changes no value, not even -0.
#pragma once

// SPREAD is 1 if the operand has one row, 2 if it has one column, and 3 if both. It is 7 for a
// number, which comes as a tile that is full of it.
#define LOAD(from, SPREAD, i, slot)                               \
  if (SPREAD == 0) m.copy(from, i, slot);                         \
  else if (SPREAD == 1) m.add_bcast_rows(zero, from, 0, i, slot); \
  else if (SPREAD == 2) m.add_bcast_cols(zero, from, 0, 0, slot); \
  else if (SPREAD == 7) m.copy(from, 0, slot);                    \
  else m.add_bcast_scalar(zero, from, 0, 0, slot)

void make_zero(pipe<DST> zero) {
  math<DST> m;
#if IS_FLOAT
  m.fill(0, 0x80000000);
#else
  m.fill_int(0, 0);
#endif
  zero.reserve_back();
  m.pack(0, zero);
  zero.push_back();
  zero.wait_front();
}
