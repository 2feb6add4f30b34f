#include "sim/engine/silicon/reduce.h"

#include <string.h>

#include "sim/engine/sign_magnitude.h"
#include "sim/engine/silicon/sfpu.h"

enum { SIDE = SIM_FACE_SIDE, FACES = 4 };

#define ONE 0x3F800000U

typedef struct reduction {
  const sim_fpu_step *step;
  const silicon_fpu *fpu;
  sim_tile data;
  silicon_line weights[FACES + 1]; /* for each face, and then for a whole tile's partial results */
} reduction;

static silicon_line line_of(uint32_t word) {
  silicon_line line;
  for (size_t i = 0; i < SIDE; i++) line.words[i] = word;
  return line;
}

/* A cleared slot is 0 to a sum, and all ones, the lowest, to a maximum. */
static silicon_line cleared(const reduction *r) {
  return line_of(r->step->op == SIM_MAX ? UINT32_MAX : 0);
}

static silicon_line read_line(const reduction *r, sim_target from, size_t face, size_t stride) {
  silicon_line line = cleared(r);
  for (size_t i = 0; i < SIDE && !from.empty; i++)
    line.words[i] = from.tile->words[face * SIM_FACE_SIZE + i * stride];
  return line;
}

static void write_line(sim_tile *to, size_t face, size_t stride, const silicon_line *line) {
  for (size_t i = 0; i < SIDE; i++) to->words[face * SIM_FACE_SIZE + i * stride] = line->words[i];
}

static void pool_faces(const reduction *r, silicon_line *line, size_t first, size_t end,
                       size_t stride) {
  for (size_t face = first; face < sim_min(end, r->step->faces); face += stride)
    silicon_current_loops()->pool(line, r->step->op, &r->data.words[face * SIM_FACE_SIZE],
                                  r->weights[face].words, r->fpu);
}

/* Only a source register can turn a row into a column, which this leaves in `to`. */
static void turn(sim_tile *to, const silicon_line *line, sim_width width) {
  memset(to, 0, sizeof *to);
  write_line(to, 0, SIDE, line);
  silicon_current_loops()->load(to, (sim_source){to, TANTO_FLOAT32, width});
}

static void reduce_columns(const reduction *r, sim_target to) {
  for (size_t face = 0; face < sim_min(2, r->step->faces); face++) {
    silicon_line line = read_line(r, to, face, 1);
    pool_faces(r, &line, face, FACES, 2);
    write_line(to.tile, face, 1, &line);
  }
}

/* The chip keeps the running results in each left face's first row, and Tanto in its column. */
static void reduce_rows(reduction *r, sim_target to) {
  const sim_fpu_step *step = r->step;
  sim_width width = step->a.width == SIM_AS_BFLOAT16 ? SIM_AS_BFLOAT16 : step->b.width;
  sim_tile_turn(&r->data, SIM_TURN_WITHIN);
  for (size_t face = 0; face < step->faces; face += 2) {
    silicon_line line = read_line(r, to, face, step->as_chip ? 1 : SIDE);
    sim_tile column;
    pool_faces(r, &line, face, face + 2, 1);
    if (!step->keeps_sums) {
      turn(&column, &line, width);
      silicon_current_loops()->move(&column, width, SIM_ADD_ZERO);
      line = read_line(r, (sim_target){&column}, 0, SIDE);
    }
    write_line(to.tile, face, SIDE, &line);
    if (step->as_chip) write_line(to.tile, face, 1, &line);
  }
}

static void reduce_tile(const reduction *r, sim_target to) {
  silicon_line partial = cleared(r), line = read_line(r, to, 0, 1);
  sim_tile column;
  pool_faces(r, &partial, 0, FACES, 1);
  turn(&column, &partial, r->step->a.width);
  silicon_current_loops()->pool(&line, r->step->op, column.words, r->weights[FACES].words, r->fpu);
  to.tile->words[0] = line.words[0];
}

static void reduce_onto(reduction *r, sim_target to) {
  if (to.empty) memset(to.tile, 0, sizeof *to.tile);
  if (r->step->part == SIM_FIRST_ROW) reduce_columns(r, to);
  else if (r->step->part == SIM_FIRST_COLUMN) reduce_rows(r, to);
  else reduce_tile(r, to);
}

/* The FPU cannot scale a maximum as Tanto does, so the SFPU does that to each tile's. */
static void scale_maxima(reduction *r, sim_target to, uint32_t scale) {
  sim_tile own;
  sim_target aside = {&own, to.precision, true};
  reduce_onto(r, aside);
  silicon_sfpu_apply(aside, SIM_SFPU_mul_scalar, scale);
  if (to.empty) memset(to.tile, 0, sizeof *to.tile);
  for (uint32_t i = 0; i < sim_part_size(r->step->part); i++) {
    uint32_t at = sim_part_offset(r->step->part, i), *held = &to.tile->words[at];
    if (to.empty || sim_sign_magnitude_rank(own.words[at]) > sim_sign_magnitude_rank(*held))
      *held = own.words[at];
  }
}

void silicon_reduce(sim_target to, const sim_fpu_step *step, const silicon_fpu *fpu) {
  reduction r;
  sim_tile scaler;
  r.step = step;
  r.fpu = fpu;
  silicon_current_loops()->load(&r.data, step->a);
  silicon_current_loops()->load(&scaler, step->b);
  uint32_t scale = scaler.words[0];
  for (size_t face = 0; face < FACES; face++)
    r.weights[face] = step->as_chip ? read_line(&r, (sim_target){&scaler}, face, 1)
                                    : line_of(step->op == SIM_MAX ? ONE : scale);
  r.weights[FACES] = step->as_chip ? r.weights[step->faces - 1] : line_of(ONE);
  if (!step->as_chip && step->op == SIM_MAX && scale != ONE) scale_maxima(&r, to, scale);
  else reduce_onto(&r, to);
}
