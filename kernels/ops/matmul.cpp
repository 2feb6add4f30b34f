// Multiplies a block, a chunk of one of its rows at a time. Each tile's sum is made in runs of SPAN
// products, and takes 1 + LEVELS slots: see blocks.h. Between the slices of K, those wait in
// `partial`, in DST's own format, and go round it in the order that they are needed. A sum starts
// from the BIAS, if there is one. With A_ROWS, A arrives as rows, and likewise B.
#include "matmul.h"
#include "blocks.h"
#include "spread.h"

constexpr uint32 SLOTS = 1 + LEVELS;

// How many of a tile's slots hold something after `k` products.
uint32 slots_after(uint32 k) { return 1 + levels_in_use((k - 1) / SPAN, LEVELS); }

void resume(math<DST> m, pipe<DST> partial, uint32 tiles, uint32 used) {
  partial.wait_front();
  for (uint32 tile = 0; tile < tiles; tile++)
    for (uint32 i = 0; i < used; i++) m.copy(partial, tile * used + i, tile * SLOTS + i);
  partial.pop_front();
}

void set_aside(math<DST> m, pipe<DST> partial, uint32 tiles, uint32 used) {
  partial.reserve_back();
  for (uint32 tile = 0; tile < tiles; tile++)
    for (uint32 i = 0; i < used; i++) m.pack(tile * SLOTS + i, partial);
  partial.push_back();
}

void finish(math<DST> m, pipe<OUT> output, uint32 tiles, uint32 inner) {
  for (uint32 slot = 0; slot < tiles * SLOTS; slot += SLOTS) {
    if (inner > 0) add_levels(m, slot, (inner - 1) / SPAN, LEVELS);
    else if (!HAS_BIAS) m.fill(slot, 0);
  }
  output.reserve_back();
#if TO_ROWS
  for (uint32 tile = 1; LEVELS > 0 && tile < tiles; tile++) m.copy_dst(tile, tile * SLOTS);
  m.pack_untilize(tiles, output);
#else
  for (uint32 slot = 0; slot < tiles * SLOTS; slot += SLOTS) m.pack(slot, output);
#endif
  output.push_back();
}

#define TILIZE(rows, count, tiles)                 \
  rows.wait_front();                               \
  tiles.reserve_back();                            \
  if (count > 0) tilize_block(rows, count, tiles); \
  tiles.push_back();                               \
  rows.pop_front()

void kernel(pipe<A> a_tiles, pipe<B> b_tiles,
#if A_ROWS
            pipe<A> a_rows,
#endif
#if B_ROWS
            pipe<B> b_rows,
#endif
#if HAS_BIAS
            pipe<BIAS> bias_tiles, pipe<DST> zero,
#endif
            pipe<DST> partial, pipe<OUT> output, ROUNDS, uint32 chunk) {
#if HAS_BIAS
  make_zero(zero);
#endif
  for (uint32 round = first; round < first + count; round++) {
    FIND_BLOCK(round);
#if HAS_BIAS
    bias_tiles.wait_front();
#endif
    for (uint32 start = 0; start == 0 || start < inner; start += depth) {
      uint32 slice = least(depth, inner - start), stop = start + slice;
      // How far apart B's tiles are along K, and across the block.
      uint32 b_step = TRANSPOSED ? 1 : columns, b_pitch = TRANSPOSED ? slice : 1;
      if (slice > 0) {
#if A_ROWS
        TILIZE(a_rows, rows * slice, a_tiles);
#endif
#if B_ROWS
        TILIZE(b_rows, columns * slice, b_tiles);
#endif
        a_tiles.wait_front();
        b_tiles.wait_front();
      }
      for (uint32 row = 0; row < rows; row++) {
        for (uint32 column = 0; column < columns; column += chunk) {
          uint32 tiles = least(chunk, columns - column), end = tiles * SLOTS;
          math<DST> m;
          if (start > 0) resume(m, partial, tiles, slots_after(start));
#if HAS_BIAS
          for (uint32 i = 0; start == 0 && i < tiles; i++)
            m.add_bcast_rows(zero, bias_tiles, 0, column + i, i * SLOTS);
#endif
          for (uint32 k = start, a = row * slice, b = column * b_pitch; k < stop;) {
            for (uint32 slot = 0; k % SPAN == 0 && k > 0 && slot < end; slot += SLOTS)
              carry(m, slot, k / SPAN, LEVELS);
            for (uint32 until = least(stop, k - k % SPAN + SPAN); k < until; k++, a++, b += b_step)
              for (uint32 slot = 0, own = b; slot < end; slot += SLOTS, own += b_pitch)
                m.matmul(a_tiles, b_tiles, a, own, slot, TRANSPOSED);
          }
          if (stop < inner) set_aside(m, partial, tiles, slots_after(stop));
          else finish(m, output, tiles, inner);
        }
      }
      if (slice > 0) {
        a_tiles.pop_front();
        b_tiles.pop_front();
      }
    }
#if HAS_BIAS
    bias_tiles.pop_front();
#endif
  }
#if HAS_BIAS
  zero.pop_front();
#endif
}
