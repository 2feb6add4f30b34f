/* DST's raw bits, as the chip's debug registers give them. */
#include "sim/api/metal/compute.h"

/* Rows have 16 halves. In a 32-bit DST, 8 rows of high halves alternate with their 8 of low ones.
 */
static sim_step read_dst_word(sim_kernel *kernel, uint32_t *words) {
  enum { SLOT_ROWS = SIM_TILE_SIZE / SIM_FACE_SIDE };
  bool is_wide = kernel->config->fp32_dst, is_low = is_wide && words[0] & 8;
  uint32_t row = is_wide ? words[0] / 16 * 8 + words[0] % 8 : words[0];
  sim_tile tile;
  /* A uint16 is the bits of a cell, or of its high half. Only a float's word has the low half. */
  SIM_TRY(sim_dst_peek_as(kernel, row / SLOT_ROWS, is_low ? TANTO_FLOAT32 : TANTO_UINT16, &tile));
  const uint32_t *pair = &tile.words[row % SLOT_ROWS * SIM_FACE_SIDE + words[1] % 8 * 2];
  words[0] = (pair[0] & UINT16_MAX) | pair[1] << 16;
  return SIM_OK;
}

SIM_GROUP(metal_dst_bits) {
  add(SIM_FOR_HEADERS,
      (sim_primitive){"read_dst_word", "uint32 row, uint32 word -> uint32", SIM_IN_MATH,
                      read_dst_word, "Gives two elements of one of DST's rows."});
}
