/* A table gives its engine's bits for every bfloat16, serves nothing else, and is made only once it
   is likely to pay. */
#include "sim/compute/tabled.h"
#include "sim/engine/ieee/engine.h"
#include "sim/engine/silicon/engine.h"
#include "spec/support/check.h"

enum { TILES = 64, PATIENCE = 1000 };

static sim_shelf shelf;
static sim_tile input, output;
static uint32_t misses, tiles_for_tables;

/* These engines work only for a table. For a step that found none, they just count. */
static void watch(const sim_engine *engine, sim_target to, const sim_sfpu_step *step) {
  misses += to.tile == &output;
  tiles_for_tables += to.tile != &output;
  if (to.tile != &output) engine->sfpu(to, step);
}
static void watch_ieee(sim_target to, const sim_sfpu_step *step) {
  watch(&sim_ieee_engine, to, step);
}
static void watch_silicon(sim_target to, const sim_sfpu_step *step) {
  watch(&sim_silicon_engine, to, step);
}
static const sim_engine watched[] = {{.sfpu = watch_ieee}, {.sfpu = watch_silicon}};

typedef struct variant {
  unsigned mode;
  tanto_data_format precision;
  bool is_silicon;
  int changed_param; /* from 1 */
} variant;

/* Each differs from an earlier one in one way, so that a table found by too little would show. */
static const variant variants[] = {
    {SIM_SFPU_METAL, TANTO_BFLOAT16},
    {SIM_SFPU_PRECISE, TANTO_BFLOAT16},
    {SIM_SFPU_METAL | SIM_SFPU_APPROXIMATE, TANTO_BFLOAT16},
    {SIM_SFPU_METAL | SIM_SFPU_FAST | SIM_SFPU_SCALED, TANTO_BFLOAT16},
    {SIM_SFPU_METAL, TANTO_FLOAT32},
    {SIM_SFPU_METAL, TANTO_BFLOAT16, .is_silicon = true},
    {SIM_SFPU_METAL, TANTO_BFLOAT16, .changed_param = 1},
    {SIM_SFPU_METAL, TANTO_BFLOAT16, .changed_param = 2},
    {SIM_SFPU_METAL, TANTO_BFLOAT16, .changed_param = 3},
};

static sim_sfpu_step step_for(sim_sfpu_id op, variant v) {
  sim_sfpu_step step = {
      &sim_sfpu_ops[op],
      TANTO_FLOAT32,
      {{&input, TANTO_FLOAT32}},
      {op == SIM_SFPU_power ? 3 : sim_bits_of(1.5F), sim_bits_of(2), sim_bits_of(0.75F)},
      .mode = v.mode};
  if (v.changed_param) step.params[v.changed_param - 1] += op == SIM_SFPU_power ? 2 : 1 << 22;
  return step;
}

static bool is_looked_up(const sim_sfpu_step *step, variant v) {
  uint32_t before = misses;
  sim_tabled_sfpu(&shelf, &watched[v.is_silicon], (sim_target){&output, v.precision}, step);
  return misses == before;
}

static bool is_ever_looked_up(const sim_sfpu_step *step, variant v) {
  for (int i = 0; i < PATIENCE; i++)
    if (is_looked_up(step, v)) return true;
  return false;
}

/* All the tiles together have each bfloat16 once, and each of them spans two bands. */
static void fill_input(uint32_t tile) {
  SIM_EACH_ELEMENT(i)
    input.words[i] = (tile * SIM_TILE_SIZE + (uint32_t)(i * 7 % SIM_TILE_SIZE) + 500) << 16;
}

static void check_every_value(sim_sfpu_id op, variant v) {
  sim_sfpu_step step = step_for(op, v);
  for (uint32_t tile = 0; tile < TILES; tile++) {
    sim_tile expected;
    fill_input(tile);
    (v.is_silicon ? &sim_silicon_engine : &sim_ieee_engine)
        ->sfpu((sim_target){&expected, v.precision}, &step);
    CHECK(is_ever_looked_up(&step, v));
    if (memcmp(output.words, expected.words, sizeof output.words) == 0) continue;
    fprintf(stderr, "%s differs in mode %u, in tile %u\n", step.op->name, v.mode, tile);
    exit(EXIT_FAILURE);
  }
}

static void check_every_op(void) {
  uint32_t tabled = 0;
  SIM_EACH_SFPU_OP(op) {
    bool is_unary = op->shape <= SIM_SHAPE_EXPONENT || op->shape == SIM_SHAPE_SCALARS ||
                    op->id == SIM_SFPU_real_power;
    bool has_function = ieee_portable_loops.sfpu[op->id];
    if (!op->is_costly || !((is_unary && has_function) || op->id == SIM_SFPU_i1)) continue;
    for (size_t i = 0; i < SIM_COUNT(variants); i++)
      if ((has_function || variants[i].mode) &&
          (op->shape != SIM_SHAPE_SLOT || !variants[i].changed_param))
        check_every_value(op->id, variants[i]);
    sim_shelf_clear(&shelf);
    tabled++;
  }
  CHECK(tabled >= 35);
}

static void check_what_no_table_serves(void) {
  variant v = variants[1];
  sim_sfpu_step step = step_for(SIM_SFPU_exp, v);
  fill_input(15);
  CHECK(is_ever_looked_up(&step, v));
  SIM_EACH_ELEMENT(i) {
    uint32_t word = input.words[i];
    input.words[i] = word | 1U << i % 16;
    CHECK(!is_looked_up(&step, v));
    input.words[i] = word ^ 1U << 29;                /* in a band that was not made */
    if (i % 69 == 0) CHECK(!is_looked_up(&step, v)); /* too seldom to have it made */
    input.words[i] = word;
  }
  step = step_for(SIM_SFPU_dropout, v);
  CHECK(!is_ever_looked_up(&step, v));
  step = step_for(SIM_SFPU_power_dst, v);
  step.from[1] = step.from[0];
  CHECK(!is_ever_looked_up(&step, v));
  sim_shelf_clear(&shelf);
}

static void check_costs(void) {
  variant v = variants[1];
  sim_sfpu_step step = step_for(SIM_SFPU_elu, v);
  SIM_EACH_ELEMENT(i) input.words[i] = (uint32_t)i << 22;
  for (misses = tiles_for_tables = 0; !is_looked_up(&step, v);) {
    CHECK(tiles_for_tables * 9 <= misses);
    CHECK(misses > 100 || shelf.bytes < 1024);
  }
  CHECK_EQUAL(tiles_for_tables, TILES);

  /* A parameter that keeps changing leaves room on the shelf. */
  fill_input(15);
  for (step.params[0] = 0; step.params[0] < 2000; step.params[0]++)
    for (int i = 0; i < (step.params[0] < 100 ? 140 : 1); i++) is_looked_up(&step, v);
  CHECK(!sim_shelf_is_full(&shelf));
  sim_shelf_clear(&shelf);
}

int main(void) {
  check_every_op();
  for (sim_path path = SIM_PATH_PORTABLE; path <= SIM_PATH_AVX512; path++) {
    sim_limit_path(path);
    check_every_value(SIM_SFPU_tanh, variants[1]);
    sim_shelf_clear(&shelf);
    check_what_no_table_serves();
  }
  check_costs();
  return 0;
}
