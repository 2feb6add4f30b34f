// Adds a long run of floats in blocks, so that the error grows only with the logarithm of its
// length. A block is summed in one slot. Each of the next `levels` slots sums up to FAN of the sums
// from the slot before it, like the digits of a counter.
#pragma once

constexpr uint32 FAN = 8;

// How many of those slots hold something, once so many blocks were carried.
uint32 levels_in_use(uint32 blocks, uint32 levels) {
  uint32 used = 0;
  for (; blocks > 0 && used < levels; blocks /= FAN) used++;
  return used;
}

// Clears `slot` for the next block. The one in it is number `blocks`, from 1.
void carry(math<DST> m, uint32 slot, uint32 blocks, uint32 levels) {
  for (uint32 from = slot; from < slot + levels; from++, blocks /= FAN) {
    if (blocks == 1) m.copy_dst(from + 1, from);
    else m.add_dst(from + 1, from);
    m.fill(from, 0);
    if (blocks % FAN != 0) break;
  }
}

// Leaves the whole sum in `slot`.
void add_levels(math<DST> m, uint32 slot, uint32 blocks, uint32 levels) {
  for (uint32 level = 1; level <= levels_in_use(blocks, levels); level++)
    m.add_dst(slot, slot + level);
}
