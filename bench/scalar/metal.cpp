#define WORDS uint32_t *
#define GET(words, index) words[index]
#define SET(words, index, value) words[index] = value
#include "work.h"

void kernel_main() {
  auto number = [](int index) { return get_arg_val<uint32_t>(index); };
  auto words = [&](int index) { return reinterpret_cast<WORDS>(number(index)); };
  uint32_t sum = work(number(0), number(1), words(2), words(3), words(4), number(5));
  ASSERT(sum == number(6));
}
