/* The stages of a bitonic top-k. Each works down the 32 columns of two slots, one above the other,
   and moves the indices in the next two slots along with the values. */
#include "sim/api/metal/compute.h"
#include "sim/chip/fault.h"

enum { SIDE = SIM_TILE_SIDE, SLOTS = 4, LAST_PHASE = 5 };

typedef struct pairs {
  uint32_t first_slot;
  sim_tile tiles[SLOTS];
  tanto_data_format formats[SLOTS];
} pairs;

static sim_step take(sim_kernel *kernel, uint32_t first_slot, pairs *p) {
  SIM_TRY(sim_sfpu_expect_init(kernel));
  SIM_TRY(sim_dst_check_size(kernel, (uint64_t)first_slot + SLOTS));
  p->first_slot = first_slot;
  for (uint32_t i = 0; i < SLOTS; i++) {
    bool is_second = i % 2;
    sim_slot slot;
    SIM_TRY(sim_dst_source(kernel, first_slot + i, &slot));
    p->tiles[i] = *slot.tile;
    p->formats[i] = slot.empty && is_second ? p->formats[i - 1] : slot.format;
  }
  return SIM_OK;
}

static sim_step give_back(sim_kernel *kernel, const pairs *p) {
  for (uint32_t i = 0; i < SLOTS; i++)
    SIM_TRY(sim_metal_put(kernel, p->first_slot + i, &p->tiles[i], p->formats[i], 0));
  return SIM_OK;
}

/* Floats go by sign and magnitude, as on the chip, so a NaN lies beyond its sign's infinity. */
static int64_t rank_of(uint32_t word, tanto_data_format format) {
  if (format == TANTO_UINT32) return word;
  return (int32_t)(format == TANTO_INT32 || word <= INT32_MAX ? word : word ^ INT32_MAX);
}

static uint32_t *element(sim_tile *two, uint32_t row, uint32_t column) {
  return &two[row / SIDE].words[sim_tile_offset(row % SIDE, column)];
}

static void swap(sim_tile *two, uint32_t upper, uint32_t lower, uint32_t column) {
  uint32_t word = *element(two, upper, column);
  *element(two, upper, column) = *element(two, lower, column);
  *element(two, lower, column) = word;
}

static void order_rows(pairs *p, uint32_t upper, uint32_t lower, bool ascending) {
  for (uint32_t column = 0; column < SIDE; column++) {
    int64_t above = rank_of(*element(p->tiles, upper, column), p->formats[0]),
            below = rank_of(*element(p->tiles, lower, column), p->formats[0]);
    if (ascending ? above <= below : above >= below) continue;
    swap(p->tiles, upper, lower, column);
    swap(p->tiles + 2, upper, lower, column);
  }
}

/* Sorts bitonic runs of 2 << phase rows, the first in this direction and the rest in turn. */
static void run_phase(pairs *p, uint32_t phase, bool ascending, uint32_t rows) {
  uint32_t run = 2U << phase;
  for (uint32_t apart = run / 2; apart > 0; apart /= 2)
    for (uint32_t row = 0; row < rows; row++)
      if (!(row & apart)) order_rows(p, row, row + apart, ascending != (row / run % 2));
}

static sim_step refuse(sim_kernel *kernel, const char *what, uint32_t value) {
  return sim_fail(kernel, TANTO_BAD_ARGUMENT, "%s %d is not simulated", what, (int32_t)value);
}

/* The chip's first three phases take no direction. */
static sim_step local_sort(sim_kernel *kernel, uint32_t *words) {
  if (words[2] > LAST_PHASE) return refuse(kernel, "a sort beyond 64 values, to phase", words[2]);
  pairs p;
  SIM_TRY(take(kernel, words[0], &p));
  for (uint32_t phase = 0; phase <= words[2]; phase++)
    run_phase(&p, phase, phase >= 3 && words[1], 2 * SIDE);
  return give_back(kernel, &p);
}

static sim_step merge(sim_kernel *kernel, uint32_t *words) {
  if (words[2] < SIDE) return refuse(kernel, "a merge of less than a tile, with k =", words[2]);
  pairs p;
  SIM_TRY(take(kernel, words[1], &p));
  for (uint32_t row = 0; row < SIDE; row++) order_rows(&p, row, row + SIDE, words[0]);
  return give_back(kernel, &p);
}

static sim_step rebuild(sim_kernel *kernel, uint32_t *words) {
  if (words[2] != SIDE && words[2] != 2 * SIDE)
    return refuse(kernel, "a rebuild of other than 32 or 64 values, with k =", words[2]);
  pairs p;
  SIM_TRY(take(kernel, words[0], &p));
  run_phase(&p, words[2] == SIDE ? LAST_PHASE - 1 : LAST_PHASE, words[1], 2 * SIDE);
  return give_back(kernel, &p);
}

#define STATES SIM_SFPU(topk), IN_PLACE

/* clang-format off */
static const sim_primitive rows[] = {
  ROW("topk_local_sort", "uint32 idst, uint32 ascending, uint32 end_phase", local_sort,
      "Sorts the columns of two slots in runs of 2 << end_phase, in alternate directions, with "
      "the indices in the next two slots.", STATES)
  ROW("topk_merge", "uint32 ascending, uint32 idst, uint32 k", merge,
      "Moves the greater of each two elements to the first of two slots, or the lesser if "
      "ascending, with the indices in the next two slots.", STATES)
  ROW("topk_rebuild", "uint32 idst, uint32 ascending, uint32 k", rebuild,
      "Sorts the bitonic runs of k that a merge leaves, in alternate directions.", STATES)
};
/* clang-format on */
SIM_GROUP(metal_topk) { SIM_ADD_ROWS(SIM_FOR_METAL, rows); }
