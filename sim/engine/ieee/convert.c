#include "sim/engine/ieee/convert.h"

#include <math.h>

#include "sim/engine/ieee/engine.h"

static void floats_to_integers(sim_tile *tile, tanto_data_format format, size_t count) {
  double low = (double)sim_lowest(format), high = (double)sim_highest(format);
  for (size_t i = 0; i < count; i++) {
    double x = tile->floats[i];
    tile->words[i] = (uint32_t)(int64_t)(x > high ? high : x >= low ? x : x < low ? low : 0);
  }
}

/* If another rounding follows, this one rounds to odd, so that the two act as a single rounding. */
static float narrowed(double x, bool to_odd) {
  const uint64_t dropped = (UINT64_C(1) << 29) - 1; /* the bits of a double that a float lacks */
  uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  if (to_odd && bits & dropped) bits = (bits & ~dropped) | (dropped + 1);
  memcpy(&x, &bits, sizeof x);
  return (float)x;
}

bool sim_float_bits(double value, tanto_data_format format, uint32_t *bits) {
  float single = narrowed(value, format != TANTO_FLOAT32), kept;
  *bits = 0;
  ieee_current_loops()->narrow[format](bits, &single, 1);
  ieee_current_loops()->widen[format](&kept, bits, 1);
  return isinf(value) || !isinf(kept);
}

static void integers_to_floats(sim_tile *tile, bool is_signed, bool to_odd, size_t count) {
  for (size_t i = 0; i < count; i++)
    tile->floats[i] =
        narrowed(is_signed ? (double)(int32_t)tile->words[i] : (double)tile->words[i], to_odd);
}

static void convert_some(void *to, tanto_data_format to_format, const void *from,
                         tanto_data_format from_format, size_t count) {
  ieee_convert_fn *widen = ieee_current_loops()->widen[from_format];
  ieee_convert_fn *narrow = ieee_current_loops()->narrow[to_format];
  bool to_integers = sim_is_integer(to_format), alike = to_integers == sim_is_integer(from_format);
  if (alike && sim_element_bytes(to_format) == 4) widen(to, from, count);
  else if (alike && sim_element_bytes(from_format) == 4) narrow(to, from, count);
  else {
    sim_tile tile;
    widen(&tile, from, count);
    if (!alike && to_integers) floats_to_integers(&tile, to_format, count);
    else if (!alike)
      integers_to_floats(&tile, sim_is_signed(from_format), to_format != TANTO_FLOAT32, count);
    narrow(to, &tile, count);
  }
}

void sim_convert(void *to, tanto_data_format to_format, const void *from,
                 tanto_data_format from_format, size_t count) {
  if (count > 0 && to_format == from_format) {
    memcpy(to, from, sim_bytes_of(to_format, count));
    return;
  }
  for (size_t done = 0; done < count; done += SIM_TILE_SIZE)
    convert_some((uint8_t *)to + sim_bytes_of(to_format, done), to_format,
                 (const uint8_t *)from + sim_bytes_of(from_format, done), from_format,
                 sim_min(count - done, SIM_TILE_SIZE));
}

void sim_round_as_float16_dst(float *tile) {
  for (size_t i = 0; i < SIM_TILE_SIZE; i++) {
    float size = fabsf(tile[i]) > 131008 ? 131008 : fabsf(tile[i]);
    /* Adding a power of two with 13 more bits above the last one kept does the rounding. */
    float lift = size > 0x1p-14F ? sim_float_of(sim_bits_of(size) & 0x7F800000) * 0x1p13F : 0.5F;
    tile[i] = isnan(size) ? tile[i] : copysignf(size + lift - lift, tile[i]);
  }
}

void sim_pack_as_bfloat4_b(void *to, const float *tile, bool precise) {
  sim_tile early;
  for (size_t i = 0; i < SIM_TILE_SIZE; i++) {
    uint32_t bits = sim_bits_of(tile[i]);
    early.words[i] = isnan(tile[i]) ? bits
                     : precise      ? bits & 0xFFFF0000
                                    : (bits + 0x10000) & 0xFFFE0000;
    if (isfinite(early.floats[i])) early.words[i] |= 1; /* so that ties go away from 0 */
  }
  uint8_t wide[SIM_TILE_EXPONENTS + SIM_TILE_SIZE], *pairs = (uint8_t *)to + SIM_TILE_EXPONENTS;
  sim_from_floats(wide, TANTO_BFLOAT8_B, early.floats, SIM_TILE_SIZE);
  memcpy(to, wide, SIM_TILE_EXPONENTS);
  memset(pairs, 0, SIM_TILE_SIZE / 2);
  for (size_t i = 0; i < SIM_TILE_SIZE; i++) {
    unsigned code = wide[SIM_TILE_EXPONENTS + i] >> 4;
    if (code & 7) pairs[i / 2] |= (uint8_t)(code << i % 2 * 4);
  }
}
