#include "sim/compute/tabled.h"

#include <stdlib.h>
#include <xxhash.h>

#include "sim/base/ahead.h"
#include "sim/engine/ieee/engine.h"

/* A table is filled one band at a time: see `bands_of`. A band costs as much as two tiles, and is
   filled only after many tiles have missed. So a launch that ends just then loses a tenth at
   most. */
enum { VALUES = 1 << 16, MISSES_FOR_TABLE = 128, MISSES_FOR_BAND = 16 };

typedef struct table {
  sim_shelved shelved;
  atomic_uint claimed, made; /* sets of bands; the others' pages stay untouched */
  uint32_t results[VALUES];
} table;

/* Everything that a result depends on, except the element. */
typedef struct formula {
  const sim_engine *engine;
  uint32_t op, mode, precision, params[3];
} formula;

typedef struct function {
  sim_shelved shelved;
  formula formula;
  atomic_uint misses;
  _Atomic(table *) table;
} function;

/* One element is enough to turn most tiles of float32 away. */
static bool is_worth_a_table(const sim_sfpu_step *step) {
  const sim_sfpu_op *op = step->op;
  const sim_tile *tile = step->from[0].data;
  return op->is_costly && op->takes == SIM_TAKES_FLOATS && op->shape != SIM_SHAPE_SEEDED && tile &&
         !step->from[1].data && (uint16_t)tile->words[0] == 0;
}

/* Half of the shelf is left to SFPU code, which needs it more. */
static function *function_of(sim_shelf *shelf, const formula *wanted) {
  uint64_t key = XXH3_64bits(wanted, sizeof *wanted);
  function *f = NULL;
  while ((f = (function *)sim_shelf_find(shelf, key, f)))
    if (memcmp(&f->formula, wanted, sizeof *wanted) == 0) return f;
  f = sim_shelf_is_half_full(shelf) ? NULL : malloc(sizeof *f);
  if (!f) return NULL;
  *f = (function){{.key = key}, *wanted};
  sim_shelf_put(shelf, &f->shelved, sizeof *f);
  return f;
}

static void make_table(sim_shelf *shelf, function *f) {
  table *t = sim_shelf_is_half_full(shelf) ? NULL : malloc(sizeof *t);
  if (!t) return;
  t->shelved.key = 0;
  atomic_init(&t->claimed, 0);
  atomic_init(&t->made, 0);
  sim_shelf_put(shelf, &t->shelved, sizeof *t);
  atomic_store(&f->table, t);
}

static void make_band(table *t, const formula *of, sim_sfpu_step step, uint32_t band) {
  if (atomic_fetch_or(&t->claimed, 1U << band) >> band & 1) return;
  sim_tile tile;
  step.from[0].data = &tile;
  for (uint32_t first = band * SIM_TILE_SIZE; first < VALUES; first += VALUES / 2) {
    for (uint32_t i = 0; i < SIM_TILE_SIZE; i++) tile.words[i] = (first + i) << 16;
    of->engine->sfpu((sim_target){&tile, of->precision}, &step);
    memcpy(&t->results[first], &tile, sizeof tile);
  }
  atomic_fetch_or(&t->made, 1U << band);
}

/* The table's results, or NULL unless it has one for each of the step's elements. */
static const uint32_t *results_for(sim_shelf *shelf, const sim_engine *engine, sim_target to,
                                   const sim_sfpu_step *step) {
  const uint32_t *params = step->params;
  formula wanted = {
      engine, step->op->id, step->mode, to.precision, {params[0], params[1], params[2]}};
  function *f = function_of(shelf, &wanted);
  if (!f) return NULL;
  table *t = atomic_load(&f->table);
  if (!t) {
    if (atomic_fetch_add(&f->misses, 1) + 1 == MISSES_FOR_TABLE) make_table(shelf, f);
    return NULL;
  }
  uint32_t bands = ieee_current_loops()->bands_of(step->from[0].data);
  uint32_t missing = bands & ~atomic_load(&t->made);
  if (missing && atomic_fetch_add(&f->misses, 1) % MISSES_FOR_BAND == 0)
    make_band(t, &wanted, *step, 31 - (uint32_t)__builtin_clz(missing));
  return bands && !missing ? t->results : NULL;
}

/* Vector gathers are slower than this on many processors. */
static void look_up(sim_tile *to, const sim_tile *from, const uint32_t *results) {
  typedef uint16_t half __attribute__((may_alias));
  const uint8_t *ahead = sim_ahead_take(from);
  for (size_t first = 0; first < SIM_TILE_SIZE; first += SIM_TILE_SIDE) {
    __builtin_prefetch(ahead + 2 * first, 0, 2);
    const half *halves = (const half *)&from->words[first];
#pragma GCC unroll 32
    for (size_t i = 0; i < SIM_TILE_SIDE; i++) to->words[first + i] = results[halves[2 * i + 1]];
  }
}

void sim_tabled_sfpu(sim_shelf *shelf, const sim_engine *engine, sim_target to,
                     const sim_sfpu_step *step) {
  const uint32_t *results = is_worth_a_table(step) ? results_for(shelf, engine, to, step) : NULL;
  if (results) look_up(to.tile, step->from[0].data, results);
  else engine->sfpu(to, step);
}
