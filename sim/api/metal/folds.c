/* The SFPU's calls that combine the rows or the columns of a tile, and keep nothing for the next.
   It stores four rows at a time, so a result in the first has partial ones below it. */
#include "sim/api/metal/compute.h"
#include "sim/chip/fault.h"

enum { SIDE = SIM_TILE_SIDE, FACE = SIM_FACE_SIDE, REGISTER_ROWS = 4 };

static sim_step put_as(sim_kernel *kernel, uint32_t slot, sim_tile *tile, tanto_data_format format,
                       const sim_marks *marks) {
  if (!sim_is_integer(format)) return sim_metal_put_floats(kernel, slot, tile, marks);
  SIM_TRY(sim_metal_put(kernel, slot, tile, sim_held_format(format), marks));
  sim_dst_note_width(kernel, slot, format);
  return SIM_OK;
}

enum { DOWN, ALONG, NEXT_SLOT };

/* Where the chip adds an element, since it only adds whole registers. */
static uint32_t destination(uint32_t way, uint32_t row, uint32_t column) {
  if (way == DOWN) return sim_tile_offset(row % REGISTER_ROWS, column);
  return sim_tile_offset(row, way == ALONG ? column % FACE / 2 * 2 : column);
}

/* The terms and the sums pass through sign and magnitude. */
static uint32_t converted_twice(uint32_t word) {
  return sim_converting_store(sim_converting_load(word));
}

static sim_step sum_integers(sim_kernel *kernel, uint32_t *words) {
  uint32_t way = kernel->primitive->variant, other = words[0] + (way == NEXT_SLOT);
  sim_slot slot, terms;
  SIM_TRY(sim_sfpu_expect_init(kernel));
  SIM_TRY(sim_metal_source(kernel, words[0], TANTO_INT32, &slot));
  SIM_TRY(sim_metal_source(kernel, other, TANTO_INT32, &terms));
  SIM_TRY(sim_metal_expect_wide_dst(kernel));
  sim_tile sums = {0}, result = *slot.tile;
  sim_marks marks = sim_dst_marks(kernel, words[0]), of_terms = sim_dst_marks(kernel, other);
  for (uint32_t i = 0; way == NEXT_SLOT && i < SIM_TILE_SIZE; i++)
    sums.words[i] = converted_twice(result.words[i]);
  for (uint32_t row = 0; row < SIDE; row++) {
    for (uint32_t column = 0; column < SIDE; column++) {
      uint32_t to = destination(way, row, column);
      sums.words[to] += converted_twice(terms.tile->words[sim_tile_offset(row, column)]);
      result.words[to] = converted_twice(sums.words[to]);
      if (of_terms.rows[row] >> column & 1) sim_mark(&marks, to, true);
    }
  }
  return put_as(kernel, words[0], &result, TANTO_INT32, &marks);
}

typedef struct reduction {
  uint32_t pool;
  tanto_data_format format;
  sim_integer_access access;
} reduction;

/* Upstream converts a UInt32 as if it were signed, and an Int32 only to compare it. */
static reduction reduction_of(uint32_t pool, tanto_data_format format) {
  bool converts = format == TANTO_UINT32 || (format == TANTO_INT32 && pool >= SIM_METAL_MAX);
  return (reduction){pool, format,
                     converts                 ? SIM_AS_SIGN_MAGNITUDE
                     : format == TANTO_UINT16 ? SIM_AS_UINT16
                                              : SIM_AS_WORDS};
}

static sim_step read_reduction(sim_kernel *kernel, const uint32_t *numbers, reduction *r) {
  tanto_data_format format;
  SIM_TRY(sim_metal_format(kernel, numbers[1], &format));
  *r = reduction_of(numbers[0], format);
  if (r->pool > SIM_METAL_MIN)
    return sim_fail(kernel, TANTO_BAD_ARGUMENT, "%u is not a PoolType", r->pool);
  if (sim_formats[format].bits == 32 || format == TANTO_BFLOAT16 || format == TANTO_UINT16)
    return SIM_OK;
  return sim_fail(kernel, TANTO_BAD_ARGUMENT,
                  "the format must be Float32, Float16_b, Int32, UInt32 or UInt16, not %s",
                  sim_formats[format].metal_name);
}

/* An init records the additions of one kind of number, or the loads and tests of one extreme. A
   minimum is a maximum whose tests the lanes' mode reverses. */
static sim_metal_use use_of(reduction r) {
  if (r.pool < SIM_METAL_MAX) return (sim_metal_use){sim_is_integer(r.format)};
  unsigned reversal = r.pool == SIM_METAL_MIN ? SIM_SFPU_LOADING(SIM_IN_LANE_MODE) : 0;
  return (sim_metal_use){r.pool + (SIM_METAL_MIN + 1) * r.access,
                         SIM_SFPU_LOADING(SIM_IN_MACROS) | reversal};
}

static sim_step init_reduction(sim_kernel *kernel, uint32_t *words) {
  reduction r;
  SIM_TRY(read_reduction(kernel, words, &r));
  sim_metal_init_for(kernel, use_of(r));
  return SIM_OK;
}

static uint32_t plus(reduction r, uint32_t a, uint32_t b) {
  return sim_is_integer(r.format) ? a + b : sim_bits_of(sim_float_of(a) + sim_float_of(b));
}

static uint32_t mean_of(reduction r, uint32_t sum) {
  if (!sim_is_integer(r.format)) return sim_bits_of(sim_float_of(sum) / SIDE);
  return r.format == TANTO_INT32 ? (uint32_t)((int32_t)sum / SIDE) : sum / SIDE;
}

/* Row i gets the sum of the rows that are i or more into their four. */
static void add_up(reduction r, uint32_t *column) {
  for (uint32_t row = SIDE - 1; row-- > 0;)
    if ((row + 1) % REGISTER_ROWS) column[row] = plus(r, column[row], column[row + 1]);
  for (uint32_t row = SIDE - REGISTER_ROWS; row-- > 0;)
    if (row % FACE < FACE - REGISTER_ROWS)
      column[row] = plus(r, column[row], column[row + REGISTER_ROWS]);
  for (uint32_t row = 0; row < REGISTER_ROWS; row++) {
    column[row] = plus(r, column[row], column[row + FACE]);
    if (r.pool == SIM_METAL_AVG) column[row] = mean_of(r, column[row]);
  }
}

static void raise_better(reduction r, uint32_t *upper, uint32_t *lower) {
  uint32_t above = *upper, below = *lower;
  if ((sim_sign_magnitude_rank(above) < sim_sign_magnitude_rank(below)) ==
      (r.pool == SIM_METAL_MAX))
    *upper = below, *lower = above;
}

static void find_extreme(reduction r, uint32_t *column) {
  for (uint32_t row = REGISTER_ROWS; row < SIDE; row++)
    raise_better(r, &column[row % REGISTER_ROWS], &column[row]);
  for (uint32_t row = REGISTER_ROWS - 1; row > 0; row--)
    raise_better(r, &column[row - 1], &column[row]);
}

static sim_step reduce_columns(sim_kernel *kernel, uint32_t *words) {
  reduction r;
  sim_slot slot;
  SIM_TRY(read_reduction(kernel, words + 1, &r));
  SIM_TRY(sim_metal_expect_use(kernel, use_of(r), "another pool or format"));
  SIM_TRY(sim_metal_source(kernel, words[0], r.format, &slot));
  if (r.format == TANTO_INT32 || r.format == TANTO_UINT32)
    SIM_TRY(sim_metal_expect_wide_dst(kernel));
  sim_tile tile = *slot.tile;
  for (uint32_t i = 0; i < SIDE; i++) {
    uint32_t column[SIDE];
    for (uint32_t row = 0; row < SIDE; row++)
      column[row] = sim_integer_load(tile.words[sim_tile_offset(row, i)], r.access);
    (r.pool < SIM_METAL_MAX ? add_up : find_extreme)(r, column);
    for (uint32_t row = 0; row < REGISTER_ROWS; row++)
      tile.words[sim_tile_offset(row, i)] = sim_integer_store(column[row], r.access);
  }
  sim_marks marks = sim_dst_marks(kernel, words[0]);
  uint32_t spoilt = sim_marked_columns(&marks);
  for (uint32_t row = 0; row < REGISTER_ROWS; row++) marks.rows[row] = spoilt;
  return put_as(kernel, words[0], &tile, r.format, &marks);
}

static sim_step add_top_rows(sim_kernel *kernel, uint32_t *words) {
  tanto_data_format format;
  sim_slot a, b;
  sim_target to;
  SIM_TRY(sim_metal_format(kernel, words[3], &format));
  if (sim_formats[format].bits != 32)
    return sim_fail(kernel, TANTO_BAD_ARGUMENT,
                    "the format must be Float32, Int32 or UInt32, not %s",
                    sim_formats[format].metal_name);
  SIM_TRY(sim_sfpu_expect_init(kernel));
  SIM_TRY(sim_metal_source(kernel, words[0], format, &a));
  SIM_TRY(sim_metal_source(kernel, words[1], format, &b));
  SIM_TRY(sim_dst_target(kernel, words[2], &to));
  SIM_TRY(sim_metal_expect_wide_dst(kernel));
  reduction r = reduction_of(SIM_METAL_SUM, format);
  sim_tile tile = to.empty ? (sim_tile){0} : *to.tile;
  for (uint32_t i = 0; i < REGISTER_ROWS * SIDE; i++) {
    uint32_t at = sim_tile_offset(i / SIDE, i % SIDE);
    uint32_t sum = plus(r, sim_integer_load(a.tile->words[at], r.access),
                        sim_integer_load(b.tile->words[at], r.access));
    tile.words[at] = sim_integer_store(sum, r.access);
  }
  sim_marks marks = sim_dst_marks(kernel, words[2]);
  sim_marks of_a = sim_dst_marks(kernel, words[0]), of_b = sim_dst_marks(kernel, words[1]);
  for (uint32_t row = 0; row < REGISTER_ROWS; row++)
    marks.rows[row] = of_a.rows[row] | of_b.rows[row];
  return put_as(kernel, words[2], &tile, format, &marks);
}

static sim_step reshuffle_rows(sim_kernel *kernel, uint32_t *words) {
  enum { HEADER_BYTES = 16 };
  uint32_t next = words[0] + 1;
  sim_tile rows, sums;
  SIM_TRY(sim_sfpu_expect_init(kernel));
  SIM_TRY(sim_metal_take(kernel, words[0], &rows));
  SIM_TRY(sim_metal_take(kernel, next, &sums));
  sim_marks of_rows = sim_dst_marks(kernel, words[0]), marks = sim_dst_marks(kernel, next);
  for (uint32_t row = 0; row < SIDE; row++) {
    uint32_t to;
    SIM_TRY(sim_metal_load(kernel, words[1] + HEADER_BYTES + row, 1, &to));
    if (to < SIDE) marks.rows[to] |= of_rows.rows[row];
    for (uint32_t column = 0; to < SIDE && column < SIDE; column++)
      sums.floats[sim_tile_offset(to, column)] += rows.floats[sim_tile_offset(row, column)];
  }
  return sim_metal_put_floats(kernel, next, &sums, &marks);
}

static sim_step rotate_pairs(sim_kernel *kernel, uint32_t *words) {
  sim_tile tile;
  SIM_TRY(sim_sfpu_expect_init(kernel));
  SIM_TRY(sim_metal_take(kernel, words[0], &tile));
  for (uint32_t i = 0; i < SIM_TILE_SIZE; i += 2) {
    float real = tile.floats[i];
    tile.floats[i] = -tile.floats[i + 1];
    tile.floats[i + 1] = real;
  }
  const uint32_t even = 0x55555555;
  sim_marks marks = sim_dst_marks(kernel, words[0]);
  for (uint32_t *row = marks.rows; row < marks.rows + SIDE; row++)
    *row = (*row & even) << 1 | (*row >> 1 & even);
  return sim_metal_put(kernel, words[0], &tile, TANTO_FLOAT32, &marks);
}

/* clang-format off */
static const sim_primitive rows[] = {
  ROW("sfpu_sum_int_col", "uint32 idst", sum_integers,
      "Leaves four partial sums of each column of integers in the first four rows of DST slot `idst`.",
      .variant = DOWN, SIM_SFPU(sum_int), IN_PLACE)
  ROW("sfpu_sum_int_row", "uint32 idst", sum_integers,
      "Leaves eight partial sums of each row of integers in the even columns below 16 of DST slot `idst`.",
      .variant = ALONG, SIM_SFPU(sum_int), IN_PLACE)
  ROW("sfpu_add_int", "uint32 idst", sum_integers,
      "Adds the integers of DST slot `idst` + 1 to those of slot `idst`.",
      .variant = NEXT_SLOT, SIM_SFPU(sum_int), IN_PLACE)
  INIT_ROW("sfpu_reduce_init", "uint32 pool, uint32 format", init_reduction, column_reduce, "REDUCE",
           "Prepares the SFPU to reduce columns by this PoolType, in this DataFormat.")
  ROW("sfpu_reduce", "uint32 idst, uint32 pool, uint32 format", reduce_columns,
      "Puts the sum, mean, maximum or minimum of each column of DST slot `idst` in the slot's first "
      "row, as the PoolType `pool` says.", SIM_SFPU(column_reduce),
      IN_PLACE)
  ROW("sfpu_add_top_row", "uint32 idst0, uint32 idst1, uint32 odst, uint32 format", add_top_rows,
      "Adds the first four rows of DST slots `idst0` and `idst1`, and stores them in slot `odst`.",
      SIM_SFPU(add_top_row), TWO_SLOTS)
  ROW("reshuffle_rows_tile", "uint32 idst, uint32 row_map", reshuffle_rows,
      "Adds each row r of DST slot `idst` to a row of slot `idst` + 1. The byte at address `row_map` + "
      "16 + r is the number of that row, and a number above 31 skips row r.",
      SIM_SFPU(reshuffle_rows), .needs = "DST[idst]: HAS_DATA",
      .produces = "DST[idst + 1]: MODIFIED")
  ROW("alt_complex_rotate90_tile", "uint32 idst", rotate_pairs,
      "Multiplies by i the complex numbers whose real parts are in the even columns.",
      SIM_SFPU(alt_complex_rotate90), IN_PLACE)
};
/* clang-format on */
SIM_GROUP(metal_folds) { SIM_ADD_ROWS(SIM_FOR_METAL, rows); }
