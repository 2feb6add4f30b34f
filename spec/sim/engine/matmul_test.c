/* On each path, the product of two tiles equals a plain loop's. If DST holds a NaN in any one
   place, the result there is the standard quiet NaN. */
#include <math.h>

#include "sim/engine/ieee/engine.h"
#include "spec/support/check.h"
#include "spec/support/paths.h"

enum { QUIET_NAN = 0x7FC00000 };

static sim_tile a, b, held, expected;
static uint16_t narrow_a[SIM_TILE_SIZE], narrow_b[SIM_TILE_SIZE];

static void make_tiles(void) {
  for (uint32_t i = 0; i < SIM_TILE_SIZE; i++) {
    narrow_a[i] = (uint16_t)(0x3D00 + i * 37 % 1021);
    narrow_b[i] = (uint16_t)((i % 3 ? 0x3D00 : 0xBD00) + i * 91 % 1019);
    a.words[i] = (uint32_t)narrow_a[i] << 16;
    b.words[i] = (uint32_t)narrow_b[i] << 16;
    held.floats[i] = (float)i / 7;
  }
  for (uint32_t row = 0; row < SIM_TILE_SIDE; row++) {
    for (uint32_t column = 0; column < SIM_TILE_SIDE; column++) {
      float sum = held.floats[sim_tile_offset(row, column)];
      for (uint32_t k = 0; k < SIM_TILE_SIDE; k++)
        sum = fmaf(a.floats[sim_tile_offset(row, k)], b.floats[sim_tile_offset(k, column)], sum);
      expected.floats[sim_tile_offset(row, column)] = sum;
    }
  }
}

/* `is_narrow` has a bit for each operand that is given as bfloat16. */
static void check_product(uint32_t nan_at, uint32_t is_narrow) {
  sim_tile sums = held;
  sums.words[nan_at] = 0xFFC12345;
  sim_target to = {&sums, TANTO_FLOAT32};
  sim_tile rooms[2];
  ieee_current_loops()->matmul(
      to, is_narrow & 1 ? (ieee_factor){rooms, narrow_a} : (ieee_factor){&a},
      is_narrow & 2 ? (ieee_factor){rooms + 1, narrow_b} : (ieee_factor){&b});
  for (uint32_t i = 0; i < SIM_TILE_SIZE; i++)
    CHECK_EQUAL(sums.words[i], i == nan_at ? QUIET_NAN : expected.words[i]);
}

int main(void) {
  make_tiles();
  EACH_PATH(path)
  for (uint32_t i = 0; i < SIM_TILE_SIZE; i++) check_product(i, (i ^ i >> 4) & 3);
  return 0;
}
