// Reads, for each block of keys: slices of the queries and the keys, the mask, and the values.
// First come the two tiles of `edges`, whose ones are the keys that each query sees of the tiles
// that follow those which all see. Q_MATRIX and its like are the operands' for a result `matrix`.
#include "attention.h"
#include "read_part.h"

void feed(PART, SOURCE) {
  to.reserve_back();
  read_part(to, from, own, line, column, lines, length, PASS_SOURCE);
  to.push_back();
}

void kernel(global<IN> q, global<IN> k, global<IN> v, global<float> edges, pipe<IN> q_tiles,
            pipe<IN> k_tiles, pipe<IN> v_tiles, pipe<float> edge_tiles,
#ifdef MASK
            global<MASK> mask, pipe<MASK> mask_tiles,
#endif
            local<IN> padding, TASKS, uint32 width, uint32 y_width) {
  make_padding(padding, 0);
  edge_tiles.reserve_back();
  edge_tiles.read(0, edges, 0, 2 * TILE);
  read_barrier();
  edge_tiles.push_back();
  for (uint32 task = first; task < first + count; task++) {
    FIND_TASK(task);
    for (uint32 start = 0; start < seen; start += block) {
      uint32 tiles = least(block, seen - start);
      for (uint32 done = 0; done < inner; done += depth) {
        uint32 slice = least(depth, inner - done);
        feed(q_tiles, q, Q_MATRIX, band, done, 1, slice, down * 32, width, padding);
        feed(k_tiles, k, K_MATRIX, start, done, tiles, slice, keys, width, padding);
      }
#ifdef MASK
      uint32 line = (MASK_SPREAD & 1) ? (MASK_MATRIX) : (MASK_MATRIX)*down + band;
      mask_tiles.reserve_back();
      if (MASK_SPREAD & 2) mask_tiles.read(0, mask, line * TILE, TILE);
      else mask_tiles.read(0, mask, (line * ((keys + 31) / 32) + start) * TILE, tiles * TILE);
      read_barrier();
      mask_tiles.push_back();
#endif
      feed(v_tiles, v, V_MATRIX, start, left, tiles, columns, keys, y_width, padding);
    }
  }
}
