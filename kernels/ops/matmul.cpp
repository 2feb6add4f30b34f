// Multiplies a block, a chunk of one of its rows at a time. Each tile's sum is made in runs of SPAN
// products, and takes 1 + LEVELS slots: see blocks.h. Between the slices of K, those wait in
// `partial`, in DST's own format, and go round it in the order that they are needed.
#include "matmul.h"
#include "blocks.h"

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
    if (inner == 0) m.fill(slot, 0);
    else add_levels(m, slot, (inner - 1) / SPAN, LEVELS);
  }
  output.reserve_back();
  for (uint32 slot = 0; slot < tiles * SLOTS; slot += SLOTS) m.pack(slot, output);
  output.push_back();
}

void kernel(pipe<A> a_tiles, pipe<B> b_tiles, pipe<DST> partial, pipe<OUT> output, ROUNDS,
            uint32 chunk) {
  for (uint32 round = first; round < first + count; round++) {
    FIND_BLOCK(round);
    for (uint32 start = 0; start == 0 || start < inner; start += depth) {
      uint32 slice = least(depth, inner - start), stop = start + slice;
      if (slice > 0) {
        a_tiles.wait_front();
        b_tiles.wait_front();
      }
      for (uint32 row = 0; row < rows; row++) {
        for (uint32 column = 0; column < columns; column += chunk) {
          uint32 tiles = least(chunk, columns - column), end = tiles * SLOTS;
          math<DST> m;
          if (start > 0) resume(m, partial, tiles, slots_after(start));
          for (uint32 k = start, a = row * slice, b = column; k < stop;) {
            for (uint32 slot = 0; k % SPAN == 0 && k > 0 && slot < end; slot += SLOTS)
              carry(m, slot, k / SPAN, LEVELS);
            for (uint32 until = least(stop, k - k % SPAN + SPAN); k < until; k++, a++, b += columns)
              for (uint32 i = 0; i < tiles; i++)
                m.matmul(a_tiles, b_tiles, a, b + i, i * SLOTS, false);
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
  }
}
