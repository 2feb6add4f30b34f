/* DST's raw bits, as the chip's debug registers give them. */
#include "sim/api/metal/compute.h"
#include "sim/engine/ieee/convert.h"

/* An element as DST stores its 16 high bits: a float's exponent goes last. */
static uint32_t stored_half(const sim_kernel *kernel, uint32_t word, tanto_data_format held) {
  if (sim_is_integer(held) && !kernel->config->fp32_dst) return word;
  uint16_t half = (uint16_t)(word >> 16);
  uint32_t fraction_bits = 7;
  if (sim_dst_precision(kernel) == TANTO_FLOAT16) {
    sim_convert(&half, TANTO_FLOAT16, &word, TANTO_FLOAT32, 1);
    fraction_bits = 10;
  }
  uint32_t fraction = half & ((1U << fraction_bits) - 1),
           exponent = (half & 0x7FFFU) >> fraction_bits;
  return (half & 0x8000U) | fraction << (15 - fraction_bits) | exponent;
}

/* Rows have 16 halves. In a 32-bit DST, 8 rows of high halves alternate with their 8 of low ones.
 */
static sim_step read_dst_word(sim_kernel *kernel, uint32_t *words) {
  enum { SLOT_ROWS = SIM_TILE_SIZE / SIM_FACE_SIDE };
  bool is_wide = kernel->config->fp32_dst, is_low = is_wide && words[0] & 8;
  uint32_t row = is_wide ? words[0] / 16 * 8 + words[0] % 8 : words[0];
  sim_tile tile;
  tanto_data_format held;
  SIM_TRY(sim_dst_peek(kernel, row / SLOT_ROWS, &tile, &held));
  const uint32_t *pair = &tile.words[row % SLOT_ROWS * SIM_FACE_SIDE + words[1] % 8 * 2];
  words[0] = 0;
  for (int i = 0; i < 2; i++)
    words[0] |= (is_low ? pair[i] & UINT16_MAX : stored_half(kernel, pair[i], held)) << 16 * i;
  return SIM_OK;
}

SIM_GROUP(metal_dst_bits) {
  add(SIM_FOR_HEADERS,
      (sim_primitive){"read_dst_word", "uint32 row, uint32 word -> uint32", SIM_IN_MATH,
                      read_dst_word, "Gives two elements of one of DST's rows."});
}
