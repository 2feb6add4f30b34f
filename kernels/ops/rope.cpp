// Gives x * cosine + partner * sine. The sines of a row's first half come negated.
#include "chunks.h"

void kernel(pipe<IN> input, pipe<IN> partners, pipe<float> cosines, pipe<float> sines,
            pipe<OUT> output, uint32 left, uint32 right, uint32 chunk) {
  for (uint32 tile = left; tile < right; tile += chunk) {
    uint32 tiles = least(chunk, right - tile);
    math<DST> m;
    input.wait_front();
    partners.wait_front();
    cosines.wait_front();
    sines.wait_front();
    for (uint32 i = 0; i < tiles; i++) {
      m.copy(input, i, i);
      m.copy(cosines, i, i + 1);
      m.mul_dst(i, i + 1);
      m.copy(partners, i, i + 1);
      m.copy(sines, i, i + 2);
      m.mul_dst(i + 1, i + 2);
      m.add_dst(i, i + 1);
    }
    input.pop_front();
    partners.pop_front();
    cosines.pop_front();
    sines.pop_front();
    pack_chunk(m, tiles, output);
  }
}
