#include "engine/tilize.h"

#include <string.h>

#include "engine/simd.h"

#if SIM_HAS_AVX2
#include <immintrin.h>
#endif

typedef struct block {
  uint8_t *to;
  const uint8_t *from;
  size_t pitch, count;
  bool to_tiles;
} block;

typedef void move_fn(uint8_t *to, const uint8_t *from, size_t bytes);

/* Inlined with constant `move` and `element_bytes`, a face's row is one or two vector moves. */
SIM_INLINE void move_face_rows(block b, size_t element_bytes, move_fn *move) {
  const size_t run = SIM_FACE_SIDE * element_bytes;
  const size_t face = SIM_FACE_SIZE * element_bytes;
  for (size_t row = 0; row < SIM_TILE_SIDE; row++) {
    size_t in_rows = row * b.pitch;
    size_t in_tiles = row / SIM_FACE_SIDE * 2 * face + row % SIM_FACE_SIDE * run;
    for (size_t tile = 0; tile < b.count; tile++, in_rows += 2 * run, in_tiles += 4 * face) {
      if (b.to_tiles) {
        move(b.to + in_tiles, b.from + in_rows, run);
        move(b.to + in_tiles + face, b.from + in_rows + run, run);
      } else {
        move(b.to + in_rows, b.from + in_tiles, run);
        move(b.to + in_rows + run, b.from + in_tiles + face, run);
      }
    }
  }
}

/* A few tiles at a time, so that both sides of the move stay in the host's first cache. */
SIM_INLINE void move_block(block b, size_t element_bytes, move_fn *move) {
  const size_t step = 8 / element_bytes;
  const size_t row_bytes = step * SIM_TILE_SIDE * element_bytes;
  const size_t tile_bytes = step * SIM_TILE_SIZE * element_bytes;
  for (size_t left = b.count; left > 0; left -= b.count) {
    b.count = left < step ? left : step;
    move_face_rows(b, element_bytes, move);
    if (left == b.count) break;
    b.to += b.to_tiles ? tile_bytes : row_bytes;
    b.from += b.to_tiles ? row_bytes : tile_bytes;
  }
}

SIM_INLINE void move_any_width(block b, uint32_t element_bytes, move_fn *move) {
  if (element_bytes == 1) move_block(b, 1, move);
  else if (element_bytes == 2) move_block(b, 2, move);
  else move_block(b, 4, move);
}

/* Two pipes may lie over one buffer, so the sides may overlap. */
SIM_INLINE void move_portable(uint8_t *to, const uint8_t *from, size_t bytes) {
  uint8_t run[SIM_FACE_SIDE * 4];
  memcpy(run, from, bytes);
  memcpy(to, run, bytes);
}

#if SIM_HAS_AVX2
SIM_AVX2 static inline void move_avx2(uint8_t *to, const uint8_t *from, size_t bytes) {
  if (bytes == 16) {
    _mm_storeu_si128((__m128i *)to, _mm_loadu_si128((const __m128i *)from));
    return;
  }
  __m256i low = _mm256_loadu_si256((const __m256i *)from);
  if (bytes == 64)
    _mm256_storeu_si256((__m256i *)(to + 32), _mm256_loadu_si256((const __m256i *)(from + 32)));
  _mm256_storeu_si256((__m256i *)to, low);
}

SIM_AVX2 static void convert_avx2(block b, uint32_t element_bytes) {
  move_any_width(b, element_bytes, move_avx2);
}
#endif

static void convert(block b, uint32_t element_bytes) {
#if SIM_HAS_AVX2
  if (sim_use_avx2()) {
    convert_avx2(b, element_bytes);
    return;
  }
#endif
  move_any_width(b, element_bytes, move_portable);
}

void sim_tilize(uint8_t *tiles, const uint8_t *rows, size_t pitch, size_t count,
                uint32_t element_bytes) {
  convert((block){tiles, rows, pitch, count, true}, element_bytes);
}

void sim_untilize(uint8_t *rows, size_t pitch, const uint8_t *tiles, size_t count,
                  uint32_t element_bytes) {
  convert((block){rows, tiles, pitch, count, false}, element_bytes);
}
