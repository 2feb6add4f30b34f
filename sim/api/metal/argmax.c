/* Max pooling's greatest of some rows, with the indices that go with it. The chip addresses DST by
   lines of 16 elements: a row of a face, or half a row of row-major data. */
#include "sim/api/metal/compute.h"
#include "sim/chip/fault.h"

enum { WIDTH = SIM_FACE_SIDE, SLOT_LINES = SIM_TILE_SIZE / WIDTH, FACE_LINES = SIM_FACE_SIDE };
enum { REGISTER_LINES = 4, SHORT_WINDOW = 9, WHOLE_LINE = (1 << WIDTH) - 1 };
enum { VALUES, INDICES };

/* The two slots, and then the next of each. Those that are the same slot share a tile. */
typedef struct window {
  sim_tile *tiles[2][2];
  sim_marks *marks[2][2];
  bool narrow_integers;
} window;

typedef struct line {
  uint32_t words[2][WIDTH]; /* values and indices */
  uint32_t marks[2];
} line;

typedef struct lines {
  line at[REGISTER_LINES];
} lines;

static uint32_t *place(const window *w, int kind, uint32_t address) {
  return w->tiles[kind][address / SLOT_LINES]->words + (size_t)address % SLOT_LINES * WIDTH;
}

/* The row of marks that has a line's, and how far in they lie. */
static uint32_t *marks_of(const window *w, int kind, uint32_t address, uint32_t *shift) {
  uint32_t offset = address % SLOT_LINES * WIDTH;
  *shift = sim_column_at(offset);
  return &w->marks[kind][address / SLOT_LINES]->rows[sim_row_at(offset)];
}

static lines load(const window *w, uint32_t address) {
  lines r;
  for (uint32_t i = 0, shift; i < REGISTER_LINES; i++) {
    for (int kind = VALUES; kind <= INDICES; kind++) {
      memcpy(r.at[i].words[kind], place(w, kind, address + i), sizeof r.at[i].words[kind]);
      uint32_t row = *marks_of(w, kind, address + i, &shift);
      r.at[i].marks[kind] = row >> shift & WHOLE_LINE;
    }
  }
  return r;
}

static void store(const window *w, uint32_t address, lines r) {
  for (uint32_t i = 0, shift; i < REGISTER_LINES; i++) {
    for (int kind = VALUES; kind <= INDICES; kind++) {
      memcpy(place(w, kind, address + i), r.at[i].words[kind], sizeof r.at[i].words[kind]);
      uint32_t *row = marks_of(w, kind, address + i, &shift);
      *row = (*row & ~((uint32_t)WHOLE_LINE << shift)) | r.at[i].marks[kind] << shift;
    }
  }
}

/* The first gets the greater, and keeps its own in a tie. */
static void contest(const window *w, line *first, line *second) {
  uint32_t swapped = 0, undecided = first->marks[VALUES] | second->marks[VALUES];
  for (uint32_t i = 0; i < WIDTH; i++) {
    if (sim_metal_rank(first->words[VALUES][i], w->narrow_integers) >=
        sim_metal_rank(second->words[VALUES][i], w->narrow_integers))
      continue;
    for (int kind = VALUES; kind <= INDICES; kind++) {
      uint32_t loser = first->words[kind][i];
      first->words[kind][i] = second->words[kind][i];
      second->words[kind][i] = loser;
    }
    swapped |= 1U << i;
  }
  for (int kind = VALUES; kind <= INDICES; kind++)
    sim_exchange_marks(&first->marks[kind], &second->marks[kind], swapped, undecided);
}

static lines winners(const window *w, lines first, lines second) {
  for (uint32_t i = 0; i < REGISTER_LINES; i++) contest(w, &first.at[i], &second.at[i]);
  return first;
}

static lines best_of_4_in_face(const window *w, uint32_t address) {
  lines r = load(w, address);
  contest(w, &r.at[0], &r.at[1]);
  contest(w, &r.at[2], &r.at[3]);
  contest(w, &r.at[0], &r.at[2]);
  return r;
}

static void reduce_9_in_face(const window *w, uint32_t address) {
  lines best = winners(w, best_of_4_in_face(w, address), best_of_4_in_face(w, address + 4));
  store(w, address, winners(w, best, load(w, address + 8)));
}

static lines best_of_8(const window *w, uint32_t address) {
  lines r = winners(w, winners(w, load(w, address), load(w, address + 4)),
                    winners(w, load(w, address + 8), load(w, address + 12)));
  contest(w, &r.at[0], &r.at[2]);
  contest(w, &r.at[1], &r.at[3]);
  return r;
}

static lines best_of_16(const window *w, uint32_t address) {
  store(w, address, best_of_8(w, address));
  return winners(w, best_of_8(w, address + 16), load(w, address));
}

static void reduce_32(const window *w, uint32_t address, bool accumulates, uint32_t chunk) {
  store(w, address, best_of_16(w, address));
  lines best = best_of_16(w, address + 32);
  best = winners(w, best, load(w, address));
  if (accumulates && chunk > 0) best = winners(w, best, load(w, address + SLOT_LINES));
  if (accumulates) store(w, address + SLOT_LINES, best);
  store(w, address, best);
}

/* The chip starts over at each face, and so reaches into the next slots. */
static void reduce(const window *w, uint32_t rows, bool row_major, bool accumulates,
                   uint32_t chunk) {
  for (uint32_t address = 0; address < SLOT_LINES; address += FACE_LINES) {
    if (rows > SHORT_WINDOW) {
      reduce_32(w, address, accumulates, chunk);
    } else if (row_major) {
      store(w, address, winners(w, best_of_8(w, address), load(w, address + 16)));
    } else {
      reduce_9_in_face(w, address);
      reduce_9_in_face(w, address + FACE_LINES);
    }
  }
}

static sim_step init(sim_kernel *kernel, uint32_t *words) {
  sim_metal_init_for(kernel, (sim_metal_use){words[0] != 0});
  return SIM_OK;
}

static sim_step max_with_indices(sim_kernel *kernel, uint32_t *words) {
  enum { SLOTS = 4 };
  uint32_t slots[SLOTS] = {words[0], words[1], words[0] + 1, words[1] + 1}, rows = words[3];
  bool row_major = words[4], accumulates = words[5] && rows > SHORT_WINDOW;
  bool overruns = !row_major || rows > SHORT_WINDOW;
  if (rows > (row_major ? SIM_TILE_SIDE : SHORT_WINDOW) || (words[5] && !row_major))
    return sim_fail(kernel, TANTO_BAD_ARGUMENT,
                    "this call reduces at most 9 rows of a tile, or 32 rows of row-major data, and "
                    "can accumulate "
                    "only over row-major data");
  SIM_TRY(sim_metal_expect_use(kernel, (sim_metal_use){row_major}, "another layout"));
  if (accumulates) SIM_TRY(sim_dst_check_size(kernel, sim_max(words[0], words[1]) + 2));

  sim_tile tiles[SLOTS] = {0}, before[SLOTS];
  sim_marks marks[SLOTS] = {0};
  tanto_data_format formats[SLOTS] = {0};
  window w;
  for (uint32_t i = 0; i < SLOTS; i++) {
    sim_slot checked;
    if (i < 2) SIM_TRY(sim_dst_source(kernel, slots[i], &checked));
    if (i < 2 || (overruns && sim_metal_has_next_slot(kernel, slots[i - 2]))) {
      SIM_TRY(sim_dst_peek(kernel, slots[i], &tiles[i], &formats[i]));
      marks[i] = sim_dst_marks(kernel, slots[i]);
    }
    before[i] = tiles[i];
    uint32_t first = 0;
    while (slots[first] != slots[i]) first++;
    w.tiles[i % 2][i / 2] = &tiles[first];
    w.marks[i % 2][i / 2] = &marks[first];
  }
  w.narrow_integers = sim_is_integer(formats[0]) && !kernel->config->fp32_dst;
  reduce(&w, rows, row_major, accumulates, words[2]);
  for (uint32_t i = 0; i < SLOTS; i++) {
    bool is_meant = i < 2 || accumulates;
    if (w.tiles[i % 2][i / 2] != &tiles[i] || slots[i] >= sim_dst_capacity(kernel->config))
      continue;
    if (is_meant || memcmp(tiles[i].words, before[i].words, sizeof tiles[i].words) != 0)
      SIM_TRY(sim_metal_put(kernel, slots[i], &tiles[i], formats[is_meant ? i % 2 : i], &marks[i]));
  }
  return SIM_OK;
}

/* clang-format off */
static const sim_primitive rows[] = {
  INIT_ROW("max_reduce_with_indices_init", "uint32 row_major", init, argmax, "ARGMAX",
           "Prepares `max_reduce_with_indices` for row-major data if `row_major` is set, and else for a "
      "tile.")
  ROW("max_reduce_with_indices", "uint32 idst, uint32 idst1, uint32 chunk, uint32 window, "
      "uint32 row_major, uint32 accumulate", max_with_indices,
      "Puts the greatest of each column's first 9 rows, or 32 if `window` is above 9, in the first row "
      "of DST slot `idst`. The indices in slot `idst1` move along with the values.",
      SIM_SFPU(argmax), IN_PLACE)
};
/* clang-format on */
SIM_GROUP(metal_argmax) { SIM_ADD_ROWS(SIM_FOR_METAL, rows); }
