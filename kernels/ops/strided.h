// read_strided and write_strided move `rows` runs of `size` elements between a row-major tensor,
// where they lie `step` apart from `offset` on, and a frame, where they lie `pitch` apart, a whole
// number of units, from `at` on. If they all start equally far into a unit, that takes one transfer
// each, and one barrier. Runs that lie close together in the tensor take one transfer in all, and
// the processor's copies.
#pragma once
#include "walk.h"

#define STRIDED(T)                                                                      \
  NEAR<T> frame, uint32 at, uint32 pitch, global<T> tensor, uint32 offset, uint32 step, \
      uint32 rows, uint32 size, local<T> stage, uint32 row_size, uint32 page_size, uint32 unit

// How far that is, or `unit` if they differ, or cross a seam between pages.
uint32 common_skew(uint32 offset, uint32 step, uint32 size, uint32 row_size, uint32 page_size,
                   uint32 unit) {
  uint32 in_row = offset % row_size, in_page = in_row % page_size;
  bool are_alike = row_size == SEAMLESS ? step % unit == 0
                                        : step % row_size == 0 &&
                                              size <= least(page_size - in_page, row_size - in_row);
  return are_alike ? in_page % unit : unit;
}

#define EACH_ROW(place, first, gap, other, start, stride)                            \
  for (uint32 place = first, other = start, end = place + rows * (gap); place < end; \
       place += gap, other += stride)
