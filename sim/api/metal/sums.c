/* Running sums, means and products. The SFPU's registers carry most of them from tile to tile. */
#include "sim/api/metal/compute.h"
#include "sim/chip/fault.h"

enum { SIDE = SIM_TILE_SIDE, FACE = SIM_FACE_SIDE };

/* One of the SFPU's registers covers four rows of a face, at every second column. */
enum { REGISTER_ROWS = 4, LANES = 32, GROUPS = SIM_TILE_SIZE / (REGISTER_ROWS * FACE) };

/* A register that holds a row has the even and odd columns of its left half, then the right's. */
static uint32_t lane_of(uint32_t column) {
  return (column / FACE * 2 + column % 2) * (FACE / 2) + column % FACE / 2;
}

static uint32_t place_of_lane(uint32_t vector, uint32_t lane) {
  return vector / 2 * REGISTER_ROWS * FACE + 2 * lane + vector % 2;
}

/* What is undefined in a row spoils those below it, and the tiles to come. */
static sim_marks marks_running_down(const sim_kernel *kernel, uint32_t slot, uint32_t *carried) {
  sim_marks marks = sim_dst_marks(kernel, slot);
  for (uint32_t row = 0; row < SIDE; row++) marks.rows[row] = *carried |= marks.rows[row];
  return marks;
}

static uint32_t place_in_group(uint32_t group, uint32_t column) {
  return place_of_lane(2 * group, lane_of(column));
}

static sim_step cumulative_sum(sim_kernel *kernel, uint32_t *words) {
  float *sums = sim_across_of(kernel)->sums;
  sim_tile tile;
  SIM_TRY(sim_sfpu_expect_init(kernel));
  SIM_TRY(sim_metal_take(kernel, words[0], &tile));
  (words[1] ? sim_sfpu_start_running : sim_sfpu_keep_running)(kernel);
  for (uint32_t row = 0; row < SIDE; row++) {
    for (uint32_t column = 0; column < SIDE; column++) {
      float *x = &tile.floats[sim_tile_offset(row, column)];
      *x = sums[column] = row == 0 && words[1] ? *x : sums[column] + *x;
    }
  }
  if (words[1]) sim_across_of(kernel)->marked_sums = 0;
  sim_marks marks = marks_running_down(kernel, words[0], &sim_across_of(kernel)->marked_sums);
  return sim_metal_put_floats(kernel, words[0], &tile, &marks);
}

/* The weights are part of the state, so clearing the averages does not renew it. */
static sim_step init_average(sim_kernel *kernel, uint32_t *words) {
  sim_sfpu_start_running(kernel);
  return sim_metal_init_sfpu(kernel, words);
}

static sim_step clear_average(sim_kernel *kernel, uint32_t *words) {
  (void)words;
  memset(sim_across_of(kernel)->averages, 0, sizeof sim_across_of(kernel)->averages);
  sim_across_of(kernel)->marked_averages = 0;
  return SIM_OK;
}

static sim_step moving_average(sim_kernel *kernel, uint32_t *words) {
  float *averages = sim_across_of(kernel)->averages;
  sim_tile tile;
  SIM_TRY(sim_sfpu_expect_init(kernel));
  SIM_TRY(sim_metal_take(kernel, words[0], &tile));
  sim_sfpu_keep_running(kernel);
  const uint32_t *weights = sim_sfpu_init_words(kernel);
  float alpha = sim_float_of(weights[0]), beta = sim_float_of(weights[1]);
  for (uint32_t row = 0; row < SIDE; row++) {
    for (uint32_t column = 0; column < SIDE; column++) {
      float *x = &tile.floats[sim_tile_offset(row, column)];
      *x = averages[column] = alpha * averages[column] + beta * *x;
    }
  }
  sim_marks marks = marks_running_down(kernel, words[0], &sim_across_of(kernel)->marked_averages);
  return sim_metal_put_floats(kernel, words[0] + 1, &tile, &marks);
}

typedef struct products {
  float of[LANES];
  bool marked[LANES];
} products;

static sim_step multiply_on(sim_kernel *kernel, uint32_t slot, products *so_far, uint32_t vectors) {
  sim_tile tile;
  SIM_TRY(sim_metal_take(kernel, slot, &tile));
  sim_marks marks = sim_dst_marks(kernel, slot);
  bool has_marks = sim_dst_has_marks(kernel);
  for (uint32_t vector = 0; vector < vectors; vector++) {
    for (uint32_t lane = 0; lane < LANES; lane++) {
      uint32_t at = place_of_lane(vector, lane);
      so_far->of[lane] = tile.floats[at] *= so_far->of[lane];
      if (has_marks) sim_mark(&marks, at, so_far->marked[lane] |= sim_is_marked(&marks, at));
    }
  }
  return sim_metal_put_floats(kernel, slot, &tile, &marks);
}

/* Each face goes one vector too far. That links the faces, and reaches into the next slot. */
static sim_step running_product(sim_kernel *kernel, uint32_t *words) {
  uint32_t next = words[0] + 1;
  products so_far = {0};
  sim_target neighbour = {.empty = true};
  SIM_TRY(sim_sfpu_expect_init(kernel));
  SIM_TRY(sim_dst_check_size(kernel, next));
  for (uint32_t lane = 0; lane < LANES; lane++) so_far.of[lane] = 1;
  SIM_TRY(multiply_on(kernel, words[0], &so_far, SIM_TILE_VECTORS));
  if (sim_metal_has_next_slot(kernel, words[0])) SIM_TRY(sim_dst_target(kernel, next, &neighbour));
  return neighbour.empty ? SIM_OK : multiply_on(kernel, next, &so_far, 1);
}

static sim_step welford_clear(sim_kernel *kernel, uint32_t *words) {
  (void)words;
  sim_across_of(kernel)->welford = (sim_welford){0};
  sim_sfpu_start_running(kernel);
  return SIM_OK;
}

static sim_step welford_init(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_metal_init_sfpu(kernel, words));
  return welford_clear(kernel, words);
}

/* Of the count index + 1. The chip trusts the kernel's table, if it has one. */
static sim_step reciprocal(sim_kernel *kernel, uint32_t table, uint32_t index, float *result) {
  uint32_t bits = sim_bits_of(1 / (float)(index + 1));
  if (table) SIM_TRY(sim_metal_load(kernel, table + index * sizeof bits, sizeof bits, &bits));
  *result = sim_float_of(bits);
  return SIM_OK;
}

static sim_step welford_update(sim_kernel *kernel, uint32_t *words) {
  sim_welford *state = &sim_across_of(kernel)->welford;
  uint32_t seen = words[1], first = words[2], rows = words[3];
  if ((uint64_t)first + rows > SIDE)
    return sim_fail(kernel, TANTO_OUT_OF_BOUNDS, "%u rows from row %u pass the end of a tile", rows,
                    first);
  sim_tile tile;
  SIM_TRY(sim_sfpu_expect_init(kernel));
  SIM_TRY(sim_metal_take(kernel, words[0], &tile));
  sim_sfpu_keep_running(kernel);
  sim_marks marks = sim_dst_marks(kernel, words[0]);
  for (uint32_t i = 0; i < rows; i++) {
    state->marked_squares |= state->marked_means |= marks.rows[first + i];
    float weight;
    SIM_TRY(reciprocal(kernel, words[4], seen + i, &weight));
    for (uint32_t column = 0; column < SIDE; column++) {
      float x = tile.floats[sim_tile_offset(first + i, column)], off = x - state->means[column];
      state->means[column] += off * weight;
      state->squares[column] += off * (x - state->means[column]);
    }
  }
  return sim_sfpu_note(kernel, words[0]);
}

static sim_step check_group(sim_kernel *kernel, uint32_t group) {
  if (group < GROUPS) return SIM_OK;
  return sim_fail(kernel, TANTO_OUT_OF_BOUNDS,
                  "a tile has room for %d groups, so there is no group %u", GROUPS, group);
}

enum { IN_ROW = GROUPS };

/* Into a group or the first row, leaving the rest of the slot. */
static sim_step store(sim_kernel *kernel, uint32_t slot, uint32_t group, const float *values,
                      uint32_t marked) {
  sim_target to;
  SIM_TRY(sim_dst_target(kernel, slot, &to));
  sim_tile tile = to.empty ? (sim_tile){0} : *to.tile;
  sim_marks marks = sim_dst_marks(kernel, slot);
  for (uint32_t column = 0; column < SIDE; column++) {
    for (uint32_t row = 1; group == IN_ROW && row < REGISTER_ROWS; row++) {
      tile.floats[sim_tile_offset(row, column)] = 0;
      marks.rows[row] = 0;
    }
    uint32_t at = group == IN_ROW ? sim_tile_offset(0, column) : place_in_group(group, column);
    tile.floats[at] = values[column];
    sim_mark(&marks, at, marked >> column & 1);
  }
  return sim_metal_put_floats(kernel, slot, &tile, &marks);
}

static sim_step store_both(sim_kernel *kernel, uint32_t slot, uint32_t group) {
  const sim_welford *state = &sim_across_of(kernel)->welford;
  SIM_TRY(sim_sfpu_expect_init(kernel));
  sim_sfpu_keep_running(kernel);
  SIM_TRY(store(kernel, slot, group, state->means, state->marked_means));
  return store(kernel, slot + 1, group, state->squares, state->marked_squares);
}

static sim_step welford_save(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(check_group(kernel, words[1]));
  return store_both(kernel, words[0], words[1]);
}

/* The variances replace the squared deviations in the registers. */
static sim_step finalize(sim_kernel *kernel, uint32_t slot, uint32_t group, uint32_t last,
                         uint32_t table) {
  float weight;
  SIM_TRY(reciprocal(kernel, table, last, &weight));
  for (uint32_t column = 0; column < SIDE; column++)
    sim_across_of(kernel)->welford.squares[column] *= weight;
  return store_both(kernel, slot, group);
}

static sim_step welford_to_face(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(check_group(kernel, words[1]));
  return finalize(kernel, words[0], words[1], words[2], words[3]);
}

/* It transposes the registers, which leaves only the left half's variances where the state was. */
static sim_step welford_to_row(sim_kernel *kernel, uint32_t *words) {
  sim_welford *state = &sim_across_of(kernel)->welford, left = {0};
  SIM_TRY(finalize(kernel, words[0], IN_ROW, words[1], words[2]));
  for (uint32_t column = 0; column < FACE; column += 2) {
    left.means[column] = state->squares[column];
    left.squares[column] = state->squares[column + 1];
    left.marked_means |= state->marked_squares & 1U << column;
    left.marked_squares |= state->marked_squares >> 1 & 1U << column;
  }
  *state = left;
  return SIM_OK;
}

static sim_step welford_restore(sim_kernel *kernel, uint32_t *words) {
  sim_welford *state = &sim_across_of(kernel)->welford;
  sim_tile means, squares;
  SIM_TRY(check_group(kernel, words[1]));
  SIM_TRY(sim_sfpu_expect_init(kernel));
  SIM_TRY(sim_metal_take(kernel, words[0], &means));
  SIM_TRY(sim_metal_take(kernel, words[0] + 1, &squares));
  sim_sfpu_start_running(kernel);
  sim_marks of_means = sim_dst_marks(kernel, words[0]),
            of_squares = sim_dst_marks(kernel, words[0] + 1);
  state->marked_means = state->marked_squares = 0;
  for (uint32_t column = 0; column < SIDE; column++) {
    uint32_t at = place_in_group(words[1], column);
    state->means[column] = means.floats[at];
    state->squares[column] = squares.floats[at];
    state->marked_means |= (uint32_t)sim_is_marked(&of_means, at) << column;
    state->marked_squares |= (uint32_t)sim_is_marked(&of_squares, at) << column;
  }
  return SIM_OK;
}

#define READS .needs = "DST[idst]: HAS_DATA"
#define TABLE ", uint32 reciprocals = 0"

/* clang-format off */
static const sim_primitive rows[] = {
  ROW("cumsum_tile", "uint32 idst, uint32 first", cumulative_sum,
      "Replaces each column of DST slot `idst` with its running sums. Unless `first` is set, the sums "
      "continue from the previous tile.",
      SIM_SFPU(cumsum), IN_PLACE)
  INIT_ROW("ema_init", "float alpha, float beta", init_average, ema, "EMA",
           "Loads the weights for `ema_tile`: `alpha` for the previous average, and `beta` for the new "
      "element.")
  ROW("ema_clear_previous_output", "", clear_average, "Starts each column's moving average at 0.",
      SIM_SFPU(ema))
  ROW("ema_tile", "uint32 idst", moving_average,
      "Computes the moving average y = alpha * previous + beta * x down each column of DST slot `idst`, "
      "and stores it in slot `idst` + 1.",
      SIM_SFPU(ema), READS, .produces = "DST[idst + 1]: HAS_DATA")
  ROW("tiled_prod_tile", "uint32 idst", running_product,
      "Computes running products along each of the SFPU's 32 lanes, through DST slot `idst` and the "
      "first 32 elements of the next slot.", SIM_SFPU(tiled_prod), IN_PLACE)
  INIT_ROW("welford_init", "", welford_init, welford, "WELFORD",
           "Prepares the SFPU for running means, and clears them.")
  ROW("welford_clear", "", welford_clear, "Forgets the running means and squared deviations.",
      SIM_SFPU(welford))
  ROW("welford_update_rows", "uint32 idst, uint32 seen, uint32 first_row, uint32 rows" TABLE,
      welford_update,
      "Adds `rows` rows of DST slot `idst`, from `first_row` on, to each column's running mean and "
      "squared deviations. `seen` is the number of rows that were added before.", SIM_SFPU(welford), READS)
  ROW("welford_save_state", "uint32 idst, uint32 group", welford_save,
      "Stores the running means in part number `group` (0 to 15) of DST slot `idst`, and the squared "
      "deviations in the same part of the next slot.",
      SIM_SFPU(welford), FILLS)
  ROW("welford_restore_state", "uint32 idst, uint32 group", welford_restore,
      "Loads the running state that `welford_save_state` stored with the same arguments.",
      SIM_SFPU(welford), READS)
  ROW("welford_finalize_to_row", "uint32 idst, uint32 last" TABLE, welford_to_row,
      "Stores the means of `last` + 1 rows in the first row of DST slot `idst`, and their variances in "
      "the first row of the next slot.",
      SIM_SFPU(welford), FILLS)
  ROW("welford_finalize_to_face", "uint32 idst, uint32 group, uint32 last" TABLE, welford_to_face,
      "Stores the means and variances of `last` + 1 rows in the places that `welford_save_state` uses.",
      SIM_SFPU(welford), FILLS)
};
/* clang-format on */
SIM_GROUP(metal_sums) { SIM_ADD_ROWS(SIM_FOR_METAL, rows); }
