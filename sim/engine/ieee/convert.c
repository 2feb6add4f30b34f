#include "sim/engine/ieee/convert.h"

#include <math.h>

#include "sim/engine/engine.h"
#include "sim/tables/arch.h"

/* To 32 bits an element: floats from the float formats, and integers from the others. */
static void widen(void *to, const uint8_t *from, tanto_data_format format, size_t count) {
  const sim_engine *engine = sim_current_engine();
  if (format == TANTO_BFLOAT16) engine->from_bfloat16(to, from, count);
  else if (format == TANTO_BFLOAT8_B) engine->from_bfloat8(to, from);
  else if (sim_element_bytes(format) == 4) memcpy(to, from, 4 * count);
  else {
    for (size_t i = 0; i < count; i++) {
      uint32_t word =
          format == TANTO_UINT8 ? from[i] : from[2 * i] | (uint32_t)from[2 * i + 1] << 8;
      memcpy((uint8_t *)to + 4 * i, &word, sizeof word);
    }
  }
}

/* The reverse. Hosts are little-endian, as the chip is. */
static void narrow(uint8_t *to, tanto_data_format format, const uint8_t *from, size_t count) {
  const sim_engine *engine = sim_current_engine();
  if (format == TANTO_BFLOAT16) engine->to_bfloat16(to, from, count);
  else if (format == TANTO_BFLOAT8_B) engine->to_bfloat8(to, from);
  else if (format == TANTO_UINT8)
    for (size_t i = 0; i < count; i++) to[i] = from[4 * i];
  else if (format == TANTO_UINT16)
    for (size_t i = 0; i < count; i++) memcpy(to + 2 * i, from + 4 * i, 2);
  else memcpy(to, from, 4 * count);
}

static void floats_to_integers(sim_tile *tile, tanto_data_format format, size_t count) {
  static const double highest[] = {UINT8_MAX, UINT16_MAX, UINT32_MAX, INT32_MAX};
  double low = format == TANTO_INT32 ? INT32_MIN : 0, high = highest[format];
  for (size_t i = 0; i < count; i++) {
    double x = tile->floats[i];
    tile->words[i] = (uint32_t)(int64_t)(x > high ? high : x >= low ? x : x < low ? low : 0);
  }
}

/* Where another rounding follows, this one is to odd, so that the two act as one. */
static float narrowed(double x, bool to_odd) {
  const uint64_t dropped = (UINT64_C(1) << 29) - 1; /* the bits of a double that a float lacks */
  uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  if (to_odd && bits & dropped) bits = (bits & ~dropped) | (dropped + 1);
  memcpy(&x, &bits, sizeof x);
  return (float)x;
}

bool sim_float_bits(double value, tanto_data_format format, uint32_t *bits) {
  bool is_half = format == TANTO_BFLOAT16;
  float single = narrowed(value, is_half);
  *bits = is_half ? sim_bfloat16_of(single) : sim_bits_of(single);
  return isinf(value) || !isinf(sim_float_of(is_half ? *bits << 16 : *bits));
}

static void integers_to_floats(sim_tile *tile, bool is_signed, bool to_odd, size_t count) {
  for (size_t i = 0; i < count; i++)
    tile->floats[i] =
        narrowed(is_signed ? (double)(int32_t)tile->words[i] : (double)tile->words[i], to_odd);
}

static void convert_some(void *to, tanto_data_format to_format, const void *from,
                         tanto_data_format from_format, size_t count) {
  bool to_integers = sim_is_integer(to_format), alike = to_integers == sim_is_integer(from_format);
  if (alike && sim_element_bytes(to_format) == 4) widen(to, from, from_format, count);
  else if (alike && sim_element_bytes(from_format) == 4) narrow(to, to_format, from, count);
  else {
    sim_tile tile;
    widen(&tile, from, from_format, count);
    if (!alike && to_integers) floats_to_integers(&tile, to_format, count);
    else if (!alike)
      integers_to_floats(&tile, from_format == TANTO_INT32, to_format != TANTO_FLOAT32, count);
    narrow(to, to_format, (const uint8_t *)&tile, count);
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
