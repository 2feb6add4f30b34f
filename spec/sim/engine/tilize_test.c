/* Both paths of the tilize engine, against the face formula. */
#include "sim/engine/tilize.h"

#include <string.h>

#include "sim/engine/simd.h"
#include "spec/support/check.h"

enum { MAX_TILES = 19, MAX_BYTES = MAX_TILES * 4096 };

static void check_block(size_t count, uint32_t size) {
  static uint8_t rows[MAX_BYTES], tiles[MAX_BYTES], back[MAX_BYTES];
  size_t pitch = count * 32 * size;
  uint32_t state = 1;
  for (size_t i = 0; i < sizeof rows; i++) rows[i] = (uint8_t)((state = state * 69069 + 1) >> 24);
  memset(tiles, 0, sizeof tiles);
  memset(back, 0, sizeof back);
  sim_tilize(tiles, rows, pitch, count, size);
  for (size_t r = 0; r < 32; r++) {
    for (size_t column = 0; column < count * 32; column++) {
      size_t c = column % 32;
      size_t at = column / 32 * 1024 + 512 * (r / 16) + 256 * (c / 16) + 16 * (r % 16) + c % 16;
      CHECK_EQUAL(memcmp(tiles + at * size, rows + r * pitch + column * size, size), 0);
    }
  }
  sim_untilize(back, pitch, tiles, count, size);
  CHECK_EQUAL(memcmp(back, rows, 32 * pitch), 0);
}

int main(void) {
  for (int portable = 0; portable < 2; portable++) {
    sim_force_portable(portable);
    for (uint32_t size = 1; size <= 4; size *= 2)
      for (size_t count = 1; count <= MAX_TILES; count++) check_block(count, size);
  }
  CHECK(!sim_use_avx2());
  return 0;
}
