// How reductions share work. A line is the `length` tiles, `step` apart, that one result tile
// depends on. A core has `count` lines from `first` on, and takes each in chunks.
#pragma once
#include "walk.h"

#define LINES uint32 first, uint32 count, uint32 length, uint32 step, uint32 total, uint32 chunk

// The values of AXIS: what a reduction runs along.
#define ROWS 1
#define COLUMNS 2
#define BATCHES 3
#define EVERYTHING 4

uint32 line_start(uint32 line, uint32 length, uint32 step) {
  return line / step * length * step + line % step;
}

// When all `total` tiles are reduced, the last line may be short.
uint32 line_length(uint32 line, uint32 length, uint32 total) {
  return AXIS == EVERYTHING ? clipped(line * length, length, total) : length;
}
