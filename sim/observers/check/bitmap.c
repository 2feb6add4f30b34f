#include "sim/observers/check/bitmap.h"

#include <string.h>

uint64_t check_bits_first_clear(check_bits from, uint64_t count) {
  if (!from.bits) return count;
  uint64_t done = 0;
  for (; done < count && (from.at + done) % 8 != 0; done++)
    if (!check_bit(from, done)) return done;
  for (uint64_t word; count - done >= 64; done += 64) {
    memcpy(&word, from.bits + (from.at + done) / 8, sizeof word);
    if (word != UINT64_MAX) break;
  }
  while (count - done >= 8 && from.bits[(from.at + done) / 8] == UINT8_MAX) done += 8;
  while (done < count && check_bit(from, done)) done++;
  return done;
}

static void put(check_bits to, uint64_t offset, bool value) {
  uint8_t *byte = &to.bits[(to.at + offset) / 8], bit = (uint8_t)(1U << (to.at + offset) % 8);
  *byte = value ? *byte | bit : *byte & (uint8_t)~bit;
}

void check_bits_fill(check_bits to, uint64_t count, bool value) {
  if (!to.bits) return;
  uint64_t done = 0;
  for (; done < count && (to.at + done) % 8 != 0; done++) put(to, done, value);
  uint64_t whole = (count - done) / 8;
  if (whole > 0) memset(to.bits + (to.at + done) / 8, value ? UINT8_MAX : 0, whole);
  for (done += 8 * whole; done < count; done++) put(to, done, value);
}

void check_bits_copy(check_bits to, check_bits from, uint64_t count) {
  if (!to.bits) return;
  if (check_bits_all(from, count)) {
    check_bits_fill(to, count, true);
  } else if ((to.at | from.at | count) % 8 == 0) {
    memmove(to.bits + to.at / 8, from.bits + from.at / 8, count / 8);
  } else if (to.at > from.at) {
    while (count-- > 0) put(to, count, check_bit(from, count));
  } else {
    for (uint64_t i = 0; i < count; i++) put(to, i, check_bit(from, i));
  }
}
