/* Each vector path that this processor has gives the portable path's bits. The digests that
   it prints are for comparing one processor with another. */
#include "sim/engine/ieee/convert.h"
#include "sim/engine/ieee/engine.h"
#include "sim/engine/silicon/engine.h"
#include "sim/engine/tilize.h"
#include "spec/support/fuzz.h"
#include "spec/support/paths.h"

enum { ROUNDS = 96, BFLOAT16_ROUNDS = 64 };

typedef struct inputs {
  sim_tile a, b, held;
  uint32_t round;
} inputs;

/* Any bits in a few rounds, where sums soon become NaN, and moderate numbers in the others. */
static uint32_t random_float(uint32_t round) {
  uint32_t word = draw(0);
  return round % 8 == 0 ? word : (word & 0x807FFFFF) | (120 + draw(12)) << 23;
}

/* Bit 0 of `mode` chooses a 32-bit DST, and bit 1 an empty slot. */
static sim_target target(sim_tile *tile, const inputs *in, uint32_t mode) {
  *tile = in->held;
  return (sim_target){tile, mode & 1 ? TANTO_FLOAT32 : TANTO_BFLOAT16, .empty = mode & 2};
}

/* The first rounds take every bfloat16 input. */
static sim_tile sfpu_input(const inputs *in) {
  sim_tile a = in->a;
  for (uint32_t i = 0; in->round < BFLOAT16_ROUNDS && i < SIM_TILE_SIZE; i++)
    a.words[i] = (in->round * SIM_TILE_SIZE + i) << 16;
  return a;
}

static void run_sfpu(sim_tile *out, const inputs *in, uint32_t variant) {
  sim_tile a = sfpu_input(in);
  uint32_t param = variant == SIM_SFPU_power ? in->round % 9 - 2 : in->b.words[0];
  sim_target to = target(out, in, in->round % 4 != 3);
  if (ieee_current_loops()->sfpu[variant])
    ieee_current_loops()->sfpu[variant](to, &a, &in->b, param);
}

/* Each op is precise and approximate, with other flags that change from round to round. */
static void run_metal_sfpu(sim_tile *out, const inputs *in, uint32_t variant) {
  sim_tile a = sfpu_input(in);
  unsigned flags =
      in->b.words[3] & (SIM_SFPU_FAST | SIM_SFPU_LEGACY | SIM_SFPU_SCALED | SIM_SFPU_UNBOUNDED);
  sim_sfpu_step step = {&sim_sfpu_ops[variant / 2],
                        TANTO_FLOAT32,
                        {{&a}, {&in->b}},
                        {in->b.words[0], in->b.words[1], in->b.words[2]},
                        .mode = SIM_SFPU_METAL | (variant & 1 ? SIM_SFPU_APPROXIMATE : 0) | flags};
  if (step.op->id == SIM_SFPU_round) step.params[0] = in->round % 9 - 4;
  if (step.op->id == SIM_SFPU_rdiv) step.params[1] = in->round % 3;
  ieee_current_loops()->metal_sfpu(target(out, in, in->round % 4 != 3), &step);
}

static void run_eltwise(sim_tile *out, const inputs *in, uint32_t variant) {
  ieee_current_loops()->eltwise(target(out, in, variant), &(sim_fpu_step){variant / 8}, &in->a,
                                &in->b, variant & 4);
}

static void run_matmul(sim_tile *out, const inputs *in, uint32_t variant) {
  sim_tile a = in->a, b = in->b;
  ieee_current_loops()->matmul(target(out, in, (variant + in->round / 8) % 4),
                               (ieee_factor){&a, variant & 2 ? (const void *)&in->a : NULL},
                               (ieee_factor){&b, variant & 2 ? (const void *)&in->b : NULL});
}

static void run_reduce(sim_tile *out, const inputs *in, uint32_t variant) {
  ieee_current_loops()->reduce(target(out, in, variant), variant & 4 ? SIM_MAX : SIM_ADD,
                               SIM_FIRST_ROW + variant / 8, &in->a, in->b.floats[0]);
}

static void run_dropout(sim_tile *out, const inputs *in, uint32_t variant) {
  uint64_t key = (uint64_t)in->a.words[0] << 32 | in->a.words[1];
  ieee_current_loops()->dropout(target(out, in, variant), key, in->round << 24, 1.25F);
}

/* Odd counts reach the loops' tails. A block format converts only in whole tiles. */
static void run_convert(sim_tile *out, const inputs *in, uint32_t variant) {
  tanto_data_format to = variant % SIM_FORMATS, from = variant / SIM_FORMATS;
  bool whole = sim_is_block(to) || sim_is_block(from);
  *out = in->held;
  sim_convert(out, to, &in->a, from, SIM_TILE_SIZE - (whole ? 0 : in->round));
}

static void run_high_halves(sim_tile *out, const inputs *in, uint32_t variant) {
  ieee_current_loops()->high_halves(target(out, in, variant).tile, &in->a);
}

static void run_tilize(sim_tile *out, const inputs *in, uint32_t variant) {
  uint32_t size = 1U << variant / 2;
  const uint8_t *from = (const uint8_t *)&in->a;
  if (variant & 1) sim_tilize((uint8_t *)out, from, 128, 4 / size, size);
  else sim_untilize((uint8_t *)out, 128, from, 4 / size, size);
}

/* Silicon numerics: each DST, with what its source registers may keep. */
static const struct {
  tanto_data_format precision;
  sim_width width;
} setups[] = {{TANTO_BFLOAT16, SIM_AS_BFLOAT16},
              {TANTO_FLOAT32, SIM_AS_TF32},
              {TANTO_FLOAT16, SIM_AS_FLOAT16},
              {TANTO_FLOAT32, SIM_AS_FLOAT16}};
static const tanto_data_format float_formats[] = {TANTO_FLOAT32, TANTO_BFLOAT16, TANTO_FLOAT16,
                                                  TANTO_BFLOAT8_B, TANTO_BFLOAT4_B};
enum { SETUPS = SIM_COUNT(setups), FLOAT_FORMATS = SIM_COUNT(float_formats) };

static sim_target silicon_target(sim_tile *tile, const inputs *in) {
  *tile = in->held;
  return (sim_target){tile, setups[in->b.words[0] % SETUPS].precision, in->b.words[1] % 4 == 0};
}

static sim_source silicon_source(const sim_tile *tile, const inputs *in, tanto_data_format format) {
  return (sim_source){tile, format, setups[in->b.words[0] % SETUPS].width};
}

static sim_fpu_step silicon_step(const inputs *in, sim_fpu_op op, sim_part part) {
  return (sim_fpu_step){op,
                        silicon_source(&in->a, in, TANTO_FLOAT32),
                        silicon_source(&in->b, in, TANTO_FLOAT32),
                        part,
                        .fidelity = SIM_LOFI + in->b.words[2] % 4,
                        .as_chip = true,
                        .faces = 4,
                        .keeps_zeroes = in->b.words[3] % 2};
}

static void run_silicon_unpack(sim_tile *out, const inputs *in, uint32_t variant) {
  sim_silicon_engine.unpack(silicon_target(out, in),
                            silicon_source(&in->a, in, float_formats[variant]), in->round % 3);
}

static void run_silicon_eltwise(sim_tile *out, const inputs *in, uint32_t variant) {
  sim_fpu_step step = silicon_step(in, variant, SIM_WHOLE);
  sim_silicon_engine.eltwise(silicon_target(out, in), &step);
}

static void run_silicon_matmul(sim_tile *out, const inputs *in, uint32_t variant) {
  sim_fpu_step step = silicon_step(in, variant, SIM_WHOLE);
  sim_silicon_engine.matmul(silicon_target(out, in), &step);
}

static void run_silicon_reduce(sim_tile *out, const inputs *in, uint32_t variant) {
  sim_fpu_step step =
      silicon_step(in, variant % 2 ? SIM_MAX : SIM_ADD, SIM_FIRST_ROW + variant / 2);
  sim_silicon_engine.reduce(silicon_target(out, in), &step);
}

static void run_silicon_store(sim_tile *out, const inputs *in, uint32_t variant) {
  silicon_current_loops()->store(silicon_target(out, in), &in->a, &in->b, variant);
}

static void run_silicon_pack(sim_tile *out, const inputs *in, uint32_t variant) {
  sim_pack_step step = {{&in->a, TANTO_FLOAT32},    silicon_target(out, in).precision,
                        float_formats[variant / 2], .relu = {in->b.words[2] % 4, 1},
                        .accumulates = variant % 2, .is_precise = in->b.words[3] % 2};
  sim_silicon_engine.pack(out, &step);
}

static const struct {
  const char *name;
  void (*run)(sim_tile *out, const inputs *in, uint32_t variant);
  uint32_t variants;
} cases[] = {
    {"sfpu", run_sfpu, SIM_SFPU_OP_COUNT},
    {"Metal's sfpu", run_metal_sfpu, 2 * SIM_SFPU_OP_COUNT},
    {"eltwise", run_eltwise, 24},
    {"matmul", run_matmul, 4},
    {"reduce", run_reduce, 24},
    {"dropout", run_dropout, 2},
    {"convert", run_convert, SIM_FORMATS *SIM_FORMATS},
    {"high halves", run_high_halves, 1},
    {"tilize", run_tilize, 6},
    {"silicon unpack", run_silicon_unpack, FLOAT_FORMATS},
    {"silicon eltwise", run_silicon_eltwise, 3},
    {"silicon matmul", run_silicon_matmul, 1},
    {"silicon reduce", run_silicon_reduce, 6},
    {"silicon store", run_silicon_store, SIM_ROUNDED_TO_TF32 + 1},
    {"silicon pack", run_silicon_pack, 2 * FLOAT_FORMATS},
};

static uint32_t digests[SIM_COUNT(cases)];

static bool agrees(size_t which, const inputs *in, uint32_t variant) {
  sim_tile portable, vector;
  sim_limit_path(SIM_PATH_PORTABLE);
  cases[which].run(&portable, in, variant);
  for (uint32_t i = 0; i < SIM_TILE_SIZE; i++) {
    uint32_t mixed = (digests[which] ^ portable.words[i]) * 0x9E3779B1;
    digests[which] = mixed ^ mixed >> 15;
  }
  for (sim_path path = SIM_PATH_AVX2; take_path(path); path++) {
    cases[which].run(&vector, in, variant);
    for (uint32_t i = 0; i < SIM_TILE_SIZE; i++) {
      if (vector.words[i] == portable.words[i]) continue;
      printf("%s %u, round %u, element %u: path %d gives %08x, and the portable one %08x\n",
             cases[which].name, variant, in->round, i, path, vector.words[i], portable.words[i]);
      return false;
    }
  }
  return true;
}

int main(void) {
  bool passed = true;
  for (inputs in = {.round = 0}; in.round < ROUNDS; in.round++) {
    for (uint32_t i = 0; i < SIM_TILE_SIZE; i++) {
      in.a.words[i] = random_float(in.round);
      in.b.words[i] = random_float(in.round);
      in.held.words[i] = random_float(in.round);
    }
    for (size_t which = 0; which < SIM_COUNT(cases); which++)
      for (uint32_t variant = 0; variant < cases[which].variants; variant++)
        passed &= agrees(which, &in, variant);
  }
  for (size_t which = 0; which < SIM_COUNT(cases); which++)
    printf("%s %08x\n", cases[which].name, digests[which]);
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
