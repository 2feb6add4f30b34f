// How the streaming kernels share work. A tensor is a matrix of tiles, with its batches stacked.
// A core has a rectangle of it, and takes each row of that in chunks: one chunk is one frame.
#pragma once

#define WALK uint32 top, uint32 bottom, uint32 left, uint32 right, uint32 chunk

constexpr uint32 TILE = 1024, FACE = 256;
// The size of the rows and pages of a tensor in which one transfer can cross them all.
constexpr uint32 SEAMLESS = 0xFFFFFF00;

uint32 least(uint32 a, uint32 b) { return a < b ? a : b; }

// How many of `size` things from `start` on lie below `end`.
uint32 clipped(uint32 start, uint32 size, uint32 end) {
  return start < end ? least(size, end - start) : 0;
}

// Where 32 rows of a row-major stack lie: `length` elements of each from `offset` on, and in the
// frame `pitch` apart, up to `end`.
#define PLACE_BLOCK                                                                           \
  uint32 down = (height + 31) / 32, above = row % down * 32, pitch = tiles * 32;              \
  uint32 end = least(32, height - above) * pitch, length = least(pitch, width - column * 32); \
  uint32 offset = (row / down * height + above) * width + column * 32

// The parameters of read_part.h and its like.
#define PART \
  pipe<IN> to, global<IN> from, uint32 own, uint32 line, uint32 column, uint32 lines, uint32 length

// What a plan supplies for a row-major argument: to declare, and to pass on.
#define PAGING(T, name) \
  local<T> name##_stage, uint32 name##_row_size, uint32 name##_page_size, uint32 name##_unit
#define PAGES(name) name##_stage, name##_row_size, name##_page_size, name##_unit

// A kernel that serves several formats includes a header once for each, with another OWN.
#ifndef OWN
#define OWN(name) name
#endif
