/* power_dst and logsigmoid use quick estimates when DST holds bfloat16. Each result must still be
   the rounding of what a 32-bit DST gets. With any argument, this program also tries power_dst on
   every pair of bfloat16 values, which takes minutes. */
#include <math.h>

#include "sim/base/random.h"
#include "sim/engine/ieee/convert.h"
#include "sim/engine/ieee/engine.h"
#include "spec/support/check.h"
#include "spec/support/paths.h"

enum { VALUES = 1 << 16, RANDOM_TILES = 256 };

static sim_tile a, b;

static void check_tile(sim_sfpu_id op, unsigned mode) {
  sim_tile quick, precise;
  sim_sfpu_step step = {&sim_sfpu_ops[op], TANTO_FLOAT32, {{&a}, {&b}}, .mode = mode};
  sim_ieee_engine.sfpu((sim_target){&quick, TANTO_BFLOAT16}, &step);
  sim_ieee_engine.sfpu((sim_target){&precise, TANTO_FLOAT32}, &step);
  SIM_EACH_ELEMENT(i) {
    uint32_t expected = (uint32_t)sim_bfloat16_of(precise.floats[i]) << 16;
    if (quick.words[i] != expected)
      fprintf(stderr, "%s(%a, %a) in mode %u\n", step.op->name, a.floats[i], b.floats[i], mode);
    CHECK_EQUAL(quick.words[i], expected);
  }
}

static void check_every_first(sim_sfpu_id op, unsigned mode, float second) {
  SIM_EACH_ELEMENT(i) b.floats[i] = second;
  for (uint32_t first = 0; first < VALUES; first += SIM_TILE_SIZE) {
    SIM_EACH_ELEMENT(i) a.words[i] = (first + (uint32_t)i) << 16;
    check_tile(op, mode);
  }
}

/* The tiles mix zeroes and negative bases with ordinary numbers. Half of them have more fraction
   bits than bfloat16 can hold. */
static void check_random_tiles(unsigned mode) {
  uint64_t state = 1;
  for (int tile = 0; tile < RANDOM_TILES; tile++) {
    uint32_t kept = tile % 2 ? 0x807FFFFF : 0x807F0000;
    SIM_EACH_ELEMENT(i) {
      uint64_t bits = sim_random(&state);
      a.words[i] = ((uint32_t)bits & kept) | (124 + sim_random_below(&state, 6)) << 23;
      b.words[i] = ((uint32_t)(bits >> 32) & kept) | (124 + sim_random_below(&state, 8)) << 23;
      if (i % 37 == 0) a.words[i] &= 0x80000000;
      if (tile % 3 == 0) a.floats[i] = fabsf(a.floats[i]);
      if (tile % 3 == 1) b.floats[i] = rintf(b.floats[i]);
    }
    check_tile(SIM_SFPU_power_dst, mode);
    check_tile(SIM_SFPU_logsigmoid, mode);
  }
}

int main(int count, char **arguments) {
  const float exponents[] = {0,   1,         2,           -3,      0.5F,      -0.3F, 7.25F,
                             101, 0x1p-130F, 0x1p23F + 1, 0x1p25F, -INFINITY, NAN};
  (void)arguments;
  for (uint32_t y = 0; count > 1 && y < VALUES; y++)
    check_every_first(SIM_SFPU_power_dst, SIM_SFPU_PRECISE, sim_float_of(y << 16));
  EACH_PATH(path) {
    for (unsigned mode = SIM_SFPU_PRECISE; mode <= SIM_SFPU_METAL; mode++) {
      for (size_t i = 0; i < SIM_COUNT(exponents); i++)
        check_every_first(SIM_SFPU_power_dst, mode, exponents[i]);
      check_every_first(SIM_SFPU_logsigmoid, mode, 0.25F);
      check_random_tiles(mode);
    }
  }
  return 0;
}
