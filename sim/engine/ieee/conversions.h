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

static void from_bfloat8_b(void *to, const void *tile, size_t count) {
  (void)count; /* a block format comes a tile at a time */
  const uint8_t *exponents = tile, *data = exponents + SIM_TILE_EXPONENTS;
  EACH_VECTOR(i) {
    int exponent = exponents[i / SIM_FACE_SIDE];
    mask code =
        (mask)((words)WIDEN(__builtin_convertvector(*(const loose_bytes *)(data + i), halves)) >>
               16);
    mask size = code & 0x7F;
    floats x = times_power_of_two(__builtin_convertvector(size, floats), exponent - BIAS);
    x = choose(code == 0x80, splat(INFINITY), x);
    if (exponent == 255) x = choose(size > ONE, splat(NAN), x);
    store(to, i, (floats)((words)x | (words)(code & 0x80) << 24));
  }
}

static void to_bfloat8_b(void *tile, const void *from, size_t count) {
  (void)count;
  uint8_t *exponents = tile, *data = exponents + SIM_TILE_EXPONENTS;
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
      size = choose(size > 127, splat(exponent == 255 ? ONE : 127), size);
      size = choose(is_nan(x), splat(NAN_MAGNITUDE), size);
      words code = (words)(size + 0x1p23F) & 0x7F; /* the sum rounds to a whole number */
      code |= (words)x >> 24 & 0x80 & (words)(code != 0);
      *(loose_bytes *)(data + row * SIM_FACE_SIDE + i) =
          __builtin_convertvector((halves)NARROW(code), bytes);
    }
  }
}
