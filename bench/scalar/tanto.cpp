#define WORDS local<uint32>
#define GET(words, index) words.get(index)
#define SET(words, index, value) words.set(index, value)
#include "work.h"

void kernel(uint32 kind, uint32 rounds, WORDS a, WORDS b, WORDS result, uint32 words,
            uint32 expected) {
  assert(work(kind, rounds, a, b, result, words) == expected);
}
