// Finds where the largest element lies along the middle of a row-major outer x `length` x `inner`
// tensor, with no math kernel. A task is one outer index and up to `batch` inner ones.
//
// With many results, each core has whole tasks. With few, a `team` of cores each search a stretch
// of every task, and send what they found to the first of them, the reducer.
#define NEAR local
#include "read_run.h"
#include "write_run.h"

// The cores have no floating point, so elements are compared by ranks, which are integers in the
// same order. As in NumPy, the first of equals stays, and a NaN beats all but an earlier NaN.
constexpr uint32 SIGN = 0x80000000, NAN_RANK = 0xFFFFFFFF;

// `data` holds `rows` of `columns`, which lie `pitch` apart and start at index `start`.
void search(local<IN> data, uint32 rows, uint32 columns, uint32 pitch, uint32 start, bool is_fresh,
            local<uint32> ranks, local<uint32> indices, uint32 at) {
  for (uint32 column = 0; column < columns; column++, at++) {
    uint32 best = is_fresh ? 0 : ranks.get(at), index = is_fresh ? start : indices.get(at);
    for (uint32 place = column, end = rows * pitch; place < end; place += pitch) {
#ifdef INFINITE // the bits of infinity, moved up to bit 31 as any float's are here
      uint32 bits = (uint32)std::bit_cast<BITS>(data.get(place)) << (32 - 8 * sizeof(BITS));
      uint32 negative = (int32)bits >> 31;
      uint32 rank = ((bits << 1 >> 1) ^ negative) - negative + INFINITE;
      if (rank <= best) continue;
      best = rank > 2 * INFINITE ? NAN_RANK : rank;
#else
      uint32 rank = (uint32)data.get(place) + (IS_SIGNED ? SIGN : 0);
      if (rank <= best) continue;
      best = rank;
#endif
      index = start + place / pitch;
    }
    ranks.set(at, best);
    indices.set(at, index);
  }
}

// The members' results lie `pitch` apart, in the order of their stretches.
void merge(local<uint32> ranks, local<uint32> indices, uint32 results, uint32 team, uint32 pitch) {
  for (uint32 at = 0; at < results; at++) {
    uint32 winner = at;
    for (uint32 rival = at + pitch; rival < team * pitch; rival += pitch)
      if (ranks.get(rival) > ranks.get(winner)) winner = rival;
    indices.set(at, indices.get(winner));
  }
}

void kernel(global<IN> x, global<uint32> y, uint32 length, uint32 inner, uint32 batch, uint32 first,
            uint32 count, uint32 start, uint32 stop, local<IN> data, local<uint32> ranks,
            local<uint32> indices, uint32 team, uint32 core_index, uint32 pitch, semaphore arrived,
            semaphore searched, uint32 reducer_x, uint32 reducer_y, PAGING(IN, x),
            PAGING(uint32, y)) {
  uint32 across = (inner + batch - 1) / batch, width = least(inner, batch);
  for (uint32 task = first; task < first + count; task++) {
    uint32 outer = task / across, before = task % across * batch;
    uint32 columns = least(batch, inner - before);
    for (uint32 index = start, rows = 0; index < stop; index += rows) {
      rows = least(CHUNK / width, stop - index);
      uint32 from = (outer * length + index) * inner + before, runs = across > 1 ? rows : 1;
      for (uint32 run = 0; run < runs; run++)
        read_run(data, run * width, x, from + run * inner, rows / runs * columns, PAGES(x));
      read_barrier();
      search(data, rows, columns, width, index, index == start, ranks, indices,
             team > 1 ? outer * inner + before : 0);
      searched.set(index); // with no pipe to push, this shows step_limit that the search moves on
    }
    if (team > 1) continue;
    write_run(indices, 0, y, outer * inner + before, columns, PAGES(y));
    write_barrier();
  }
  if (team == 1) return;

  uint32 results = count / across * inner;
  if (core_index > 0) {
    ranks.write(0, ranks, core_index * pitch, results, reducer_x, reducer_y);
    indices.write(0, indices, core_index * pitch, results, reducer_x, reducer_y);
    write_barrier();
    arrived.inc(reducer_x, reducer_y, 1);
  } else {
    arrived.wait(team - 1);
    merge(ranks, indices, results, team, pitch);
    write_run(indices, 0, y, 0, results, PAGES(y));
  }
  write_barrier();
}
