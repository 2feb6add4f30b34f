/* The chip's pack to bfloat4_b, and small tiles within full ones. */
#include "sim/engine/ieee/convert.h"
#include "sim/engine/small_tile.h"
#include "spec/support/check.h"

static void check_packed(float largest, float other, bool precise, float a, float b) {
  float tile[SIM_TILE_SIZE] = {largest, other}, kept[SIM_TILE_SIZE];
  uint8_t packed[576];
  sim_pack_as_bfloat4_b(packed, tile, precise);
  sim_to_floats(kept, packed, TANTO_BFLOAT4_B, SIM_TILE_SIZE);
  CHECK(kept[0] == a && kept[1] == b && kept[2] == 0);
}

/* Under the exponent of 4, bfloat8_b counts sixteenths and bfloat4_b ones. */
static void test_the_packer_truncates(void) {
  check_packed(7.9F, -2.9F, false, 7, -2);
  check_packed(4, -0.9F, false, 4, 0); /* with its sign kept, that would be -infinity */
  check_packed(4, 3 - 1.0F / 32, true, 4, 3);
  check_packed(7.97F, 3, false, 8, 2); /* the early rounding reaches the next exponent */
  check_packed(7.97F, 3, true, 7, 3);
}

static void test_small_tiles_keep_their_places(void) {
  float values[SIM_TILE_SIZE], kept[SIM_TILE_SIZE];
  for (uint32_t i = 0; i < SIM_TILE_SIZE; i++) values[i] = (float)((i + i / 16) % 7 + 1);
  for (tanto_data_format format = 0; (int)format < SIM_FORMATS; format++) {
    for (uint32_t i = 0; i < 12; i++) {
      sim_tile_shape shape = {(uint8_t)(1 << i / 2), (uint8_t)(16 << i % 2)};
      uint32_t full[SIM_TILE_SIZE], small[SIM_TILE_SIZE];
      sim_from_floats(full, format, values, SIM_TILE_SIZE);
      sim_tile_shrink(small, full, format, shape);
      sim_tile_expand(full, small, format, shape);
      sim_to_floats(kept, full, format, SIM_TILE_SIZE);
      for (uint32_t row = 0; row < SIM_TILE_SIDE; row++) {
        for (uint32_t column = 0; column < SIM_TILE_SIDE; column++) {
          uint32_t at = sim_tile_offset(row, column);
          CHECK(kept[at] == (row < shape.height && column < shape.width ? values[at] : 0));
        }
      }
    }
  }
}

int main(void) {
  test_the_packer_truncates();
  test_small_tiles_keep_their_places();
}
