/* Sums that the SFPU makes across a tile: running ones, which it keeps in its registers from tile
   to tile, and partial ones of integers. */
#include "sim/api/metal/compute.h"
#include "sim/chip/fault.h"

enum { SIDE = SIM_TILE_SIDE, FACE = SIM_FACE_SIDE };

/* One of the SFPU's registers covers four rows of a face, at every second column. */
enum { REGISTER_ROWS = 4, GROUPS = SIM_TILE_SIZE / (REGISTER_ROWS * FACE) };

static uint32_t place_in_group(uint32_t group, uint32_t column) {
  uint32_t row = group * REGISTER_ROWS + column / FACE * 2 + column % 2;
  return row * FACE + column % FACE / 2 * 2;
}

static sim_step cumulative_sum(sim_kernel *kernel, uint32_t *words) {
  float *sums = sim_compute_of(kernel)->columns.sums;
  sim_tile tile;
  SIM_TRY(sim_sfpu_expect_init(kernel));
  SIM_TRY(sim_metal_take(kernel, words[0], &tile));
  for (uint32_t row = 0; row < SIDE; row++) {
    for (uint32_t column = 0; column < SIDE; column++) {
      float *x = &tile.floats[sim_tile_offset(row, column)];
      *x = sums[column] = row == 0 && words[1] ? *x : sums[column] + *x;
    }
  }
  return sim_metal_put_floats(kernel, words[0], &tile, 1U << words[0]);
}

static sim_step welford_clear(sim_kernel *kernel, uint32_t *words) {
  (void)words;
  SIM_TRY(sim_sfpu_expect_init(kernel));
  sim_compute_of(kernel)->columns.welford = (sim_welford){0};
  return SIM_OK;
}

static sim_step welford_update(sim_kernel *kernel, uint32_t *words) {
  sim_welford *state = &sim_compute_of(kernel)->columns.welford;
  uint32_t seen = words[1], first = words[2], rows = words[3];
  if ((uint64_t)first + rows > SIDE)
    return sim_fail(kernel, TANTO_OUT_OF_BOUNDS, "%u rows from row %u pass the end of a tile", rows,
                    first);
  sim_tile tile;
  SIM_TRY(sim_sfpu_expect_init(kernel));
  SIM_TRY(sim_metal_take(kernel, words[0], &tile));
  for (uint32_t i = 0; i < rows; i++) {
    for (uint32_t column = 0; column < SIDE; column++) {
      float x = tile.floats[sim_tile_offset(first + i, column)], off = x - state->means[column];
      state->means[column] += off / ((float)seen + (float)(i + 1));
      state->squares[column] += off * (x - state->means[column]);
    }
  }
  return sim_sfpu_note(kernel, words[0], 1U << words[0]);
}

static sim_step check_group(sim_kernel *kernel, uint32_t group) {
  if (group < GROUPS) return SIM_OK;
  return sim_fail(kernel, TANTO_OUT_OF_BOUNDS,
                  "a tile has room for %d groups, so none is number %u", GROUPS, group);
}

enum { IN_ROW = GROUPS };

/* Into a group or the first row, leaving the rest of the slot. */
static sim_step store(sim_kernel *kernel, uint32_t slot, uint32_t group, const float *values,
                      float divisor) {
  sim_target to;
  SIM_TRY(sim_dst_target(kernel, slot, &to));
  sim_tile tile = to.empty ? (sim_tile){0} : *to.tile;
  for (uint32_t column = 0; column < SIDE; column++) {
    for (uint32_t row = 1; group == IN_ROW && row < REGISTER_ROWS; row++)
      tile.floats[sim_tile_offset(row, column)] = 0;
    tile.floats[group == IN_ROW ? sim_tile_offset(0, column) : place_in_group(group, column)] =
        values[column] / divisor;
  }
  return sim_metal_put_floats(kernel, slot, &tile, 0);
}

static sim_step store_both(sim_kernel *kernel, uint32_t slot, uint32_t group, float count) {
  const sim_welford *state = &sim_compute_of(kernel)->columns.welford;
  SIM_TRY(sim_sfpu_expect_init(kernel));
  SIM_TRY(store(kernel, slot, group, state->means, 1));
  return store(kernel, slot + 1, group, state->squares, count);
}

static sim_step welford_save(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(check_group(kernel, words[1]));
  return store_both(kernel, words[0], words[1], 1);
}

static sim_step welford_to_face(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(check_group(kernel, words[1]));
  return store_both(kernel, words[0], words[1], (float)words[2] + 1);
}

static sim_step welford_to_row(sim_kernel *kernel, uint32_t *words) {
  return store_both(kernel, words[0], IN_ROW, (float)words[1] + 1);
}

static sim_step welford_restore(sim_kernel *kernel, uint32_t *words) {
  sim_welford *state = &sim_compute_of(kernel)->columns.welford;
  sim_tile means, squares;
  SIM_TRY(check_group(kernel, words[1]));
  SIM_TRY(sim_sfpu_expect_init(kernel));
  SIM_TRY(sim_metal_take(kernel, words[0], &means));
  SIM_TRY(sim_metal_take(kernel, words[0] + 1, &squares));
  for (uint32_t column = 0; column < SIDE; column++) {
    state->means[column] = means.floats[place_in_group(words[1], column)];
    state->squares[column] = squares.floats[place_in_group(words[1], column)];
  }
  return SIM_OK;
}

static sim_step take_integers(sim_kernel *kernel, uint32_t index, sim_slot *slot) {
  SIM_TRY(sim_dst_source(kernel, index, slot));
  if (slot->empty) slot->format = TANTO_INT32;
  return sim_sfpu_check_elements(kernel, index, *slot);
}

enum { DOWN, ALONG, NEXT_SLOT };

/* Where the chip adds an element, since it only adds whole registers. */
static uint32_t destination(uint32_t way, uint32_t row, uint32_t column) {
  if (way == DOWN) return sim_tile_offset(row % REGISTER_ROWS, column);
  return sim_tile_offset(row, way == ALONG ? column % FACE / 2 * 2 : column);
}

static sim_step sum_integers(sim_kernel *kernel, uint32_t *words) {
  uint32_t way = kernel->primitive->variant, other = words[0] + (way == NEXT_SLOT);
  sim_slot slot, terms;
  SIM_TRY(sim_sfpu_expect_init(kernel));
  SIM_TRY(take_integers(kernel, words[0], &slot));
  SIM_TRY(take_integers(kernel, other, &terms));
  sim_tile sums = *slot.tile;
  for (uint32_t row = 0; row < SIDE; row++) {
    for (uint32_t column = 0; column < SIDE; column++) {
      uint32_t from = sim_tile_offset(row, column), to = destination(way, row, column);
      if (way == NEXT_SLOT || from != to) sums.words[to] += terms.tile->words[from];
    }
  }
  return sim_metal_put(kernel, words[0], &sums, slot.format, 1U << words[0] | 1U << other);
}

#define READS .needs = "DST[idst]: HAS_DATA"

/* clang-format off */
static const sim_primitive rows[] = {
  ROW("cumsum_tile", "uint32 idst, uint32 first", cumulative_sum,
      "Sums each column cumulatively, going on from the last tile unless this is the first.",
      SIM_SFPU(cumsum), IN_PLACE)
  ROW("welford_clear", "", welford_clear, "Forgets the running means and squared deviations.",
      SIM_SFPU(welford))
  ROW("welford_update_rows", "uint32 idst, uint32 seen, uint32 first_row, uint32 rows",
      welford_update, "Adds rows to each column's running mean and squared deviations, after so "
      "many have been seen.", SIM_SFPU(welford), READS)
  ROW("welford_save_state", "uint32 idst, uint32 group", welford_save,
      "Keeps the running means in a sixteenth of a slot, and the squared deviations in the next.",
      SIM_SFPU(welford), FILLS)
  ROW("welford_restore_state", "uint32 idst, uint32 group", welford_restore,
      "Takes back what welford_save_state kept.", SIM_SFPU(welford), READS)
  ROW("welford_finalize_to_row", "uint32 idst, uint32 last", welford_to_row,
      "Puts the means of last + 1 rows in a slot's first row, and their variances in the next's.",
      SIM_SFPU(welford), FILLS)
  ROW("welford_finalize_to_face", "uint32 idst, uint32 group, uint32 last", welford_to_face,
      "Puts the means and variances of last + 1 rows where welford_save_state would.",
      SIM_SFPU(welford), FILLS)
  ROW("sfpu_sum_int_col", "uint32 idst", sum_integers,
      "Leaves four partial sums of each column of integers in its first four rows.",
      .variant = DOWN, SIM_SFPU(sum_int), IN_PLACE)
  ROW("sfpu_sum_int_row", "uint32 idst", sum_integers,
      "Leaves eight partial sums of each row of integers in its even columns below 16.",
      .variant = ALONG, SIM_SFPU(sum_int), IN_PLACE)
  ROW("sfpu_add_int", "uint32 idst", sum_integers, "Adds the next slot's integers to this one's.",
      .variant = NEXT_SLOT, SIM_SFPU(sum_int), IN_PLACE)
};
/* clang-format on */
SIM_GROUP(metal_sums) { SIM_ADD_ROWS(SIM_FOR_METAL, rows); }
