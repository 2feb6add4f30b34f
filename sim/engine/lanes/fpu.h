/* The matrix engine. No sum's order depends on LANES. */

SIM_INLINE floats combine(sim_fpu_op op, floats a, floats b) {
  switch (op) {
  case SIM_ADD: return a + b;
  case SIM_SUB: return a - b;
  case SIM_MUL: return a * b;
  default: return greater(a, b);
  }
}

SIM_INLINE void eltwise_loop(sim_target to, sim_fpu_op op, const void *a, const void *b,
                             bool bfloat16) {
  EACH_VECTOR(i) {
    floats x = bfloat16 ? combine(op, load_bfloat16(a, i), load_bfloat16(b, i))
                        : combine(op, load(a, i), load(b, i));
    put(to, i, to.empty ? x : load(to.tile, i) + x);
  }
}

/* The commonest case gets a loop with no test in it. */
SIM_INLINE void eltwise_of(sim_target to, sim_fpu_op op, const void *a, const void *b,
                           bool bfloat16) {
  if (bfloat16 && to.empty && !to.wide)
    eltwise_loop((sim_target){to.tile, .empty = true}, op, a, b, true);
  else eltwise_loop(to, op, a, b, bfloat16);
}

static void eltwise(sim_target to, sim_fpu_op op, const void *a, const void *b, bool bfloat16) {
  if (op == SIM_ADD) eltwise_of(to, SIM_ADD, a, b, bfloat16);
  else if (op == SIM_SUB) eltwise_of(to, SIM_SUB, a, b, bfloat16);
  else eltwise_of(to, SIM_MUL, a, b, bfloat16);
}

/* A block of sums, two vectors wide, stays in registers. */
enum { BLOCK_ROWS = LANES == 16 ? 8 : 4, NEXT_VECTOR = LANES == 16 ? SIM_FACE_SIZE : LANES };
#define EACH_BLOCK_ROW(r) _Pragma("GCC unroll 8") for (size_t r = 0; (r) < BLOCK_ROWS; (r)++)

SIM_INLINE floats widen(sim_tile *to, const void *from, size_t i) {
  floats x = load_bfloat16(from, i);
  store(to, i, x);
  return x;
}

SIM_INLINE void put_pair(sim_target to, size_t i, floats left, floats right) {
  put(to, i, left);
  put(to, i + NEXT_VECTOR, right);
}

/* With `narrow_b`, the part of `b` that the block uses is first widened from there. */
SIM_INLINE void matmul_block(sim_target to, const sim_tile *a, sim_tile *b, const void *narrow_b,
                             uint32_t row, uint32_t column) {
  size_t at = sim_tile_offset(row, column);
  floats left[BLOCK_ROWS], right[BLOCK_ROWS];
  EACH_BLOCK_ROW(r) {
    left[r] = load(to.tile, at + r * SIM_FACE_SIDE);
    right[r] = load(to.tile, at + r * SIM_FACE_SIDE + NEXT_VECTOR);
  }
  for (uint32_t face = 0; face < SIM_TILE_SIDE; face += SIM_FACE_SIDE) {
    const float *a_face = &a->floats[sim_tile_offset(row, face)];
    size_t in_b = sim_tile_offset(face, column);
#pragma GCC unroll 4
    for (size_t k = 0; k < SIM_FACE_SIDE; k++, in_b += SIM_FACE_SIDE) {
      floats b_left = narrow_b ? widen(b, narrow_b, in_b) : load(b, in_b);
      floats b_right =
          narrow_b ? widen(b, narrow_b, in_b + NEXT_VECTOR) : load(b, in_b + NEXT_VECTOR);
      EACH_BLOCK_ROW(r) {
        floats factor = splat(a_face[r * SIM_FACE_SIDE + k]);
        left[r] = MULTIPLY_ADD(factor, b_left, left[r]);
        right[r] = MULTIPLY_ADD(factor, b_right, right[r]);
      }
    }
  }
  if (to.wide) EACH_BLOCK_ROW(r)
  put_pair((sim_target){to.tile, .wide = true}, at + r * SIM_FACE_SIDE, left[r], right[r]);
  else EACH_BLOCK_ROW(r) put_pair((sim_target){to.tile}, at + r * SIM_FACE_SIDE, left[r], right[r]);
}

SIM_INLINE void widen_rows(sim_tile *to, const void *from, uint32_t row) {
  for (uint32_t face = 0; face < SIM_TILE_SIDE; face += SIM_FACE_SIDE)
#pragma GCC unroll 8
    for (size_t i = 0; i < (size_t)BLOCK_ROWS * SIM_FACE_SIDE; i += LANES)
      widen(to, from, sim_tile_offset(row, face) + i);
}

/* A kernel mostly goes on to the tiles that follow. A row of bfloat16 is a cache line. */
SIM_INLINE void prefetch_next_tiles(const uint16_t *a, const uint16_t *b, size_t row) {
  EACH_BLOCK_ROW(r) {
    __builtin_prefetch(a + SIM_TILE_SIZE + (row + r) * SIM_TILE_SIDE);
    __builtin_prefetch(b + SIM_TILE_SIZE + (row + r) * SIM_TILE_SIDE);
  }
}

/* bfloat16 is widened just ahead of its use, in the shadow of the multiplications. */
__attribute__((nonnull)) static void matmul(sim_target to, const void *a, const void *b,
                                            bool bfloat16) {
  sim_tile wide_a, wide_b;
  const sim_tile *left = bfloat16 ? &wide_a : a;
  sim_tile *right = bfloat16 ? &wide_b : (sim_tile *)b;
  if (to.empty) memset(to.tile, 0, sizeof *to.tile);
  if (bfloat16) widen_rows(&wide_a, a, 0);
  for (uint32_t row = 0; row < SIM_TILE_SIDE; row += BLOCK_ROWS) {
    if (bfloat16 && row + BLOCK_ROWS < SIM_TILE_SIDE) widen_rows(&wide_a, a, row + BLOCK_ROWS);
    if (bfloat16) prefetch_next_tiles(a, b, row);
    for (uint32_t column = 0; column < SIM_TILE_SIDE; column += 2 * LANES) {
      if (bfloat16 && row == 0) matmul_block(to, left, right, b, row, column);
      else matmul_block(to, left, right, NULL, row, column);
    }
  }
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
    store(line, i, rounded(to.empty ? x : combine(op, load(held, i), x), to.wide));
  }
  for (uint32_t i = 0; i < size; i++) to.tile->floats[sim_part_offset(part, i)] = line[i];
}

static void reduce(sim_target to, sim_fpu_op op, sim_part part, const sim_tile *from, float scale) {
  if (op == SIM_MAX) reduce_by(to, SIM_MAX, part, from, scale);
  else reduce_by(to, SIM_ADD, part, from, scale);
}
