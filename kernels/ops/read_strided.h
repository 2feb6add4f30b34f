// See strided.h.
#include "read_run.h"
#include "strided.h"

void read_strided(STRIDED(IN)) {
  uint32 skew = common_skew(offset, step, size, row_size, page_size, unit),
         gap = (size + unit - 1) / unit * unit;
  if (skew == at % unit) {
    EACH_ROW(to, at, pitch, from, offset, step) frame.read(to, tensor, from, size);
  } else if (row_size == SEAMLESS && step <= gap && rows > 0) {
    stage.read(offset % unit, tensor, offset, (rows - 1) * step + size);
    read_barrier();
    EACH_ROW(to, at, pitch, from, offset % unit, step) frame.copy(to, stage, from, size);
  } else if (skew < unit) {
    EACH_ROW(to, skew, gap, from, offset, step) stage.read(to, tensor, from, size);
    read_barrier();
    EACH_ROW(to, at, pitch, from, skew, gap) frame.copy(to, stage, from, size);
  } else {
    EACH_ROW(to, at, pitch, from, offset, step)
    read_run(frame, to, tensor, from, size, stage, row_size, page_size, unit);
  }
}
