/* DST's cells, which have no type. The machine holds each cell as the float that a load in DST's
   own format would give. Loads in other formats see the 16 bits of the cell, or of its high half,
   in DST's bit order, in which the exponent comes last. */
#pragma once

#include "sim/engine/engine.h"

static inline uint32_t sim_cell_of_bfloat16(uint32_t word) {
  return (word >> 16 & 0x8000) | (word >> 8 & 0x7F00) | (word >> 23 & 0xFF);
}

static inline uint32_t sim_bfloat16_in_cell(uint32_t cell) {
  return (cell & 0x8000) << 16 | (cell & 0x7F00) << 8 | (cell & 0xFF) << 23;
}

static inline uint32_t sim_cell_of_float16(uint32_t word) {
  uint32_t exponent = word >> 23 & 0xFF;
  return (word >> 16 & 0x8000) | (word >> 8 & 0x7FE0) |
         (exponent > 112 ? sim_min(exponent - 112, 31) : 0);
}

static inline uint32_t sim_float16_in_cell(uint32_t cell) {
  return (cell & 0x8000) << 16 | (cell & 0x7FE0) << 8 | (cell & 31 ? (cell & 31) + 112 : 0) << 23;
}

static inline uint32_t sim_cell_of(uint32_t word, tanto_data_format precision) {
  return precision == TANTO_FLOAT16 ? sim_cell_of_float16(word) : sim_cell_of_bfloat16(word);
}

static inline uint32_t sim_float_in_cell(uint32_t cell, tanto_data_format precision) {
  return precision == TANTO_FLOAT16 ? sim_float16_in_cell(cell) : sim_bfloat16_in_cell(cell);
}

/* How a slot holds its elements: their sim_held_format, and their own width, or 0 if unknown. */
typedef struct sim_typing {
  uint8_t format, bits;
} sim_typing;

static inline sim_typing sim_typing_of(tanto_data_format format) {
  return (sim_typing){sim_held_format(format), sim_formats[format].bits};
}

/* Reinterprets a tile from one typing to another, keeping the bits of its cells. */
void sim_convert_cells(sim_tile *tile, sim_typing from, sim_typing to, tanto_data_format precision);
/* Reduces a tile that was converted to bytes in a 16-bit DST to their signs and magnitudes. */
void sim_keep_only_bytes(sim_tile *tile);
