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

/* A block of sums, two vectors wide, stays in registers. It has as many rows as fit, to hide the
   latency of its multiply-adds: a face's 16 go as 8 + 8, or as 6 + 5 + 5. */
enum { MOST_ROWS = LANES == 16 ? 8 : 6, OTHER_ROWS = LANES == 16 ? 8 : 5 };
enum { NEXT_VECTOR = LANES == 16 ? SIM_FACE_SIZE : LANES };
#define EACH_ROW(r, rows) _Pragma("GCC unroll 8") for (size_t r = 0; (r) < (rows); (r)++)

typedef struct product {
  float *sums, *a, *b;
  const uint16_t *narrow_a, *narrow_b; /* bfloat16 operands, which `a` and `b` are widened from */
  floats total;                        /* from all sums, so a NaN in any shows here */
} product;

SIM_INLINE floats widen(float *to, const uint16_t *from, size_t i) {
  floats x = load_bfloat16(from, i);
  store(to, i, x);
  return x;
}

/* `top` and `side` are the offsets of the block's first row and first column. */
SIM_INLINE void multiply_block(product *p, size_t top, size_t rows, size_t side, bool widens_b) {
  float *sums = p->sums + top + side;
  floats left[MOST_ROWS], right[MOST_ROWS];
  EACH_ROW(r, rows) {
    left[r] = load(sums, r * SIM_FACE_SIDE);
    right[r] = load(sums, r * SIM_FACE_SIDE + NEXT_VECTOR);
  }
  for (size_t face = 0; face < 2; face++) {
    const float *a = p->a + top + face * SIM_FACE_SIZE;
    size_t in_b = side + face * 2 * SIM_FACE_SIZE;
    for (size_t k = 0; k < SIM_FACE_SIDE; k++, in_b += SIM_FACE_SIDE) {
      floats b_left = widens_b ? widen(p->b, p->narrow_b, in_b) : load(p->b, in_b);
      floats b_right =
          widens_b ? widen(p->b, p->narrow_b, in_b + NEXT_VECTOR) : load(p->b, in_b + NEXT_VECTOR);
      EACH_ROW(r, rows) {
        floats factor = splat(a[r * SIM_FACE_SIDE + k]);
        left[r] = MULTIPLY_ADD(factor, b_left, left[r]);
        right[r] = MULTIPLY_ADD(factor, b_right, right[r]);
      }
    }
  }
  EACH_ROW(r, rows) {
    store(sums, r * SIM_FACE_SIDE, left[r]);
    store(sums, r * SIM_FACE_SIDE + NEXT_VECTOR, right[r]);
    p->total = MULTIPLY_ADD(left[r], right[r], p->total);
  }
}

SIM_INLINE void widen_rows(product *p, size_t row, size_t top, size_t rows) {
#pragma GCC unroll 12
  for (size_t i = 0; i < rows * SIM_FACE_SIDE; i += LANES) {
    widen(p->a + top, p->narrow_a + top, i);
    widen(p->a + top, p->narrow_a + top, i + SIM_FACE_SIZE);
  }
  /* A kernel mostly goes on to the tiles that follow. A row of bfloat16 is a cache line. */
  size_t next = SIM_TILE_SIZE + row * SIM_TILE_SIDE;
  EACH_ROW(r, rows) {
    __builtin_prefetch(p->narrow_a + next + r * SIM_TILE_SIDE);
    __builtin_prefetch(p->narrow_b + next + r * SIM_TILE_SIDE);
  }
}

SIM_INLINE void multiply_rows(product *p, uint32_t row, size_t rows, bool is_first) {
  size_t top = sim_tile_offset(row, 0);
  if (p->narrow_a) widen_rows(p, row, top, rows);
  for (uint32_t column = 0; column < SIM_TILE_SIDE; column += 2 * LANES) {
    if (is_first && p->narrow_b) multiply_block(p, top, rows, sim_tile_offset(0, column), true);
    else multiply_block(p, top, rows, sim_tile_offset(0, column), false);
  }
}

/* bfloat16 is widened just ahead of its use, in the shadow of the multiplications. */
__attribute__((nonnull)) static void matmul(sim_target to, const void *a, const void *b,
                                            bool bfloat16) {
  sim_tile wide_a, wide_b;
  product p = bfloat16 ? (product){to.tile->floats, wide_a.floats, wide_b.floats, a, b}
                       : (product){to.tile->floats, (float *)a, (float *)b};
  p.total = splat(1); /* which keeps it from becoming a slow denormal */
  if (to.empty) memset(to.tile, 0, sizeof *to.tile);
  for (uint32_t face = 0; face < SIM_TILE_SIDE; face += SIM_FACE_SIDE) {
    multiply_rows(&p, face, MOST_ROWS, face == 0);
    for (uint32_t row = face + MOST_ROWS; row < face + SIM_FACE_SIDE; row += OTHER_ROWS)
      multiply_rows(&p, row, OTHER_ROWS, false);
  }
  /* In float32, rounding changes only NaNs. */
  if (!is_wide(to)) EACH_VECTOR(i) put((sim_target){to.tile, TANTO_BFLOAT16}, i, load(to.tile, i));
  else if (any(is_nan(p.total))) EACH_VECTOR(i) put(to, i, load(to.tile, i));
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
