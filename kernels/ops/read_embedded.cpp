// Reads the row of `x` that each id names. In tiles, a row lies in pieces of 16 elements.
#include "read_run.h"
#include "runs.h"

void kernel(global<IN> x, global<uint32> ids, pipe<IN> moved, local<uint32> some_ids, PAGING(IN, x),
            RUNS) {
  uint32 held = UINT32_MAX, across = (length + 31) / 32;
  EACH_FRAME {
    moved.reserve_back();
    EACH_TASK {
      FIND_PIECE;
      if (run / IDS != held) {
        held = run / IDS;
        some_ids.read(0, ids, held * IDS, least(IDS, ids.size() - held * IDS));
        read_barrier();
      }
      uint32 id = some_ids.get(run % IDS);
#if FROM_TILES
      uint32 row = id / 32 * across * TILE + id % 32 / 16 * 2 * FACE + id % 16 * 16;
      for (uint32 done = 0; done < size; done += 16) {
        uint32 column = start + done, offset = row + column / 32 * TILE + column % 32 / 16 * FACE;
        read_run(moved, at + done, x, offset, least(16, size - done), PAGES(x));
      }
#else
      read_run(moved, at, x, id * length + start, size, PAGES(x));
#endif
    }
    read_barrier();
    moved.push_back();
  }
}
