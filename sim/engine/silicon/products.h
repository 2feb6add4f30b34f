/* Sums of products: of matrices, and in reductions. The FPU adds 8 products into a term, and two
   terms onto DST, once in each phase. Products and their sums fit 16 bits, so each 32-bit lane
   works on two columns: one of a left face in its low half, and one of a right face in its high
   half. */

enum { GROUP = 8, QUARTER = 1 << 13, NO_EXPONENT = -1024 };

/* A source register's numbers, taken apart. Both halves of a lane of B's hold the same number. */
typedef struct factors {
  sim_tile exponents, signs, parts[2];
} factors;

SIM_INLINE ints in_halves(ints low, ints high) { return (low & 0xFFFF) | shifted_up(high, 16); }

SIM_INLINE ints live_exponent(const adder *fpu, ints x) {
  return pick(exponent_of(x) > fpu->zero_of_sources, exponent_of(x), every(NO_EXPONENT));
}
SIM_INLINE ints live_significand(const adder *fpu, ints x) {
  return significand_of(x) & (exponent_of(x) > fpu->zero_of_sources);
}

/* A's sign is a quarter or minus a quarter, which B's turns by an exclusive or. A's parts are made
   4 times as large, to leave room for a bit that breaks ties. */
SIM_INLINE void split_a(const adder *fpu, factors *to, size_t i, ints left, ints right) {
  store_ints(&to->exponents, i, in_halves(live_exponent(fpu, left), live_exponent(fpu, right)));
  store_ints(
      &to->signs, i,
      in_halves(negated_if(left >> 31, every(QUARTER)), negated_if(right >> 31, every(QUARTER))));
  for (int next = 0; next < 2; next++)
    store_ints(&to->parts[next], i,
               in_halves(part_of_a(live_significand(fpu, left), next),
                         part_of_a(live_significand(fpu, right), next))
                   << 2);
}

SIM_INLINE void split_b(const adder *fpu, factors *to, size_t i, ints x) {
  ints exponent = live_exponent(fpu, x) - 127, turn = x >> 31 & (QUARTER ^ -QUARTER);
  store_ints(&to->exponents, i, in_halves(exponent, exponent));
  store_ints(&to->signs, i, in_halves(turn, turn));
  for (int next = 0; next < 2; next++) {
    ints part = part_of_b(live_significand(fpu, x), next);
    store_ints(&to->parts[next], i, in_halves(part, part));
  }
}

/* The sums of 8 products in each phase, and the first phase's exponent. */
typedef struct group {
  shorts sums[SIM_HIFI4], exponent;
} group;

#define EACH_OF(k, count) _Pragma("GCC unroll 8") for (uint32_t k = 0; (k) < (count); (k)++)
#define OF_A(field, k) ((shorts)load_ints(&a->field, in_a + (size_t)(k)*SIM_FACE_SIDE))
#define OF_B(field, k) ((shorts)every((int32_t)b->field.words[in_b + (k)]))

/* Each product is rounded to the place of the one with the greatest exponent, with ties away from
   0. One multiplication by a signed power of two does that, and serves every phase. */
SIM_INLINE void sum_group(group *to, const factors *a, size_t in_a, const factors *b, size_t in_b,
                          uint32_t phases) {
  shorts exponents[GROUP], top = every_short(2 * NO_EXPONENT - 127), sums[SIM_HIFI4] = {0};
  EACH_OF(k, GROUP) {
    exponents[k] = OF_A(exponents, k) + OF_B(exponents, k);
    top = most_short(top, exponents[k]);
  }
  EACH_OF(k, GROUP) {
    shorts scale = quarter_shifted_down(OF_A(signs, k) ^ OF_B(signs, k), top - exponents[k]);
    EACH_OF(phase, phases) {
      shorts product = OF_A(parts[has_next_of_a(phase)], k) * OF_B(parts[has_next_of_b(phase)], k);
      sums[phase] += fraction_of(product | 1, scale);
    }
  }
  EACH_OF(phase, phases) to->sums[phase] = sums[phase];
  to->exponent = top;
}

/* Adds two groups, in one phase, onto the sums of the left face and of the right one. */
SIM_INLINE void add_groups(const adder *fpu, ints held[2], const group *groups, uint32_t phase) {
  term left[2], right[2];
  EACH_OF(i, 2) {
    shorts exponent = groups[i].exponent - every_short(descent_of(phase));
    ints sums = (ints)(groups[i].sums[phase] & (exponent > every_short(fpu->lowest)));
    ints exponents = (ints)most_short(exponent, every_short(exponent_of_zero(fpu, phase)));
    left[i] = (term){shifted_up(sums, 16) >> (16 - TERM_SHIFT), exponents & 0xFFFF};
    right[i] = (term){cut(sums, 16) >> (16 - TERM_SHIFT), exponents >> 16};
  }
  held[0] = accumulated(fpu, &held[0], left, 2);
  held[1] = accumulated(fpu, &held[1], right, 2);
}

enum { TILE_GROUPS = SIM_TILE_SIDE / GROUP, ROW_VECTORS = SIM_FACE_SIDE / LANES };
/* One sum's steps wait for each other, so those of several rows take turns. */
enum { ROWS_AT_ONCE = 4, VECTORS_AT_ONCE = ROWS_AT_ONCE * ROW_VECTORS };

SIM_INLINE void sum_rows(group (*to)[TILE_GROUPS], const factors *a, const factors *b, uint32_t row,
                         uint32_t phases) {
  for (uint32_t i = 0; i < VECTORS_AT_ONCE; i++)
    for (uint32_t k = 0; k < SIM_TILE_SIDE; k += GROUP)
      sum_group(&to[i][k / GROUP], a, k * SIM_FACE_SIDE + i % ROW_VECTORS * LANES, b,
                sim_tile_offset(row + i / ROW_VECTORS, k), phases);
}

static void sum_rows_at(group (*to)[TILE_GROUPS], const factors *a, const factors *b, uint32_t row,
                        uint32_t phases) {
  if (phases == SIM_LOFI) sum_rows(to, a, b, row, SIM_LOFI);
  else if (phases == SIM_HIFI2) sum_rows(to, a, b, row, SIM_HIFI2);
  else if (phases == SIM_HIFI3) sum_rows(to, a, b, row, SIM_HIFI3);
  else sum_rows(to, a, b, row, SIM_HIFI4);
}

/* Source B is on the left. */
SIM_INLINE void matmul_in(sim_tile *sums, const sim_tile *source_a, const sim_tile *source_b,
                          const silicon_fpu *setup, bool is_wide) {
  const adder fpu = adder_of(setup, is_wide);
  const uint32_t phases = setup->phases;
  factors a, b;
  for (uint32_t i = 0; i < SIM_TILE_SIZE / 2; i += LANES) {
    size_t at = sim_tile_offset(i / SIM_FACE_SIDE, i % SIM_FACE_SIDE);
    split_a(&fpu, &a, i, load_ints(source_a, at), load_ints(source_a, at + SIM_FACE_SIZE));
  }
  EACH_VECTOR(i) split_b(&fpu, &b, i, load_ints(source_b, i));
  for (uint32_t row = 0; row < SIM_TILE_SIDE; row += ROWS_AT_ONCE) {
    group groups[VECTORS_AT_ONCE][TILE_GROUPS];
    sum_rows_at(groups, &a, &b, row, phases);
    for (uint32_t step = 0; step < 2 * phases; step++) {
      for (size_t i = 0, at = sim_tile_offset(row, 0); i < VECTORS_AT_ONCE; i++, at += LANES) {
        ints held[2] = {load_ints(sums, at), load_ints(sums, at + SIM_FACE_SIZE)};
        add_groups(&fpu, held, &groups[i][(size_t)step % 2 * 2], step / 2);
        store_ints(sums, at, held[0]);
        store_ints(sums, at + SIM_FACE_SIZE, held[1]);
      }
    }
  }
}

static void matmul(sim_target to, const sim_tile *a, const sim_tile *b, const silicon_fpu *fpu) {
  if (to.empty) memset(to.tile, 0, sizeof *to.tile);
  if (fpu->precision == TANTO_FLOAT32) matmul_in(to.tile, a, b, fpu, true);
  else matmul_in(to.tile, a, b, fpu, false);
}

static void pool_sums(silicon_line *line, const uint32_t *face, const uint32_t *weights,
                      const silicon_fpu *setup) {
  const adder fpu = adder_of(setup, setup->precision == TANTO_FLOAT32);
  factors a, b;
  for (size_t i = 0; i < SIM_FACE_SIZE; i += LANES)
    split_a(&fpu, &a, i, load_ints(face, i), every(0));
  for (size_t i = 0; i < SIM_FACE_SIDE; i += LANES) split_b(&fpu, &b, i, load_ints(weights, i));
  for (size_t column = 0; column < SIM_FACE_SIDE; column += LANES) {
    group groups[2];
    ints held[2] = {load_ints(line, column)};
    for (size_t k = 0; k < SIM_FACE_SIDE; k += GROUP)
      sum_group(&groups[k / GROUP], &a, k * SIM_FACE_SIDE + column, &b, k, SIM_HIFI4);
    for (uint32_t phase = 0; phase < setup->phases; phase++) add_groups(&fpu, held, groups, phase);
    store_ints(line, column, held[0]);
  }
}

/* A maximum adds each weight's exponent to its elements', in 9 bits, and then compares sign and
   magnitude. These are such numbers as integers, with 10 fraction bits. */
SIM_INLINE ints ranked(ints x, int exponent) {
  return negated_if(x >> 31, (size_of(x) >> 13) + (exponent << 10));
}

static void pool_maxima(silicon_line *line, const uint32_t *face, const uint32_t *weights,
                        const silicon_fpu *setup) {
  int zero = adder_of(setup, true).zero_of_sources;
  for (size_t column = 0; column < SIM_FACE_SIDE; column += LANES) {
    ints best = ranked(load_ints(line, column), 127);
    for (size_t k = 0; k < SIM_FACE_SIDE; k++) {
      int exponent = (int)(weights[k] >> FRACTION_BITS & 255);
      ints x = load_ints(face, k * SIM_FACE_SIDE + column);
      if (exponent > zero) best = most(best, ranked(x, exponent) & (exponent_of(x) > zero));
    }
    ints size = size_of(shifted_up(absolute(best) - (127 << 10), 13));
    if (setup->precision == TANTO_BFLOAT16) size = cut(size, 16);
    store_ints(line, column, (sign_of(best) | size) & (best != 0));
  }
}

static void pool(silicon_line *line, sim_fpu_op op, const uint32_t *face, const uint32_t *weights,
                 const silicon_fpu *fpu) {
  (op == SIM_MAX ? pool_maxima : pool_sums)(line, face, weights, fpu);
}
