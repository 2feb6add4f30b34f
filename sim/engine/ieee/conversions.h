/* For each format, from_NAME and to_NAME convert between it and 32 bits an element. */

/* Hosts are little-endian, as the chip is. */
#define STORED_AS(name, type)                                                                    \
  static void from_##name(void *to, const void *from, size_t count) {                            \
    typedef LOOSE(type) element;                                                                 \
    for (size_t i = 0; i < count; i++)                                                           \
      ((loose_word *)to)[i] = (uint32_t)((const element *)from)[i];                              \
  }                                                                                              \
  static void to_##name(void *to, const void *from, size_t count) {                              \
    typedef LOOSE(type) element;                                                                 \
    for (size_t i = 0; i < count; i++) ((element *)to)[i] = (type)((const loose_word *)from)[i]; \
  }
#define AS_IT_IS(name)                                                \
  static void from_##name(void *to, const void *from, size_t count) { \
    memcpy(to, from, 4 * count);                                      \
  }                                                                   \
  static void to_##name(void *to, const void *from, size_t count) { memcpy(to, from, 4 * count); }

typedef LOOSE(uint32_t) loose_word;
STORED_AS(uint8, uint8_t)
STORED_AS(int8, int8_t)
STORED_AS(uint16, uint16_t)
AS_IT_IS(uint32)
AS_IT_IS(int32)
AS_IT_IS(float32)

static void from_bfloat16(void *to, const void *from, size_t count) {
  size_t i = 0;
#pragma GCC unroll 4
  for (; i + LANES <= count; i += LANES) store(to, i, load_bfloat16(from, i));
  for (; i < count; i++) {
    uint16_t half;
    memcpy(&half, (const char *)from + 2 * i, sizeof half);
    uint32_t bits = (uint32_t)half << 16;
    memcpy((char *)to + 4 * i, &bits, sizeof bits);
  }
}

/* As sim_bfloat16_of does. */
static void to_bfloat16(void *to, const void *from, size_t count) {
  size_t i = 0;
  for (; i + LANES <= count; i += LANES) {
    floats x = load(from, i);
    words quieted = (words)x | ((words)((words)x << 16 != 0) & QUIET_NAN);
    store_high_halves(to, i, IF_NAN(x, (floats)quieted, nearest_bfloat16(x)));
  }
  for (; i < count; i++) {
    float x;
    memcpy(&x, (const char *)from + 4 * i, sizeof x);
    uint16_t half = sim_bfloat16_of(x);
    memcpy((char *)to + 2 * i, &half, sizeof half);
  }
}

static void high_halves(void *to, const sim_tile *from) {
#pragma GCC unroll 4
  EACH_VECTOR(i) store_high_halves(to, i, load(from, i));
}

/* The last few elements go through a whole vector. */
#define IN_VECTORS(name, to_size, from_size, step)                               \
  static void name(void *to, const void *from, size_t count) {                   \
    size_t i = 0;                                                                \
    for (; i + LANES <= count; i += LANES) step(to, from, i);                    \
    if (i == count) return;                                                      \
    uint32_t in[LANES] = {0}, out[LANES];                                        \
    memcpy(in, (const char *)from + i * (from_size), (count - i) * (from_size)); \
    step(out, in, 0);                                                            \
    memcpy((char *)to + i * (to_size), out, (count - i) * (to_size));            \
  }

enum { FLOAT16_REBIAS = (127 - 15) << 23, FLOAT16_DROPPED = 23 - 10 };

SIM_INLINE void widen_float16(void *to, const void *from, size_t i) {
  words high = (words)load_bfloat16(from, i);
  mask size = (mask)((high & ~SIGN_BIT) >> 3);
  floats x = (floats)(size + FLOAT16_REBIAS);
  x = choose(size < 1 << 23, (floats)((mask)x + (1 << 23)) - 0x1p-14F, x);
  x = choose(size >= 31 << 23, (floats)(size | 255 << 23), x);
  store(to, i, (floats)((words)x | (high & SIGN_BIT)));
}

SIM_INLINE void narrow_float16(void *to, const void *from, size_t i) {
  floats x = load(from, i), size = magnitude(nearest_float16(x));
  words code = ((words)size - FLOAT16_REBIAS) >> FLOAT16_DROPPED;
  code = (words)choose(size < 0x1p-14F, (floats)((words)(size + 0.5F) & 0x3FF), (floats)code);
  code = (words)choose(size > 65504, (floats)((words){0} + 0x7C00), (floats)code);
  words payload = ((words)x >> FLOAT16_DROPPED & 0x3FF) | ((words)((words)x << 19 != 0) & 0x200);
  code = (words)choose(is_nan(x), (floats)(payload | 0x7C00), (floats)code);
  store_high_halves(to, i, (floats)(code << 16 | ((words)x & SIGN_BIT)));
}

IN_VECTORS(from_float16, 4, 2, widen_float16)
IN_VECTORS(to_float16, 2, 4, narrow_float16)

/* A bfloat8_b tile is 64 exponents, one for each face row, then a sign and 7 bits for each element.
   Its value is magnitude * 2^(exponent - 133). */
enum { BIAS = 133, ONE = 64, NAN_MAGNITUDE = 96 };

typedef VECTOR(uint8_t, LANES) bytes;
typedef LOOSE(bytes) loose_bytes;

/* In two steps, as 2^power itself may be no float. */
SIM_INLINE floats times_power_of_two(floats x, int power) {
  int half = power / 2;
  return x * sim_float_of((uint32_t)(127 + half) << 23) *
         sim_float_of((uint32_t)(127 + power - half) << 23);
}

/* Each code has an element's byte in its high half, so that widening puts the sign in place. */
static void from_blocks(void *to, const uint8_t *exponents, const uint16_t *codes) {
  for (size_t row = 0; row < SIM_TILE_EXPONENTS; row++) {
    int exponent = exponents[row];
#pragma GCC unroll 4
    for (size_t lane = 0; lane < SIM_FACE_SIDE; lane += LANES) {
      size_t i = row * SIM_FACE_SIDE + lane;
      words code = (words)load_bfloat16(codes, i);
      mask size = (mask)(code & ~SIGN_BIT);
      floats x = times_power_of_two(__builtin_convertvector(size, floats), exponent - BIAS - 24);
      x = (floats)((words)x | ((words)(code == SIGN_BIT) & (words)splat(INFINITY)));
      if (exponent == 255) x = choose(size > ONE << 24, splat(NAN), x);
      store(to, i, (floats)((words)x | (code & SIGN_BIT)));
    }
  }
}

/* Magnitudes are rounded to multiples of `unit`. */
SIM_INLINE void to_blocks(uint8_t *exponents, uint8_t *data, const void *from, float unit) {
  for (size_t row = 0; row < SIM_TILE_EXPONENTS; row++) {
    uint32_t bits[SIM_FACE_SIDE], largest = 0;
    memcpy(bits, (const char *)from + row * sizeof bits, sizeof bits);
    for (size_t i = 0; i < SIM_FACE_SIDE; i++)
      largest = (bits[i] & ~SIGN_BIT) > largest ? bits[i] & ~SIGN_BIT : largest;
    int exponent = (int)(largest >> 23);
    exponents[row] = (uint8_t)exponent;
    for (size_t i = 0; i < SIM_FACE_SIDE; i += LANES) {
      floats x = load(bits, i);
      floats size = times_power_of_two(magnitude(x), BIAS - exponent);
      size = choose(size > 128 - unit, splat(exponent == 255 ? ONE : 128 - unit), size);
      size = choose(is_nan(x), splat(NAN_MAGNITUDE), size);
      words code = ((words)(size + 0x1p23F * unit) & 0x7F) * (uint32_t)unit; /* the sum rounds */
      code |= (words)x >> 24 & 0x80 & (words)(code != 0);
      *(loose_bytes *)(data + row * SIM_FACE_SIDE + i) =
          __builtin_convertvector((halves)NARROW(code), bytes);
    }
  }
}

/* A block format comes a tile at a time. */
static void from_bfloat8_b(void *to, const void *tile, size_t count) {
  (void)count;
  const uint8_t *data = (const uint8_t *)tile + SIM_TILE_EXPONENTS;
  uint16_t codes[SIM_TILE_SIZE];
  SIM_EACH_ELEMENT(i) codes[i] = (uint16_t)(data[i] << 8);
  from_blocks(to, tile, codes);
}

static void to_bfloat8_b(void *tile, const void *from, size_t count) {
  (void)count;
  to_blocks(tile, (uint8_t *)tile + SIM_TILE_EXPONENTS, from, 1);
}

/* bfloat4_b keeps the high half of each such byte. The first of two elements is in the low bits. */
static void from_bfloat4_b(void *to, const void *tile, size_t count) {
  (void)count;
  const uint8_t *pairs = (const uint8_t *)tile + SIM_TILE_EXPONENTS;
  uint16_t codes[SIM_TILE_SIZE];
  for (size_t i = 0; i < SIM_TILE_SIZE / 2; i++) {
    codes[2 * i] = (uint16_t)(pairs[i] << 12);
    codes[2 * i + 1] = (uint16_t)(pairs[i] >> 4 << 12);
  }
  from_blocks(to, tile, codes);
}

static void to_bfloat4_b(void *tile, const void *from, size_t count) {
  (void)count;
  uint8_t *pairs = (uint8_t *)tile + SIM_TILE_EXPONENTS;
  uint16_t data[SIM_TILE_SIZE / 2];
  to_blocks(tile, (uint8_t *)data, from, 16);
  for (size_t i = 0; i < SIM_TILE_SIZE / 2; i++)
    pairs[i] = (uint8_t)((data[i] >> 4 & 0x0F) | data[i] >> 8);
}
