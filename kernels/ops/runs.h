// How the kernels that move rows share work. A run is `length` elements that lie together in the
// result, and a task is a piece of one. A frame holds `batch` tasks, `pitch` elements apart. The
// plan defines where a `run` starts, FROM in the input and TO in the result, and the STRIDES that
// those use.
#pragma once
#include "walk.h"

#define RUNS                                                                            \
  uint32 first, uint32 count, uint32 length, uint32 piece, uint32 pieces, uint32 pitch, \
      uint32 batch STRIDES

#define EACH_FRAME for (uint32 task = first, end = first + count; task < end;)
#define EACH_TASK \
  for (uint32 at = 0, stop = least(task + batch, end); task < stop; task++, at += pitch)
#define FIND_PIECE \
  uint32 run = task / pieces, start = task % pieces * piece, size = least(piece, length - start)
