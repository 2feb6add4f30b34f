/* Tilize and untilize on each path, against the formula for an element's place in its face. */
#include "sim/engine/tilize.h"

#include <string.h>

#include "spec/support/fuzz.h"
#include "spec/support/paths.h"

enum { MAX_TILES = 19, MAX_BYTES = MAX_TILES * 4096 };

static void check_block(size_t count, uint32_t size) {
  static uint8_t rows[MAX_BYTES], tiles[MAX_BYTES], back[MAX_BYTES];
  size_t pitch = count * 32 * size;
  for (size_t i = 0; i < sizeof rows; i++) rows[i] = (uint8_t)draw(256);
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
  EACH_PATH(path)
  for (uint32_t size = 1; size <= 4; size *= 2)
    for (size_t count = 1; count <= MAX_TILES; count++) check_block(count, size);
  return 0;
}
