// How the kernels that exchange two directions share work. Each `matrix` has `height` rows that lie
// together in the input, and `width` columns that will in the result. A task is a block of one, of
// up to `high` x `wide` tiles. The plan defines where a `row` starts, FROM + FROM_ROW, where a
// `column` will, TO + TO_COLUMN, and the STRIDES that those use. Each `period` rows lie a `step`
// apart, and likewise the columns.
#pragma once
#include "walk.h"

#define BLOCKS uint32 first, uint32 count, uint32 height, uint32 width, uint32 high, uint32 wide

#define FIND_BLOCK(task)                                                                  \
  uint32 down = (height - 1) / (high * 32) + 1, across = (width - 1) / (wide * 32) + 1;   \
  uint32 matrix = task / across / down, top = task / across % down * high * 32,           \
         left = task % across * wide * 32;                                                \
  uint32 rows = least(high * 32, height - top), columns = least(wide * 32, width - left); \
  uint32 tiles_down = (rows + 31) / 32, tiles_across = (columns + 31) / 32
