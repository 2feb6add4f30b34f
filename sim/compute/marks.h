/* Marks show which elements of a tile come from memory that nothing wrote. The checker sets them
   when a tile enters DST and reads them when it leaves, and SFPU calls carry them along. There are
   none without the checker. */
#pragma once

#include "sim/engine/tile.h"

/* Bit c of row r is for element (r, c). */
typedef struct sim_marks {
  uint32_t rows[SIM_TILE_SIDE];
} sim_marks;

static inline uint32_t sim_marked_columns(const sim_marks *marks) {
  uint32_t columns = 0;
  for (int row = 0; row < SIM_TILE_SIDE; row++) columns |= marks->rows[row];
  return columns;
}

/* These take an element's offset in face order. */
static inline uint32_t sim_row_at(uint32_t offset) {
  return offset / (SIM_TILE_SIZE / 2) * SIM_FACE_SIDE + offset / SIM_FACE_SIDE % SIM_FACE_SIDE;
}
static inline uint32_t sim_column_at(uint32_t offset) {
  return offset / (SIM_TILE_SIZE / 4) % 2 * SIM_FACE_SIDE + offset % SIM_FACE_SIDE;
}
static inline bool sim_is_marked(const sim_marks *marks, uint32_t offset) {
  return marks->rows[sim_row_at(offset)] >> sim_column_at(offset) & 1;
}
static inline void sim_mark(sim_marks *marks, uint32_t offset, bool is_undefined) {
  uint32_t *row = &marks->rows[sim_row_at(offset)], column = sim_column_at(offset);
  *row = (*row & ~(1U << column)) | (uint32_t)is_undefined << column;
}

/* For two rows of a sort. `swapped` is the set of columns that swap, and `undecided` is the set in
   which an undefined value took part in the comparison. */
static inline void sim_exchange_marks(uint32_t *a, uint32_t *b, uint32_t swapped,
                                      uint32_t undecided) {
  uint32_t change = (*a ^ *b) & swapped;
  *a = (*a ^ change) | undecided;
  *b = (*b ^ change) | undecided;
}
