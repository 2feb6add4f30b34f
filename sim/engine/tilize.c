#include "sim/engine/tilize.h"

#include <string.h>

#include "sim/engine/simd.h"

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

/* Two rows of a tile, so that each cache line on either side is moved whole. Inlined with constant
   `move` and `element_bytes`, a face's row is one or two vector moves. */
SIM_INLINE void move_pair(block b, size_t tile, size_t top, size_t element_bytes, move_fn *move) {
  const size_t run = SIM_FACE_SIDE * element_bytes, face = SIM_FACE_SIZE * element_bytes;
  size_t in_rows = top * b.pitch + tile * 2 * run;
  size_t in_tiles = tile * 4 * face + sim_tile_offset((uint32_t)top, 0) * element_bytes;
#pragma GCC unroll 4
  for (size_t i = 0; i < 4; i++) {
    size_t row = b.to_tiles ? i % 2 : i / 2, half = b.to_tiles ? i / 2 : i % 2;
    size_t at_row = in_rows + row * b.pitch + half * run,
           at_tile = in_tiles + half * face + row * run;
    move(b.to + (b.to_tiles ? at_tile : at_row), b.from + (b.to_tiles ? at_row : at_tile), run);
  }
  uint8_t *next =
      b.to + (b.to_tiles ? (tile + 1) * 4 * face + top * 2 * run : in_rows + 2 * b.pitch);
  __builtin_prefetch(next, 0, 2);
  __builtin_prefetch(next + (b.to_tiles ? 2 * run : b.pitch), 0, 2);
}

/* Works in the order of the result, since that is the side that may not be in the host's caches. */
SIM_INLINE void move_block(block b, size_t element_bytes, move_fn *move) {
  if (b.to_tiles) {
    for (size_t tile = 0; tile < b.count; tile++)
#pragma GCC unroll 2
      for (size_t top = 0; top < SIM_TILE_SIDE; top += 2)
        move_pair(b, tile, top, element_bytes, move);
  } else {
    for (size_t top = 0; top < SIM_TILE_SIDE; top += 2)
      for (size_t tile = 0; tile < b.count; tile++) move_pair(b, tile, top, element_bytes, move);
  }
}

SIM_INLINE void move_either_way(block b, size_t element_bytes, move_fn *move) {
  if (b.to_tiles) move_block((block){b.to, b.from, b.pitch, b.count, true}, element_bytes, move);
  else move_block((block){b.to, b.from, b.pitch, b.count, false}, element_bytes, move);
}

SIM_INLINE void move_any_width(block b, uint32_t element_bytes, move_fn *move) {
  if (element_bytes == 1) move_either_way(b, 1, move);
  else if (element_bytes == 2) move_either_way(b, 2, move);
  else move_either_way(b, 4, move);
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
