#include "sim/engine/ieee/fpu_step.h"

#include <math.h>

#include "sim/engine/ieee/integer.h"
#include "sim/engine/sign_magnitude.h"

enum { SIDE = SIM_FACE_SIDE };

/* Widens an operand as if into a source register, without rounding. The chip's integers become
   floats, in which a tile's sums and products of bytes are exact. */
static void load(sim_tile *to, sim_source from, bool as_chip) {
  ieee_current_loops()->widen[from.format](to, from.data, SIM_TILE_SIZE);
  if (!as_chip || !sim_is_integer(from.format)) return;
  bool is_signed = sim_is_signed(from.format);
  SIM_EACH_ELEMENT(i) {
    uint32_t byte = to->words[i] & UINT8_MAX;
    to->floats[i] = is_signed && byte > INT8_MAX ? -(float)(byte & INT8_MAX) : (float)byte;
  }
}

static void add_integers(sim_target to, const sim_tile *terms) {
  SIM_EACH_ELEMENT(i)
    to.tile->words[i] =
        sim_sign_magnitude_add(to.empty ? 0 : to.tile->words[i], (int32_t)terms->floats[i]);
}

/* The multipliers take the leading bits of each operand in their first pass. They have room for 5
   of source A's significand and 7 of source B's, and for an integer, of its 8 and its 10. */
static void keep_leading_bits(sim_tile *tile, bool is_source_a, bool integers) {
  if (!integers) {
    uint32_t kept = is_source_a ? 0xFFF80000U : 0xFFFE0000U;
    SIM_EACH_ELEMENT(i) tile->words[i] &= kept;
    return;
  }
  int32_t unit = is_source_a ? 32 : 16;
  SIM_EACH_ELEMENT(i) tile->floats[i] -= (float)((int32_t)tile->floats[i] % unit);
}

/* Whether a fidelity's last pass takes only the leading bits of this source. */
static bool is_cut(sim_fidelity fidelity, bool is_source_a) {
  return fidelity == SIM_LOFI || fidelity == (is_source_a ? SIM_HIFI3 : SIM_HIFI2);
}

typedef void fpu_loop(sim_target to, const sim_fpu_step *step, const sim_tile *source_a,
                      const sim_tile *source_b);

/* LoFi multiplies only the leading bits. HiFi2 adds the rest of A, and HiFi3 also adds the rest of
   B times the leading bits of A. This overwrites both source tiles. */
static void multiply(sim_target to, const sim_fpu_step *step, fpu_loop *loop, sim_tile *source_a,
                     sim_tile *source_b) {
  bool integers = sim_is_integer(step->a.format);
  if (step->fidelity == SIM_HIFI3) {
    sim_tile leading = *source_b;
    keep_leading_bits(&leading, false, integers);
    loop((sim_target){to.tile, TANTO_FLOAT32, to.empty}, step, source_a, &leading);
    to.empty = false;
    /* Infinities and NaNs have had their whole effect in the first pass. */
    SIM_EACH_ELEMENT(i) {
      if (!isfinite(source_a->floats[i])) source_a->floats[i] = 0;
      float rest = source_b->floats[i] - leading.floats[i];
      source_b->floats[i] = isfinite(rest) ? rest : 0;
    }
  }
  if (is_cut(step->fidelity, true)) keep_leading_bits(source_a, true, integers);
  if (is_cut(step->fidelity, false)) keep_leading_bits(source_b, false, integers);
  loop(to, step, source_a, source_b);
}

static void run(sim_target to, const sim_fpu_step *step, fpu_loop *loop, bool multiplies,
                sim_tile *source_a, sim_tile *source_b) {
  sim_tile terms;
  bool integers = sim_is_integer(step->a.format);
  sim_target floats = integers ? (sim_target){&terms, TANTO_FLOAT32, .empty = true} : to;
  if (multiplies) multiply(floats, step, loop, source_a, source_b);
  else loop(floats, step, source_a, source_b);
  if (integers) add_integers(to, &terms);
}

/* The commonest steps need no source registers. */
static bool is_direct(const sim_fpu_step *step) {
  return step->a.format == TANTO_BFLOAT16 && step->b.format == TANTO_BFLOAT16 &&
         (step->op != SIM_MUL || step->fidelity == SIM_HIFI4) && step->part == SIM_WHOLE;
}

static void eltwise_loop(sim_target to, const sim_fpu_step *step, const sim_tile *source_a,
                         const sim_tile *source_b) {
  ieee_current_loops()->eltwise(to, step, source_a, source_b, false);
}

void ieee_eltwise(sim_target to, const sim_fpu_step *step) {
  if (is_direct(step)) {
    ieee_current_loops()->eltwise(to, step, step->a.data, step->b.data, true);
    return;
  }
  sim_tile left, right;
  load(&left, step->a, step->as_chip);
  load(&right, step->b, step->as_chip);
  sim_tile_spread(&right, step->part);
  if (sim_is_integer(step->a.format) && !step->as_chip)
    sim_integer_eltwise(to, step->op, &left, &right);
  else run(to, step, eltwise_loop, step->op == SIM_MUL, &left, &right);
}

/* The left operand goes through source B. */
static void matmul_loop(sim_target to, const sim_fpu_step *step, const sim_tile *source_a,
                        const sim_tile *source_b) {
  (void)step;
  ieee_current_loops()->matmul(to, (ieee_factor){(sim_tile *)source_b},
                               (ieee_factor){(sim_tile *)source_a});
}

static void load_factor(sim_tile *to, sim_source from, const sim_fpu_step *step, bool is_right) {
  sim_tile upright;
  bool turns = is_right && step->transposes;
  load(turns ? &upright : to, from, step->as_chip);
  if (turns) sim_tile_transpose(to, &upright);
}

/* Prepares an operand of floats, for a fidelity that needs only one pass. */
SIM_INLINE ieee_factor factor_of(sim_source from, const sim_fpu_step *step, bool is_right,
                                 sim_tile *room) {
  bool cuts = is_cut(step->fidelity, is_right);
  if (from.format == TANTO_BFLOAT16 && !cuts && !(is_right && step->transposes))
    return (ieee_factor){room, from.data};
  load_factor(room, from, step, is_right);
  if (cuts) keep_leading_bits(room, is_right, false);
  return (ieee_factor){room};
}

void ieee_matmul(sim_target to, const sim_fpu_step *step) {
  sim_tile left, right;
  if (step->fidelity != SIM_HIFI3 && !sim_is_integer(step->a.format)) {
    /* ieee_matmul_block would do for one tile too, but its loops make a product slower. */
    ieee_current_loops()->matmul(to, factor_of(step->a, step, false, &left),
                                 factor_of(step->b, step, true, &right));
    return;
  }
  load_factor(&left, step->a, step, false);
  load_factor(&right, step->b, step, true);
  run(to, step, matmul_loop, true, &right, &left);
}

/* Prepares each tile only once. Those of the shorter side are kept for the whole block. */
void ieee_matmul_block(const sim_target *to, const sim_fpu_step *step, ieee_tiles left,
                       ieee_tiles right) {
  bool keeps_right = right.count <= left.count;
  ieee_tiles shorter = keeps_right ? right : left, longer = keeps_right ? left : right;
  sim_tile rooms[IEEE_MOST_KEPT], room;
  ieee_factor kept[IEEE_MOST_KEPT];
  for (uint32_t i = 0; i < shorter.count; i++)
    kept[i] = factor_of(shorter.tiles[i], step, keeps_right, &rooms[i]);
  for (uint32_t j = 0; j < longer.count; j++) {
    ieee_factor passing = factor_of(longer.tiles[j], step, !keeps_right, &room);
    for (uint32_t i = 0; i < shorter.count; i++) {
      if (keeps_right) ieee_current_loops()->matmul(to[j * right.count + i], passing, kept[i]);
      else ieee_current_loops()->matmul(to[i * right.count + j], kept[i], passing);
      passing.narrow = kept[i].narrow = NULL;
    }
  }
}

static void scaled_loop(sim_target to, const sim_fpu_step *step, const sim_tile *from,
                        const sim_tile *scaler) {
  ieee_current_loops()->reduce(to, step->op, step->part, from, scaler->floats[0]);
}

/* A maximum only adds the weight's exponent to each element's. */
static float weight_for(sim_fpu_op op, float weight) {
  return op == SIM_MAX ? sim_float_of(sim_bits_of(weight) & 0x7F800000U) : weight;
}

/* A weight of 0 leaves its element out, whatever that holds. */
static float weighed(sim_fpu_op op, float x, float weight) {
  if (weight == 0) return op == SIM_MAX ? -INFINITY : 0;
  return x * weight;
}

static bool has_one_weight(const sim_tile *scaler) {
  uint32_t differences = 0;
  for (size_t face = 0; face < SIM_TILE_SIZE; face += SIM_FACE_SIZE)
    for (size_t i = 0; i < SIDE; i++) differences |= scaler->words[face + i] ^ scaler->words[0];
  return differences == 0;
}

static void weigh_and_reduce(sim_target to, const sim_fpu_step *step, const sim_tile *from,
                             const sim_tile *scaler) {
  sim_fpu_op op = step->op;
  float first = weight_for(op, scaler->floats[0]);
  if (op == SIM_ADD && to.empty) memset(to.tile, 0, sizeof *to.tile); /* so that no sum is -0 */
  to.empty &= op == SIM_MAX;
  if (step->faces == 4 && first != 0 && has_one_weight(scaler)) {
    ieee_current_loops()->reduce(to, op, step->part, from, first);
    return;
  }
  sim_tile tile;
  SIM_EACH_ELEMENT(i) {
    size_t face = i / SIM_FACE_SIZE, k = step->part == SIM_FIRST_COLUMN ? i : i / SIDE;
    float weight = face < step->faces ? scaler->floats[face * SIM_FACE_SIZE + k % SIDE] : 0;
    tile.floats[i] = weighed(op, from->floats[i], weight_for(op, weight));
  }
  ieee_current_loops()->reduce(to, op, step->part, &tile, 1);
}

/* The chip reduces a whole tile to 16 partial results, and those by the last face's weights. */
static void reduce_twice(sim_target to, const sim_fpu_step *step, sim_tile *from,
                         sim_tile *scaler) {
  sim_fpu_step columns = *step, last = *step;
  sim_tile partial, weights;
  memset(&weights, 0, sizeof weights);
  memcpy(&weights, &scaler->floats[(size_t)(step->faces - 1) * SIM_FACE_SIZE],
         SIDE * sizeof(float));
  columns.part = SIM_FIRST_ROW;
  run((sim_target){&partial, TANTO_FLOAT32, true}, &columns, weigh_and_reduce, step->op != SIM_MAX,
      from, scaler);
  for (size_t i = 0; i < SIDE; i++) {
    float left = partial.floats[i], right = partial.floats[SIM_FACE_SIZE + i];
    float greater = left > right || isnan(left) ? left : right;
    from->floats[i * SIDE] = step->op == SIM_MAX ? greater : left + right;
    for (size_t j = 1; j < SIDE; j++)
      from->floats[i * SIDE + j] = step->op == SIM_MAX ? -INFINITY : 0;
  }
  last.faces = 1;
  run(to, &last, weigh_and_reduce, step->op != SIM_MAX, from, &weights);
}

/* The chip gathers a row reduction in the first row of each left face, and then copies that down
   the first column. */
static void copy_row_results(sim_tile *tile, uint32_t faces, bool to_column) {
  for (size_t face = 0; face < faces; face += 2) {
    uint32_t *corner = &tile->words[face * SIM_FACE_SIZE];
    for (size_t i = 1; i < SIDE; i++)
      corner[to_column ? i * SIDE : i] = corner[to_column ? i : i * SIDE];
  }
}

void ieee_reduce(sim_target to, const sim_fpu_step *step) {
  sim_tile tile, scaler;
  bool multiplies = step->op != SIM_MAX;
  load(&tile, step->a, step->as_chip);
  if (!step->as_chip && !sim_is_block(step->b.format) && step->fidelity == SIM_HIFI4)
    ieee_current_loops()->widen[step->b.format](&scaler, step->b.data, 1);
  else load(&scaler, step->b, step->as_chip);

  if (!step->as_chip && sim_is_integer(step->a.format)) {
    sim_integer_reduce(to, step->op, step->part, &tile, scaler.words[0],
                       sim_is_signed(step->a.format));
  } else if (!step->as_chip) {
    run(to, step, scaled_loop, multiplies, &tile, &scaler);
  } else if (step->part == SIM_FIRST_ELEMENT) {
    reduce_twice(to, step, &tile, &scaler);
  } else {
    bool by_rows = step->part == SIM_FIRST_COLUMN;
    if (by_rows && !to.empty) copy_row_results(to.tile, step->faces, true);
    run(to, step, weigh_and_reduce, multiplies, &tile, &scaler);
    if (by_rows) copy_row_results(to.tile, step->faces, false);
  }
}
