/* The product of two tiles. The order of each sum does not depend on LANES. */

/* A patch of sums, two vectors wide, stays in registers. It has as many rows as fit, to hide the
   latency of its multiply-adds: a face's 16 go as 8 + 8, or as 6 + 5 + 5. */
enum { MOST_ROWS = LANES == 16 ? 8 : 6, OTHER_ROWS = LANES == 16 ? 8 : 5 };
enum { NEXT_VECTOR = LANES == 16 ? SIM_FACE_SIZE : LANES };
#define EACH_ROW(r, rows) _Pragma("GCC unroll 8") for (size_t r = 0; (r) < (rows); (r)++)

typedef struct product {
  sim_target to;
  ieee_factor a, b;
  floats total; /* combines all sums, so a NaN in any of them shows here */
} product;

SIM_INLINE floats widen(ieee_factor factor, size_t i) {
  floats x = load_bfloat16(factor.narrow, i);
  store(factor.wide, i, x);
  return x;
}

/* `top` and `side` are the offsets of the patch's first row and first column. */
SIM_INLINE void multiply_patch(product *p, size_t top, size_t rows, size_t side, bool widens_b) {
  float *sums = p->to.tile->floats + top + side;
  floats left[MOST_ROWS], right[MOST_ROWS];
  EACH_ROW(r, rows) {
    left[r] = p->to.empty ? splat(0) : load(sums, r * SIM_FACE_SIDE);
    right[r] = p->to.empty ? splat(0) : load(sums, r * SIM_FACE_SIDE + NEXT_VECTOR);
  }
  for (size_t face = 0; face < 2; face++) {
    const float *a = p->a.wide->floats + top + face * SIM_FACE_SIZE;
    size_t in_b = side + face * 2 * SIM_FACE_SIZE;
    for (size_t k = 0; k < SIM_FACE_SIDE; k++, in_b += SIM_FACE_SIDE) {
      floats b_left = widens_b ? widen(p->b, in_b) : load(p->b.wide, in_b);
      floats b_right =
          widens_b ? widen(p->b, in_b + NEXT_VECTOR) : load(p->b.wide, in_b + NEXT_VECTOR);
      EACH_ROW(r, rows) {
        floats factor = splat(a[r * SIM_FACE_SIDE + k]);
        left[r] = MULTIPLY_ADD(factor, b_left, left[r]);
        right[r] = MULTIPLY_ADD(factor, b_right, right[r]);
      }
    }
  }
  if (is_wide(p->to)) {
    EACH_ROW(r, rows) {
      store(sums, r * SIM_FACE_SIDE, left[r]);
      store(sums, r * SIM_FACE_SIDE + NEXT_VECTOR, right[r]);
      p->total = MULTIPLY_ADD(left[r], right[r], p->total);
    }
  } else {
    EACH_ROW(r, rows) {
      store(sums, r * SIM_FACE_SIDE, rounded(left[r], false));
      store(sums, r * SIM_FACE_SIDE + NEXT_VECTOR, rounded(right[r], false));
    }
  }
}

/* A kernel mostly goes on to the tile that follows. A row of bfloat16 is a cache line. */
SIM_INLINE void prefetch_rows(const uint16_t *tile, size_t row, size_t rows) {
  EACH_ROW(r, rows) __builtin_prefetch(tile + SIM_TILE_SIZE + (row + r) * SIM_TILE_SIDE);
}

SIM_INLINE void multiply_rows(product *p, uint32_t row, size_t rows, bool is_first) {
  size_t top = sim_tile_offset(row, 0);
  if (p->a.narrow) {
#pragma GCC unroll 12
    for (size_t i = 0; i < rows * SIM_FACE_SIDE; i += LANES) {
      widen(p->a, top + i);
      widen(p->a, top + i + SIM_FACE_SIZE);
    }
    prefetch_rows(p->a.narrow, row, rows);
  }
  if (p->b.narrow) prefetch_rows(p->b.narrow, row, rows);
  for (uint32_t column = 0; column < SIM_TILE_SIDE; column += 2 * LANES) {
    if (is_first && p->b.narrow) multiply_patch(p, top, rows, sim_tile_offset(0, column), true);
    else multiply_patch(p, top, rows, sim_tile_offset(0, column), false);
  }
}

/* bfloat16 is widened just ahead of its use, in the shadow of the multiplications. */
static void matmul(sim_target to, ieee_factor a, ieee_factor b) {
  product p = {to, a, b, .total = splat(1)}; /* 1, so that it is never a slow denormal */
  for (uint32_t face = 0; face < SIM_TILE_SIDE; face += SIM_FACE_SIDE) {
    multiply_rows(&p, face, MOST_ROWS, face == 0);
    for (uint32_t row = face + MOST_ROWS; row < face + SIM_FACE_SIDE; row += OTHER_ROWS)
      multiply_rows(&p, row, OTHER_ROWS, false);
  }
  /* In float32, rounding changes only NaNs. */
  if (any(is_nan(p.total))) EACH_VECTOR(i) put(to, i, load(to.tile, i));
}
