/* The chip's pack to bfloat4_b rounds to bfloat8_b, and then truncates. */
#include "sim/engine/ieee/convert.h"
#include "spec/support/check.h"

/* The two numbers share an exponent, and must come back as `a` and `b`. */
static void check_packed(float largest, float other, bool precise, float a, float b) {
  float tile[SIM_TILE_SIZE] = {largest, other}, kept[SIM_TILE_SIZE];
  uint8_t packed[576];
  sim_pack_as_bfloat4_b(packed, tile, precise);
  sim_to_floats(kept, packed, TANTO_BFLOAT4_B, SIM_TILE_SIZE);
  CHECK(kept[0] == a && kept[1] == b && kept[2] == 0);
}

/* If the largest number is from 4 to 8, bfloat8_b counts in sixteenths, and bfloat4_b in ones. */
int main(void) {
  check_packed(7.9F, -2.9F, false, 7, -2);
  check_packed(4, -0.9F, false, 4, 0); /* with its sign kept, that would be -infinity */
  check_packed(4, 3 - 1.0F / 32, true, 4, 3);
  check_packed(7.97F, 3, false, 8, 2); /* the early rounding reaches the next exponent */
  check_packed(7.97F, 3, true, 7, 3);
  return 0;
}
