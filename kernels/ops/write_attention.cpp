// Writes each task's tiles.
#include "attention.h"
#include "write_tiles.h"

void kernel(global<OUT> y, pipe<OUT> output, TASKS EDGES) {
  for (uint32 task = first; task < first + count; task++) {
    FIND_TASK(task);
    for (uint32 column = left; column < left + columns; column++) {
      output.wait_front();
      WRITE_TILES(0, (matrix * down + band) * across + column, 1);
      write_barrier();
      output.pop_front();
    }
  }
}
