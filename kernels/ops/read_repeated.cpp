// Makes runs that each repeat one element of the input.
#define NEAR local
#include "read_strided.h"
#include "runs.h"

void repeat(local<IN> span, uint32 at, uint32 size) {
  uint32 made = 1;
  for (; made < size - made; made += made) span.copy(at + made, span, at, made);
  span.copy(at + made, span, at, size - made);
}

void kernel(global<IN> x, pipe<IN> moved, local<IN> span, PAGING(IN, x), RUNS) {
  for (uint32 task = first; task < first + count; task++) {
    FIND_PIECE(task);
    uint32 distinct = from_step == 0 ? 1 : rows, end = (rows - 1) * pitch + size;
    read_strided(span, 0, pitch, x, FROM + top * from_step, from_step, distinct, 1, PAGES(x));
    read_barrier();
    for (uint32 row = 0; row < distinct; row++)
      repeat(span, row * pitch, distinct == 1 ? end : size);
    moved.reserve_back();
    moved.copy(0, span, 0, end);
    moved.push_back();
  }
}
