// Runs STEPS on each tile while it is in DST. They are calls such as `m.exp(slot);`, which may
// use the tile's number and the runtime arguments that PARAMETERS declares.
#include "chunks.h"

// Gives each tile of a dropout a seed of its own: the chip's generator knows no core or tile, and
// near seeds give it like masks. The mixing steps are MurmurHash3's.
uint32 tile_seed(uint32 seed, uint32 tile) {
  uint32 bits = tile;
  for (uint32 round = 0; round < 2; round++) {
    bits = (bits ^ (bits >> 16)) * 0x85EBCA6B;
    bits = (bits ^ (bits >> 13)) * 0xC2B2AE35;
    bits = (bits ^ (bits >> 16)) + seed;
  }
  return bits == 0xFFFFFFFF ? 0 : bits; // from there the generator would never move
}

void kernel(pipe<IN> input, pipe<OUT> output, WALK, uint32 across, uint32 shard_width PARAMETERS) {
  for (uint32 row = top; row < bottom; row++) {
    for (uint32 column = left; column < right; column += chunk) {
      uint32 tiles = least(chunk, right - column);
      math<DST> m;
      wait_for_chunk(input, column, left, right, chunk, shard_width);
      for (uint32 slot = 0, tile = row * across + column; slot < tiles; slot++, tile++) {
        m.copy(input, slot, slot);
        STEPS
      }
      input.pop_front();
      pack_chunk(m, tiles, output);
    }
  }
}
