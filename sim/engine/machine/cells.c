#include "sim/engine/machine/cells.h"

/* 0 for floats, and for integers that lie in DST as floats do. A 32-bit DST keeps a uint16 in its
   high half, and a 16-bit one keeps a byte as the fraction of a float16. */
static uint32_t integer_bits(sim_typing typing, tanto_data_format precision) {
  if (!sim_is_integer(typing.format)) return 0;
  if (precision == TANTO_FLOAT32) return typing.bits == 16 ? 16 : 0;
  return typing.bits == 8 ? 8 : 16;
}

static uint32_t usual_exponent(uint32_t magnitude) { return magnitude ? 16 : 0; }

/* A slot that is taken for bytes may have other cells too. So that they lose nothing, the five bits
   above a byte's magnitude tell how its cell's exponent differs from the unpacker's. */
static uint32_t cell_of_byte(uint32_t word) {
  uint32_t magnitude = word & 0x3FF;
  return (word & 0x8000) | magnitude << 5 | ((word >> 10 & 31) ^ usual_exponent(magnitude));
}

static uint32_t byte_in_cell(uint32_t cell) {
  uint32_t magnitude = cell >> 5 & 0x3FF;
  return (cell & 0x8000) | ((cell & 31) ^ usual_exponent(magnitude)) << 10 | magnitude;
}

void sim_keep_only_bytes(sim_tile *tile) {
  SIM_EACH_ELEMENT(i) tile->words[i] &= 0x83FF;
}

void sim_convert_cells(sim_tile *tile, sim_typing from, sim_typing to,
                       tanto_data_format precision) {
  uint32_t before = integer_bits(from, precision), after = integer_bits(to, precision);
  if (before == after) return;
  SIM_EACH_ELEMENT(i) {
    uint32_t word = tile->words[i];
    uint32_t cell = before == 8 ? cell_of_byte(word) : before ? word : sim_cell_of(word, precision);
    tile->words[i] = after == 8 ? byte_in_cell(cell)
                     : after    ? cell
                                : sim_float_in_cell(cell, precision);
  }
}
