// See strided.h.
#include "strided.h"
#include "write_run.h"

void write_strided(STRIDED(OUT)) {
  uint32 skew = common_skew(offset, step, size, row_size, page_size, unit),
         gap = (size + unit - 1) / unit * unit;
  if (skew == at % unit) {
    EACH_ROW(from, at, pitch, to, offset, step) frame.write(from, tensor, to, size);
  } else if (row_size == SEAMLESS && step == size) {
    EACH_ROW(from, at, pitch, to, offset % unit, step) stage.copy(to, frame, from, size);
    stage.write(offset % unit, tensor, offset, rows * size);
    write_barrier();
  } else if (skew < unit) {
    EACH_ROW(from, at, pitch, to, skew, gap) stage.copy(to, frame, from, size);
    EACH_ROW(from, skew, gap, to, offset, step) stage.write(from, tensor, to, size);
    write_barrier();
  } else {
    EACH_ROW(from, at, pitch, to, offset, step)
    write_run(frame, from, tensor, to, size, stage, row_size, page_size, unit);
  }
}
