// How the kernels that move rows share work. A `matrix` has `height` runs of `length` elements,
// which lie together in the result. A task is the same piece of up to `batch` of them, and takes
// one frame, in which they lie `pitch` apart. The plan defines where a matrix starts, FROM in the
// input and TO in the result, and the STRIDES that those use. From one run to the next is
// `from_step` and `to_step`.
#pragma once
#include "walk.h"

#define RUNS                                                                            \
  uint32 first, uint32 count, uint32 height, uint32 length, uint32 batch, uint32 piece, \
      uint32 pitch, uint32 from_step, uint32 to_step STRIDES

#define FIND_PIECE(task)                                                          \
  uint32 pieces = (length - 1) / piece + 1, batches = (height - 1) / batch + 1;   \
  uint32 matrix = task / pieces / batches, top = task / pieces % batches * batch, \
         start = task % pieces * piece;                                           \
  uint32 rows = least(batch, height - top), size = least(piece, length - start)
