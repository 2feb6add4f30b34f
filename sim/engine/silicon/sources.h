/* The unpacker's conversions, and the moves from a source register or the SFPU into DST. */

enum { FRACTION_BITS = 23, FRACTION = (1 << FRACTION_BITS) - 1, INFINITE = 255 << FRACTION_BITS };
enum { FLOAT16_ZERO = SILICON_FLOAT16_BIAS << FRACTION_BITS, FLOAT16_CODES = 0x7FFF };
enum { FLOAT16_MOST = FLOAT16_ZERO + (FLOAT16_CODES << 13) };

SIM_INLINE ints sign_of(ints x) { return x & INT32_MIN; }
SIM_INLINE ints size_of(ints x) { return x & INT32_MAX; }
SIM_INLINE ints exponent_of(ints x) { return x >> FRACTION_BITS & 255; }
SIM_INLINE ints cut(ints x, int bits) { return x & -(1 << bits); }
SIM_INLINE ints load_halves(const void *from, size_t i) { return (ints)load_bfloat16(from, i); }

/* What is less than the least normal number, which has this exponent, keeps only its sign. */
SIM_INLINE ints flushed_below(ints x, int exponent) {
  return pick(size_of(x) < exponent << FRACTION_BITS, sign_of(x), x);
}
SIM_INLINE ints flushed(ints x) { return flushed_below(x, 1); }
SIM_INLINE ints unless_tiny(ints x) { return x & (exponent_of(x) != 0); }

/* Ties go away from 0. Not for a NaN. */
SIM_INLINE ints rounded_off(ints x, int bits) { return cut(x + (1 << (bits - 1)), bits); }
SIM_INLINE ints without_nan(ints x) { return sign_of(x) | least(size_of(x), every(INFINITE)); }

/* Truncates and saturates. The exponent of zero, 112, keeps its fraction. */
SIM_INLINE ints as_float16(ints x) {
  ints size = least(most(size_of(x), every(FLOAT16_ZERO)), every(FLOAT16_MOST));
  return sign_of(x) | cut(size, 13);
}
/* `high` has a float16 in the high half of each lane. */
SIM_INLINE ints from_float16(ints high) {
  return sign_of(high) | ((size_of(high) >> 3) + FLOAT16_ZERO);
}
SIM_INLINE ints to_float16(ints x) {
  return sign_of(x) | (size_of(as_float16(x)) - FLOAT16_ZERO) << 3;
}

/* The exponent wraps as the magnitude is normalised, and a signed 0 is -infinity. */
SIM_INLINE ints from_block(ints codes, int exponent) {
  ints size = codes & 0x7F, sign = shifted_up(codes >> 7, 31);
  words normal = (words) __builtin_convertvector(size, floats);
  normal += (uint32_t)(exponent - 133) << FRACTION_BITS;
  return sign | pick(size == 0, (sign < 0) & INFINITE, size_of((ints)normal));
}

static void load_blocks(sim_tile *to, const uint8_t *tile, tanto_data_format format) {
  const uint8_t *data = tile + SIM_TILE_EXPONENTS;
  if (format == TANTO_BFLOAT8_B)
    SIM_EACH_ELEMENT(i) to->words[i] = data[i];
  else
    for (size_t i = 0; i < SIM_TILE_SIZE / 2; i++) {
      to->words[2 * i] = (data[i] & 0x0FU) << 4;
      to->words[2 * i + 1] = data[i] & 0xF0U;
    }
  EACH_VECTOR(i) store_ints(to, i, from_block(load_ints(to, i), tile[i / SIM_FACE_SIDE]));
}

#define FILL(to, value) EACH_VECTOR(i) store_ints(to, i, value)

static void load_source(sim_tile *to, sim_source from) {
  const void *data = from.data;
  if (from.format == TANTO_BFLOAT16) FILL(to, load_halves(data, i));
  else if (sim_is_block(from.format)) load_blocks(to, data, from.format);
  else if (from.format == TANTO_FLOAT16) {
    int zero = from.width == SIM_AS_FLOAT16 ? 0 : SILICON_FLOAT16_BIAS + 1;
    int bits = from.width == SIM_AS_BFLOAT16 ? 16 : 13;
    FILL(to, cut(flushed_below(from_float16(load_halves(data, i)), zero), bits));
  } else if (from.width == SIM_AS_TF32) FILL(to, cut(load_ints(data, i), 13));
  else if (from.width == SIM_AS_BFLOAT16) FILL(to, cut(flushed(load_ints(data, i)), 16));
  else if (from.width == SIM_AS_FLOAT16) FILL(to, as_float16(load_ints(data, i)));
  else FILL(to, load_ints(data, i));
}

static void move(sim_tile *tile, sim_width width, sim_move how) {
  int32_t normal = (width == SIM_AS_FLOAT16 ? FLOAT16_ZERO : 0) + (1 << FRACTION_BITS);
  int32_t kept = how != SIM_MOVE_ALL_BITS ? 0 : width == SIM_AS_FLOAT16 ? INT32_MIN : -1;
  ints limit = every(how == SIM_ADD_ZERO ? INFINITE : INT32_MAX);
  EACH_VECTOR(i) {
    ints x = load_ints(tile, i);
    store_ints(tile, i, pick(size_of(x) < normal, x & kept, sign_of(x) | least(size_of(x), limit)));
  }
}

/* The rounding instruction has no NaN or -0 to give. */
SIM_INLINE ints rounded_by_sfpu(ints x, sim_sfpu_rounding rounding) {
  if (rounding == SIM_NOT_ROUNDED) return x;
  if (rounding == SIM_ROUNDED_TO_EVEN) return (ints)rounded((floats)x, false);
  int bits = rounding == SIM_ROUNDED_TO_TF32 ? 13 : 16;
  return rounded_off(without_nan(unless_tiny(x)), bits);
}

static void store_result(sim_target to, const sim_tile *result, const sim_tile *argument,
                         sim_sfpu_rounding rounding) {
  EACH_VECTOR(i) {
    ints x = load_ints(result, i);
    x &= (exponent_of(x) != 0) | (x == INT32_MIN); /* arithmetic gives +0 for a denormal */
    if (to.precision != TANTO_FLOAT32) {
      mask rounds = rounding == SIM_ROUNDED_BELOW_ZERO ? load_ints(argument, i) < 0 : every(-1);
      x = pick(rounds, rounded_by_sfpu(x, rounding), x);
    }
    if (to.precision == TANTO_FLOAT16) x = flushed_below(as_float16(x), SILICON_FLOAT16_BIAS + 1);
    store_ints(to.tile, i, to.precision == TANTO_BFLOAT16 ? cut(x, 16) : x);
  }
}
