/* The stages of a bitonic top-k. Each works down the 32 columns of two slots, one above the other,
   and moves the indices in the next two slots along with the values. */
#include "sim/api/metal/compute.h"
#include "sim/chip/fault.h"

enum { SIDE = SIM_TILE_SIDE, ROWS = 2 * SIDE, SLOTS = 4 };
/* Phase p sorts runs of 2 << p rows. Those up to here fit the SFPU's registers. */
enum { LAST_SHORT_PHASE = 3, LAST_PHASE = 5 };
/* Beyond this the chip's shifts overflow. */
enum { MOST_STAGES = 24 };

typedef struct pairs {
  uint32_t first_slot;
  bool stable, narrow_integers;
  sim_tile tiles[SLOTS];
  sim_marks marks[SLOTS];
  tanto_data_format formats[SLOTS];
} pairs;

static sim_step take(sim_kernel *kernel, uint32_t first_slot, bool stable, pairs *p) {
  SIM_TRY(sim_sfpu_expect_init(kernel));
  SIM_TRY(sim_dst_check_size(kernel, (uint64_t)first_slot + SLOTS));
  p->first_slot = first_slot;
  p->stable = stable;
  for (uint32_t i = 0; i < SLOTS; i++) {
    bool is_second = i % 2;
    sim_slot slot;
    SIM_TRY(sim_dst_source(kernel, first_slot + i, &slot));
    p->tiles[i] = *slot.tile;
    p->marks[i] = sim_dst_marks(kernel, first_slot + i);
    p->formats[i] = slot.empty && is_second ? p->formats[i - 1] : slot.format;
  }
  p->narrow_integers = sim_is_integer(p->formats[0]) && !kernel->config->fp32_dst;
  return SIM_OK;
}

static sim_step give_back(sim_kernel *kernel, pairs *p) {
  /* Stored as a bfloat16, an integer whose low byte is 0 is a denormal. */
  for (uint32_t i = 0; p->narrow_integers && i < 2 * SIM_TILE_SIZE; i++) {
    uint32_t *word = &p->tiles[i / SIM_TILE_SIZE].words[i % SIM_TILE_SIZE];
    if (*word % 256 == 0) *word &= 0x8000;
  }
  for (uint32_t i = 0; i < SLOTS; i++)
    SIM_TRY(sim_metal_put(kernel, p->first_slot + i, &p->tiles[i], p->formats[i], &p->marks[i]));
  return SIM_OK;
}

static uint32_t *element(sim_tile *two, uint32_t row, uint32_t column) {
  return &two[row / SIDE].words[sim_tile_offset(row % SIDE, column)];
}

static void swap(sim_tile *two, uint32_t upper, uint32_t lower, uint32_t column) {
  uint32_t word = *element(two, upper, column);
  *element(two, upper, column) = *element(two, lower, column);
  *element(two, lower, column) = word;
}

typedef enum order { DESCENDING, ASCENDING, ASCENDING_WITH_TIES_SWAPPED } order;

static uint32_t *marks_of(sim_marks *two, uint32_t row) {
  return &two[row / SIDE].rows[row % SIDE];
}

static void order_rows(pairs *p, uint32_t upper, uint32_t lower, order wanted) {
  uint32_t swapped = 0;
  for (uint32_t column = 0; column < SIDE; column++) {
    int32_t above = sim_metal_rank(*element(p->tiles, upper, column), p->narrow_integers),
            below = sim_metal_rank(*element(p->tiles, lower, column), p->narrow_integers);
    if (above == below ? wanted != ASCENDING_WITH_TIES_SWAPPED
                       : (above > below) == (wanted == DESCENDING))
      continue;
    swap(p->tiles, upper, lower, column);
    swap(p->tiles + 2, upper, lower, column);
    swapped |= 1U << column;
  }
  uint32_t undecided = *marks_of(p->marks, upper) | *marks_of(p->marks, lower);
  for (sim_marks *two = p->marks; two < p->marks + SLOTS; two += 2)
    sim_exchange_marks(marks_of(two, upper), marks_of(two, lower), swapped, undecided);
}

/* Bitonic runs of 2 << phase rows, the first in this direction and the rest in turn. */
typedef struct runs {
  uint32_t phase, count, pitch;
  bool ascending;
} runs;

/* The chip's first three phases take no direction. */
static runs runs_of(uint32_t phase, bool ascending) {
  uint32_t length = 2U << sim_min(phase, LAST_PHASE);
  return (runs){phase, ROWS / length, length, ascending && phase >= LAST_SHORT_PHASE};
}

/* Within its registers the chip ascends by negating the test for a descent, which swaps ties. */
static void run_step(pairs *p, runs r, uint32_t apart) {
  bool negates = !p->stable && r.phase > 0 && apart <= 1 << LAST_SHORT_PHASE;
  uint32_t length = (uint32_t)sim_max(2U << sim_min(r.phase, LAST_PHASE), 2 * apart);
  for (uint32_t run = 0; run < r.count && run * r.pitch + length <= ROWS; run++) {
    order wanted = r.ascending == run % 2 ? DESCENDING : ASCENDING + negates;
    for (uint32_t row = run * r.pitch; row < run * r.pitch + length; row++)
      if (!(row & apart)) order_rows(p, row, row + apart, wanted);
  }
}

/* Step s compares rows that are 1 << (s - 1) apart. Of those that go through DST, the chip knows
   only step 5, and takes any other for step 6. The last four always run. */
static void run_phase(pairs *p, runs r, uint32_t first_step, uint32_t end_step) {
  for (uint32_t step = first_step; r.phase > LAST_SHORT_PHASE && step > end_step; step--)
    run_step(p, r, step == 5 ? SIDE / 2 : SIDE);
  for (uint32_t apart = 1U << sim_min(r.phase, LAST_SHORT_PHASE); apart > 0; apart /= 2)
    run_step(p, r, apart);
}

static void run_whole_phase(pairs *p, runs r) { run_phase(p, r, r.phase + 1, 4); }

static sim_step check_stage(sim_kernel *kernel, const char *name, uint32_t value) {
  if (value <= MOST_STAGES) return SIM_OK;
  return sim_fail(kernel, TANTO_BAD_ARGUMENT, "%s must be from 0 to %d, not %d", name, MOST_STAGES,
                  (int32_t)value);
}

static sim_step local_sort(sim_kernel *kernel, uint32_t *words) {
  uint32_t last = words[2], first = words[3], end_step = words[4], start_step = words[5];
  bool *recorded = &sim_across_of(kernel)->has_sort_recorded;
  pairs p;
  SIM_TRY(check_stage(kernel, "end_phase", last));
  SIM_TRY(check_stage(kernel, "start_phase", first));
  if (first == last && last > LAST_SHORT_PHASE)
    SIM_TRY(check_stage(kernel, "start_step", start_step));
  SIM_TRY(take(kernel, words[0], words[6], &p));
  if (first > 0 && first <= last && !*recorded)
    SIM_TRY(sim_find(kernel, TANTO_MISSING_INIT,
                     "a sort from phase %u replays the loads and stores that phase 0 records, and "
                     "none has run since the start or the last rebuild: sort from phase 0 first",
                     first));
  *recorded |= first <= last;
  if (first == last) run_phase(&p, runs_of(last, words[1]), start_step, end_step);
  for (uint32_t phase = first; first != last && phase <= last; phase++)
    run_whole_phase(&p, runs_of(phase, words[1]));
  return give_back(kernel, &p);
}

static sim_step merge(sim_kernel *kernel, uint32_t *words) {
  int32_t asked = (int32_t)words[2];
  uint32_t k = (uint32_t)sim_min(words[2], SIDE), iteration = words[3];
  if (asked < 4 || k & (k - 1))
    return sim_fail(kernel, TANTO_BAD_ARGUMENT, "k must be 4, 8, 16, or at least 32, not %d: %s",
                    asked, asked < 4 ? "the chip would hang" : "the chip would mix up its columns");
  pairs p;
  SIM_TRY(check_stage(kernel, "m_iter", iteration));
  SIM_TRY(take(kernel, words[1], words[4], &p));
  uint32_t apart = (uint32_t)sim_min(k << iteration, SIDE);
  for (uint32_t first = 0; first < ROWS; first += 2 * apart)
    for (uint32_t row = first; row < first + k; row++)
      order_rows(&p, row, row + apart, words[0] ? ASCENDING : DESCENDING);
  return give_back(kernel, &p);
}

/* The runs that the merges have left in play. The chip takes 16 rows of them at a time, so
   `skip_second` spares only what lies past those. */
static runs survivors(uint32_t log_k, bool ascending, uint32_t iteration, bool skip_second) {
  runs r = runs_of(log_k - 1, ascending);
  if (r.phase > LAST_SHORT_PHASE) return r;
  uint32_t k = r.pitch;
  r.pitch = (uint32_t)sim_min(2 * k << iteration, SIDE);
  r.count = r.phase == 0 ? 0 : ROWS / r.pitch;
  if (skip_second && r.count * k > SIM_FACE_SIDE) r.count /= 2;
  return r;
}

static sim_step rebuild(sim_kernel *kernel, uint32_t *words) {
  uint32_t k = words[2], iteration = words[3];
  uint32_t log_k = words[4] || !k ? words[4] : (uint32_t)__builtin_ctz(k);
  SIM_TRY(check_stage(kernel, "m_iter", iteration));
  SIM_TRY(check_stage(kernel, "logk", log_k));
  if (log_k == 0 || (log_k <= LAST_SHORT_PHASE + 1 && k != 1U << log_k))
    return sim_fail(kernel, TANTO_BAD_ARGUMENT,
                    "k must be 2^logk and at least 2, not %d for logk %u", (int32_t)k, log_k);
  pairs p;
  SIM_TRY(take(kernel, words[0], words[6], &p));
  run_whole_phase(&p, survivors(log_k, words[1], iteration, words[5] % 2));
  /* A long rebuild records the same loads, but its stores elsewhere. */
  if (log_k > (p.stable ? 3 : 1)) sim_across_of(kernel)->has_sort_recorded = false;
  return give_back(kernel, &p);
}

static sim_step reset_lane_mode(sim_kernel *kernel, uint32_t *words) {
  (void)words;
  sim_sfpu_overwrite(kernel, SIM_IN_LANE_MODE);
  return SIM_OK;
}

#define STATES SIM_SFPU(topk), IN_PLACE

/* clang-format off */
static const sim_primitive rows[] = {
  ROW("topk_local_sort", "uint32 idst, uint32 ascending, uint32 end_phase, uint32 start_phase = 0, "
      "uint32 end_step = 0, uint32 start_step = 0, uint32 stable = 0", local_sort,
      "Sorts the columns of DST slots `idst` and `idst` + 1 into runs of 2 << `end_phase` rows, which "
      "alternate in direction. The indices in the next two slots move with the values.", STATES)
  ROW("topk_merge", "uint32 ascending, uint32 idst, uint32 k, uint32 m_iter = 0, uint32 stable = 0",
      merge,
      "Compares pairs of sorted runs of `k` rows element by element, and moves the greater elements to "
      "the first run, or the lesser ones if `ascending` is set. The slots are those of "
      "`topk_local_sort`.", STATES)
  ROW("topk_rebuild", "uint32 idst, uint32 ascending, uint32 k, uint32 m_iter = 0, "
      "uint32 logk = 0, uint32 skip_second = 0, uint32 stable = 0", rebuild,
      "Sorts the bitonic runs of `k` rows that `topk_merge` leaves, so that they alternate in "
      "direction.", STATES)
};

static const sim_primitive for_headers[] = {
  ROW("reset_lane_mode", "", reset_lane_mode, "Stops the SFPU from moving indices with values.")
};
/* clang-format on */

SIM_GROUP(metal_topk) {
  SIM_ADD_ROWS(SIM_FOR_METAL, rows);
  SIM_ADD_ROWS(SIM_FOR_HEADERS, for_headers);
}
