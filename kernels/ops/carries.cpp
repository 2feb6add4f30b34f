// For each line of integers, finds how many times 2^32 its true sum exceeds the one that wraps
// around in DST. That is 0 unless the sum overflows. A float estimates each stretch of the sum, to
// well within 2^31, and so tells the carries in it. NUMBER is DST's, for `typecast`.
#include "fold.h"

constexpr uint32 WRAPPED = 0, ESTIMATE = 1, CARRIES = 2, TERM = 3;
constexpr uint32 STRETCH = 256;

void settle(math<DST> m) {
  m.copy_dst(TERM, WRAPPED);
  m.typecast(TERM, NUMBER, FLOAT32);
  m.sub_dst(ESTIMATE, TERM);
  m.mul_scalar(ESTIMATE, 0x2F800000); // 2^-32
  m.round(ESTIMATE);
  m.typecast(ESTIMATE, FLOAT32, NUMBER);
  m.add_dst(CARRIES, ESTIMATE);
  m.copy_dst(ESTIMATE, TERM);
}

// Each element of the slots then stands for that element of all the line's tiles.
void add_tiles(math<DST> m, pipe<IN> input, uint32 length, uint32 chunk) {
  m.fill_int(WRAPPED, 0);
  m.fill(ESTIMATE, 0);
  m.fill_int(CARRIES, 0);
  for (uint32 done = 0; done < length; done += chunk) {
    input.wait_front();
    for (uint32 i = 0; i < least(chunk, length - done); i++) {
      m.copy(input, i, TERM);
      m.add_dst(WRAPPED, TERM);
      m.typecast(TERM, NUMBER, FLOAT32);
      m.add_dst(ESTIMATE, TERM);
      if ((done + i + 1) % STRETCH == 0 || done + i + 1 == length) settle(m);
    }
    input.pop_front();
  }
}

void kernel(pipe<IN> input, pipe<DST> one, pipe<DST> integers, pipe<float> floats, pipe<DST> folded,
            pipe<OUT> output, LINES) {
  make_one(one);
  for (uint32 line = first; line < first + count; line++) {
    {
      math<DST> m;
      add_tiles(m, input, line_length(line, length, total), chunk);
#if AXIS != BATCHES
      m.fill(TERM, 0x3F800000);
      integers.reserve_back();
      m.pack(WRAPPED, integers);
      m.pack(CARRIES, integers);
      integers.push_back();
      floats.reserve_back();
      m.pack(ESTIMATE, floats);
      m.pack(TERM, floats);
      floats.push_back();
    }
    {
      math<DST> m;
      integers.wait_front();
      floats.wait_front();
      REDUCE(sum)(integers, one, 0, 0, WRAPPED);
      REDUCE(sum)(integers, one, 1, 0, CARRIES);
      REDUCE(sum)(floats, floats, 0, 1, ESTIMATE);
      integers.pop_front();
      floats.pop_front();
      settle(m);
#endif
      m.copy_dst(0, CARRIES);
      keep(m, folded, true);
    }
    math<DST> m;
    unfold(m, folded);
    give_rows(m, output);
  }
  one.pop_front();
}
