// Finds where the largest element lies along the middle of a row-major outer x `length` x `inner`
// tensor, with no math kernel. A task is one outer index and up to `batch` inner ones.
//
// With many results, each core has whole tasks. With few, a `team` of cores each search a stretch
// of every task, and send what they found to the first of them, the reducer.
#define NEAR local
#include "read_run.h"
#include "write_run.h"

constexpr uint32 BATCH = 1024;

// As in NumPy, the first of equals stays, and a NaN beats everything but an earlier NaN.
bool beats(VALUE value, VALUE best) { return !(value <= best) && best == best; }

// `data` holds `rows` x `columns`, starting at index `start`.
void search(local<IN> data, uint32 rows, uint32 columns, uint32 start, bool is_fresh,
            local<IN> values, local<uint32> indices, uint32 at) {
  for (uint32 column = 0; column < columns; column++, at++) {
    VALUE best = is_fresh ? data.get(column) : values.get(at);
    uint32 index = is_fresh ? start : indices.get(at);
    for (uint32 row = 0; row < rows; row++) {
      VALUE value = data.get(row * columns + column);
      if (beats(value, best)) {
        best = value;
        index = start + row;
      }
    }
    values.set(at, best);
    indices.set(at, index);
  }
}

// The members' results lie `pitch` apart, in the order of their stretches.
void merge(local<IN> values, local<uint32> indices, uint32 results, uint32 team, uint32 pitch) {
  for (uint32 at = 0; at < results; at++) {
    uint32 winner = at;
    for (uint32 rival = at + pitch; rival < team * pitch; rival += pitch)
      if (beats(values.get(rival), values.get(winner))) winner = rival;
    indices.set(at, indices.get(winner));
  }
}

void kernel(global<IN> x, global<uint32> y, uint32 length, uint32 inner, uint32 batch, uint32 first,
            uint32 count, uint32 start, uint32 stop, local<IN> data, local<IN> values,
            local<uint32> indices, uint32 team, uint32 core_index, uint32 pitch, semaphore arrived,
            semaphore searched, uint32 reducer_x, uint32 reducer_y, PAGING(IN, x),
            PAGING(uint32, y)) {
  uint32 across = (inner + batch - 1) / batch, stride = across > 1 ? 1 : BATCH / inner;
  for (uint32 task = first; task < first + count; task++) {
    uint32 outer = task / across, before = task % across * batch;
    uint32 columns = least(batch, inner - before);
    for (uint32 index = start, rows = 0; index < stop; index += rows) {
      rows = least(stride, stop - index);
      read_run(data, 0, x, (outer * length + index) * inner + before, rows * columns, PAGES(x));
      read_barrier();
      search(data, rows, columns, index, index == start, values, indices,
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
    values.write(0, values, core_index * pitch, results, reducer_x, reducer_y);
    indices.write(0, indices, core_index * pitch, results, reducer_x, reducer_y);
    write_barrier();
    arrived.inc(reducer_x, reducer_y, 1);
  } else {
    arrived.wait(team - 1);
    merge(values, indices, results, team, pitch);
    write_run(indices, 0, y, 0, results, PAGES(y));
  }
  write_barrier();
}
