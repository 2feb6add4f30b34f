/* The packer, on floats. It rounds them to an intermediate format, applies its ReLU, and then cuts
   them to the buffer's format. */

/* How many of a float32's bits the intermediate format lacks. 0 leaves even a NaN as it is. */
static int bits_rounded_off(const sim_pack_step *step) {
  bool is_wide = step->precision == TANTO_FLOAT32;
  if (step->precision == TANTO_FLOAT16) return 13;
  if (sim_is_block(step->format)) return !step->is_precise ? 17 : is_wide ? 0 : 16;
  return is_wide && step->format == TANTO_FLOAT32 ? 0 : 16;
}

/* A denormal can round up to a normal number only from a 32-bit DST. */
SIM_INLINE ints intermediate(ints x, int bits, bool is_wide) {
  if (is_wide) return unless_tiny(rounded_off(without_nan(x), bits));
  return rounded_off(without_nan(unless_tiny(x)), bits);
}

/* The upper bound looks at no more than 10 fraction bits. */
SIM_INLINE ints rectified(ints x, sim_relu relu) {
  ints threshold = every((int32_t)sim_bits_of(relu.threshold));
  x = most(x, every(0));
  if (relu.mode == SIM_ZERO_UP_TO) return x & (x > threshold);
  return relu.mode == SIM_CLAMP_TO ? pick(cut(x, 13) > threshold, threshold, x) : x;
}

/* L1 adds to nearest even. */
SIM_INLINE floats l1_sum(ints old, ints x) {
  return (floats)flushed((ints)((floats)flushed(old) + (floats)flushed(x)));
}

/* L1's adder takes a NaN for a finite number that overflows. */
SIM_INLINE floats bfloat16_sum(ints old, ints x) {
  ints overflowed = pick(size_of(x) == INFINITE, x, without_nan(old));
  return choose(size_of(old) > INFINITE, (floats)overflowed, rounded(l1_sum(old, x), false));
}

/* Both are float16s in high halves. A result far too small saturates, as one too large does, and so
   do the greatest numbers when they cancel. */
SIM_INLINE ints float16_sum(ints old, ints x) {
  enum { NORMAL = SILICON_FLOAT16_BIAS + 1 };
  ints sum = (ints)l1_sum(flushed_below(from_float16(old), NORMAL),
                          flushed_below(from_float16(x), NORMAL));
  ints size = size_of(sum), nearest = size + 0xFFF + (size >> 13 & 1);
  mask saturates = pick(size == 0, size_of(old) >> 26 >= 30, size < FLOAT16_ZERO);
  size = pick(saturates, every(FLOAT16_MOST), nearest & (exponent_of(size) >= NORMAL));
  return to_float16(sign_of(sum) | size);
}

/* Each magnitude is rounded to 7 bits under its row's greatest exponent. */
static void pack_blocks(uint8_t *to, sim_tile *tile, tanto_data_format format) {
  int dropped = 8 - (int)sim_formats[format].bits;
  for (size_t row = 0; row < SIM_TILE_EXPONENTS; row++) {
    uint32_t *elements = &tile->words[row * SIM_FACE_SIDE], greatest = 0;
    for (size_t i = 0; i < SIM_FACE_SIDE; i++)
      greatest = (elements[i] & INFINITE) > greatest ? elements[i] & INFINITE : greatest;
    to[row] = (uint8_t)(greatest >> FRACTION_BITS);
    for (size_t i = 0; i < SIM_FACE_SIDE; i += LANES) {
      ints x = load_ints(elements, i), doubled = significand_of(x) >> 3 & (exponent_of(x) != 0);
      ints size = least(aligned(doubled, (int)to[row] - exponent_of(x)), every(127));
      size = cut(size, dropped);
      store_ints(elements, i, size | (x >> 31 & 0x80 & (size != 0)));
    }
  }
  uint8_t *restrict data = to + SIM_TILE_EXPONENTS;
  if (format == TANTO_BFLOAT8_B)
    SIM_EACH_ELEMENT(i) data[i] = (uint8_t)tile->words[i];
  else
    for (size_t i = 0; i < SIM_TILE_SIZE / 2; i++)
      data[i] = (uint8_t)(tile->words[2 * i] >> 4 | tile->words[2 * i + 1]);
}

/* What is too small for a float16 is dropped before it is converted. */
static void pack_float16(void *to, const sim_tile *tile, bool accumulates) {
  EACH_VECTOR(i) {
    ints x = load_ints(tile, i);
    x = to_float16(x & (exponent_of(x) > SILICON_FLOAT16_BIAS));
    store_high_halves(to, i, (floats)(accumulates ? float16_sum(load_halves(to, i), x) : x));
  }
}

static void pack(void *to, const sim_pack_step *step) {
  const int bits = bits_rounded_off(step);
  sim_tile tile;
  if (bits == 0) tile = *(const sim_tile *)step->from.data;
  else if (step->precision == TANTO_FLOAT32)
    FILL(&tile, intermediate(load_ints(step->from.data, i), bits, true));
  else FILL(&tile, intermediate(load_ints(step->from.data, i), bits, false));
  if (step->relu.mode) FILL(&tile, rectified(load_ints(&tile, i), step->relu));
  sim_tile_mask(&tile, step->mask);

  if (sim_is_block(step->format)) pack_blocks(to, &tile, step->format);
  else if (step->format == TANTO_FLOAT16) pack_float16(to, &tile, step->accumulates);
  else if (step->format == TANTO_FLOAT32 && step->accumulates)
    FILL(to, (ints)rounded(l1_sum(load_ints(to, i), load_ints(&tile, i)), true));
  else if (step->format == TANTO_FLOAT32) memcpy(to, &tile, sizeof tile);
  else if (step->accumulates)
    EACH_VECTOR(i) store_high_halves(to, i, bfloat16_sum(load_halves(to, i), load_ints(&tile, i)));
  else EACH_VECTOR(i) store_high_halves(to, i, load(&tile, i));
}
