/* The FPU's elementwise ops and reductions. The order of each sum does not depend on LANES. */

SIM_INLINE floats combine(sim_fpu_op op, floats a, floats b) {
  switch (op) {
  case SIM_ADD: return a + b;
  case SIM_SUB: return a - b;
  case SIM_MUL: return a * b;
  default: return greater(a, b);
  }
}

SIM_INLINE void eltwise_loop(sim_target to, sim_fpu_op op, const void *a, const void *b,
                             bool bfloat16, float zero) {
  const uint8_t *ahead[] = {sim_ahead_take(a), sim_ahead_take(b)};
  for (size_t first = 0; first < SIM_TILE_SIZE; first += SIM_TILE_SIDE) {
    __builtin_prefetch(ahead[0] + 2 * first, 0, 2);
    __builtin_prefetch(ahead[1] + 2 * first, 0, 2);
#pragma GCC unroll 4
    for (size_t lane = 0; lane < SIM_TILE_SIDE; lane += LANES) {
      size_t i = first + lane;
      floats x = bfloat16 ? combine(op, load_bfloat16(a, i), load_bfloat16(b, i))
                          : combine(op, load(a, i), load(b, i));
      put(to, i, (to.empty ? splat(zero) : load(to.tile, i)) + x);
    }
  }
}

/* The commonest case gets a loop with no test in it. */
SIM_INLINE void eltwise_of(sim_target to, sim_fpu_op op, const void *a, const void *b,
                           bool bfloat16, float zero) {
  if (bfloat16 && to.empty && to.precision == TANTO_BFLOAT16)
    eltwise_loop((sim_target){to.tile, TANTO_BFLOAT16, true}, op, a, b, true, zero);
  else eltwise_loop(to, op, a, b, bfloat16, zero);
}

/* The chip adds each result onto +0, and so never gives -0. Adding onto -0 changes nothing. */
static void eltwise(sim_target to, const sim_fpu_step *step, const void *a, const void *b,
                    bool bfloat16) {
  float zero = step->as_chip ? 0.0F : -0.0F;
  if (step->op == SIM_ADD) eltwise_of(to, SIM_ADD, a, b, bfloat16, zero);
  else if (step->op == SIM_SUB) eltwise_of(to, SIM_SUB, a, b, bfloat16, zero);
  else eltwise_of(to, SIM_MUL, a, b, bfloat16, zero);
}

/* One value for each column. Pairwise, which loses the least. */
SIM_INLINE void fold_rows(float *line, sim_fpu_op op, const sim_tile *from) {
  for (uint32_t column = 0; column < SIM_TILE_SIDE; column += LANES) {
    floats rows[SIM_FACE_SIDE];
#pragma GCC unroll 16
    for (uint32_t r = 0; r < SIM_FACE_SIDE; r++)
      rows[r] = combine(op, load(from, sim_tile_offset(r, column)),
                        load(from, sim_tile_offset(r + SIM_FACE_SIDE, column)));
    for (uint32_t half = SIM_FACE_SIDE / 2; half > 0; half /= 2)
      for (uint32_t r = 0; r < half; r++) rows[r] = combine(op, rows[r], rows[r + half]);
    store(line, column, rows[0]);
  }
}

SIM_INLINE void reduce_by(sim_target to, sim_fpu_op op, sim_part part, const sim_tile *from,
                          float scale) {
  sim_tile transposed;
  if (part == SIM_FIRST_COLUMN) sim_tile_transpose(&transposed, from);
  float line[SIM_TILE_SIDE], held[SIM_TILE_SIDE] = {0};
  fold_rows(line, op, part == SIM_FIRST_COLUMN ? &transposed : from);
  if (part == SIM_FIRST_ELEMENT)
    for (uint32_t half = SIM_TILE_SIDE / 2; half > 0; half /= 2)
      for (uint32_t i = 0; i < half; i++)
        line[i] = combine(op, splat(line[i]), splat(line[i + half]))[0];

  if (to.empty) memset(to.tile, 0, sizeof *to.tile);
  uint32_t size = sim_part_size(part);
  for (uint32_t i = 0; i < size; i++) held[i] = to.tile->floats[sim_part_offset(part, i)];
  for (uint32_t i = 0; i < SIM_TILE_SIDE; i += LANES) {
    floats x = load(line, i) * scale;
    store(line, i, rounded(to.empty ? x : combine(op, load(held, i), x), is_wide(to)));
  }
  for (uint32_t i = 0; i < size; i++) to.tile->floats[sim_part_offset(part, i)] = line[i];
}

static void reduce(sim_target to, sim_fpu_op op, sim_part part, const sim_tile *from, float scale) {
  if (op == SIM_MAX) reduce_by(to, SIM_MAX, part, from, scale);
  else reduce_by(to, SIM_ADD, part, from, scale);
}
