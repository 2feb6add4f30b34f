// Reads the row of `x` that each id names. In tiles, a row lies in pieces of 16 elements, two to a
// tile.
#include "read_run.h"
#include "runs.h"

constexpr uint32 ALIGNED_IDS = 16;

void kernel(global<IN> x, global<uint32> ids, pipe<IN> moved, local<uint32> some_ids, PAGING(IN, x),
            bool x_is_aligned, RUNS) {
  for (uint32 task = first; task < first + count; task++) {
    FIND_PIECE(task);
    uint32 skipped = top % ALIGNED_IDS;
    some_ids.read(0, ids, top - skipped, skipped + rows);
    read_barrier();
    moved.reserve_back();
    for (uint32 i = skipped, at = 0; i < skipped + rows; i++, at += pitch) {
      uint32 id = some_ids.get(i);
#if FROM_TILES
      uint32 row = (id / 32 * ((length + 31) / 32) + start / 32) * TILE + id % 32 / 16 * 2 * FACE +
                   id % 16 * 16;
      for (uint32 done = 0; done < size; done += 16)
        read_run(moved, at + done, x, row + done / 32 * TILE + done % 32 / 16 * FACE,
                 least(16, size - done), PAGES(x));
#else
      if (x_is_aligned) moved.read(at, x, id * length + start, size);
      else read_run(moved, at, x, id * length + start, size, PAGES(x));
#endif
    }
    read_barrier();
    moved.push_back();
  }
}
