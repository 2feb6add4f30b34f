/* A bit for each byte of some memory, set where that byte is defined. */
#pragma once

#include "tanto_types.h"

/* A place in a bitmap. Without `bits`, every bit reads as set and none can change. */
typedef struct check_bits {
  uint8_t *bits;
  uint64_t at;
} check_bits;

static inline check_bits check_bits_after(check_bits from, uint64_t count) {
  return (check_bits){from.bits, from.at + count};
}

static inline bool check_bit(check_bits from, uint64_t offset) {
  return !from.bits || (from.bits[(from.at + offset) / 8] >> (from.at + offset) % 8 & 1);
}

/* The offset of the first clear bit, or `count`. */
uint64_t check_bits_first_clear(check_bits from, uint64_t count);
void check_bits_fill(check_bits to, uint64_t count, bool value);
/* The two may overlap. */
void check_bits_copy(check_bits to, check_bits from, uint64_t count);

static inline bool check_bits_all(check_bits from, uint64_t count) {
  return !from.bits || check_bits_first_clear(from, count) == count;
}
