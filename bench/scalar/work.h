// Scalar work, in text that C, Tanto and Metal all compile. The includer says what WORDS is, and
// how to GET and SET one of them.
#pragma once

enum { XORSHIFT, SORT, GATHER, HISTOGRAM };
enum { BINS = 256 };

static uint32_t xorshift(uint32_t x, uint32_t steps) {
  for (uint32_t i = 0; i < steps; i++) {
    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
  }
  return x;
}

static void fill(WORDS to, uint32_t count, uint32_t x, uint32_t mask) {
  for (uint32_t i = 0; i < count; i++) {
    x = x * 1664525 + 1013904223;
    SET(to, i, (x ^ x >> 16) & mask);
  }
}

// NOLINTNEXTLINE(misc-no-recursion): quicksort
static void sort(WORDS keys, int32_t first, int32_t last) {
  while (first < last) {
    uint32_t pivot = GET(keys, (first + last) >> 1);
    int32_t i = first, j = last;
    while (i <= j) {
      while (GET(keys, i) < pivot) i++;
      while (GET(keys, j) > pivot) j--;
      if (i > j) break;
      uint32_t held = GET(keys, i);
      SET(keys, i, GET(keys, j));
      SET(keys, j, held);
      i++;
      j--;
    }
    sort(keys, first, j);
    first = i;
  }
}

static void gather(WORDS to, WORDS from, WORDS indices, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) SET(to, i, GET(from, GET(indices, i)));
}

static void histogram(WORDS bins, WORDS values, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    uint32_t bin = GET(values, i) % BINS;
    SET(bins, bin, GET(bins, bin) + 1);
  }
}

// Each array has `count` words, which is a power of two. Returns a checksum.
static uint32_t work(uint32_t kind, uint32_t rounds, WORDS a, WORDS b, WORDS result,
                     uint32_t count) {
  if (kind == XORSHIFT) return xorshift(1, rounds);
  fill(a, count, 1, 0xFFFFFFFF);
  fill(b, count, 2, count - 1);
  fill(result, count, 0, 0);
  for (uint32_t round = 0; round < rounds; round++) {
    if (kind == GATHER) gather(result, a, b, count);
    if (kind == HISTOGRAM) histogram(result, a, count);
    if (kind != SORT) continue;
    fill(result, count, round, 0xFFFFFFFF);
    sort(result, 0, (int32_t)count - 1);
  }
  uint32_t sum = 0;
  for (uint32_t i = 0; i < count; i++) sum = sum * 31 + GET(result, i);
  return sum;
}
