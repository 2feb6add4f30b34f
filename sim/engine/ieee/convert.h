/* Conversions between formats. To a float format they round once, to nearest even. From a float to
   an integer they truncate and saturate, and NaN gives 0. Between integers they wrap.
   Elements keep their order and need no alignment; a block format takes whole tiles. The two sides
   must not overlap. */
#pragma once

#include "sim/tables/format.h"

void sim_convert(void *to, tanto_data_format to_format, const void *from,
                 tanto_data_format from_format, size_t count);

static inline void sim_to_floats(float *to, const void *from, tanto_data_format format,
                                 size_t count) {
  sim_convert(to, TANTO_FLOAT32, from, format, count);
}

static inline void sim_from_floats(void *to, tanto_data_format format, const float *from,
                                   size_t count) {
  sim_convert(to, format, from, TANTO_FLOAT32, count);
}

/* A NaN keeps its high half, and is made quiet if it loses any bit. */
static inline uint16_t sim_bfloat16_of(float value) {
  uint32_t bits = sim_bits_of(value);
  if (bits << 1 > 0xFF000000U) return (uint16_t)(bits >> 16 | (bits << 16 ? 0x40 : 0));
  return (uint16_t)((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

/* Rounds a double once, to an element of a float format. False if it is finite and too large. */
bool sim_float_bits(double value, tanto_data_format format, uint32_t *bits);

/* Rounds a tile to the chip's float16, which has no infinity and so reaches 131,008. NaN stays. */
void sim_round_as_float16_dst(float *tile);

/* A tile as the chip packs it. Unless `precise`, it first rounds to 6 fraction bits, which can
   raise the shared exponent. It then rounds to bfloat8_b, and cuts off what bfloat4_b lacks. */
void sim_pack_as_bfloat4_b(void *to, const float *tile, bool precise);
