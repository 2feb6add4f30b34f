/* The numbers in a storage. An element's type is written as in a .npy header, such as "<f4", with
   the kind 'B' for bfloat16. The kinds of from_float8 can only be read. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "bindings/lua/storage.h"
#include "sim/base/random.h"
#include "sim/engine/ieee/convert.h"

typedef struct array {
  uint8_t *data;
  size_t count, width;
  char kind;
  bool big_endian;
  tanto_data_format format; /* what a float is stored as */
} array;

static array typed(lua_State *L, int index) {
  const char *type = luaL_checkstring(L, index);
  luaL_argcheck(L, strlen(type) == 3 && strchr("buifBeEzZp", type[1]) && strchr("1248", type[2]),
                index, "an element type expected");
  array a = {.width = (size_t)(type[2] - '0'), .kind = type[1], .big_endian = type[0] == '>'};
  while (a.format < SIM_FORMATS - 1 && strcmp(sim_formats[a.format].host_type, type) != 0)
    a.format++;
  return a;
}

/* A storage, and after it the type of its elements. */
static array array_at(lua_State *L, int index) {
  bind_storage *storage = bind_storage_at(L, index);
  array a = typed(L, index + 1);
  a.data = storage->data;
  a.count = storage->bytes / a.width;
  return a;
}

static bool is_float(const array *a) { return a->kind != 'b' && a->kind != 'u' && a->kind != 'i'; }

static uint64_t load_bits(const array *a, size_t index) {
  const uint8_t *at = a->data + index * a->width;
  uint64_t bits = 0;
  switch (a->width) {
  case 1: bits = *at; break;
  case 2: memcpy(&bits, at, 2); break;
  case 4: memcpy(&bits, at, 4); break;
  default: memcpy(&bits, at, 8);
  }
  return a->big_endian ? __builtin_bswap64(bits) >> (64 - 8 * a->width) : bits;
}

static void store_bits(const array *a, size_t index, uint32_t bits) {
  uint8_t *at = a->data + index * a->width;
  if (a->width == 1) *at = (uint8_t)bits;
  else if (a->width == 2) memcpy(at, &bits, 2);
  else memcpy(at, &bits, 4);
}

static float from_float16(uint64_t bits) {
  int exponent = (int)(bits >> 10 & 31);
  float fraction = (float)(bits & 1023);
  float magnitude = exponent == 0 ? fraction * 0x1p-24F : ldexpf(1024 + fraction, exponent - 25);
  if (exponent == 31) magnitude = fraction > 0 ? NAN : INFINITY;
  return bits >> 15 ? -magnitude : magnitude;
}

/* 'e' is E4M3 and 'E' is E5M2. 'z' and 'Z' are their FNUZ kinds, and 'p' is E8M0. */
static float from_float8(uint64_t bits, char kind) {
  if (kind == 'p') return bits == 0xFF ? NAN : ldexpf(1, (int)bits - 127);
  if (kind == 'E') return from_float16(bits << 8);
  if (kind == 'e' ? (bits & 0x7F) == 0x7F : bits == 0x80) return NAN;
  /* In a float32's fields they lack only its bias, and subnormals stay subnormal. */
  uint32_t fields = (uint32_t)(bits >> 7 << 31 | (bits & 0x7F) << (kind == 'Z' ? 21 : 20));
  return sim_float_of(fields) * (kind == 'e' ? 0x1p120F : kind == 'z' ? 0x1p119F : 0x1p111F);
}

static double load(const array *a, size_t index) {
  uint64_t bits = load_bits(a, index);
  size_t spare = 64 - 8 * a->width;
  if (a->kind == 'b') return bits != 0;
  if (a->kind == 'u') return (double)bits;
  if (a->kind == 'i') return (double)((int64_t)(bits << spare) >> spare);
  if (a->kind == 'B') return sim_float_of((uint32_t)bits << 16);
  if (a->width == 1) return from_float8(bits, a->kind);
  if (a->width == 2) return from_float16(bits);
  if (a->width == 4) return sim_float_of((uint32_t)bits);
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/* False for a value beyond the type's range, or that an integer type cannot hold exactly. */
static bool store(const array *a, size_t index, double value) {
  if (is_float(a)) {
    uint32_t bits;
    if (!sim_float_bits(value, a->format, &bits)) return false;
    store_bits(a, index, bits);
    return true;
  }
  double span = (double)(UINT64_C(1) << 8 * sim_min(a->width, 4));
  double low = a->kind == 'i' ? -span / 2 : 0;
  if (!(value >= low && value < low + span) || value != (double)(int64_t)value) return false;
  store_bits(a, index, (uint32_t)(int64_t)value);
  return true;
}

static size_t index_at(lua_State *L, int index, const array *a) {
  size_t at = (size_t)bind_integer(L, index, "the index", 0, (lua_Integer)a->count - 1);
  bind_poll_at(L, at); /* a loop in a coroutine has no hook to stop it */
  return at;
}

/* get(storage, type, index) */
static int storage_get(lua_State *L) {
  array a = array_at(L, 1);
  double value = load(&a, index_at(L, 3, &a));
  if (is_float(&a)) lua_pushnumber(L, value);
  else lua_pushinteger(L, (lua_Integer)value);
  return 1;
}

/* set(storage, type, index, value): whether it fits. */
static int storage_set(lua_State *L) {
  array a = array_at(L, 1);
  lua_pushboolean(L, store(&a, index_at(L, 3, &a), luaL_checknumber(L, 4)));
  return 1;
}

/* Whether rounding has changed a whole number, or made a value equal to the one before. */
static bool is_blurred(const array *a, size_t index, double value) {
  double held = load(a, index);
  return (value == rint(value) && held != value) || (index > 0 && held == load(a, index - 1));
}

/* ramp(storage, type, start, step, is_strict): the first value that does not fit, if any. */
static int storage_ramp(lua_State *L) {
  array a = array_at(L, 1);
  double start = luaL_checknumber(L, 3), step = luaL_checknumber(L, 4);
  bool is_strict = lua_toboolean(L, 5);
  for (size_t i = 0; i < a.count; i++) {
    bind_poll_at(L, i);
    double value = step == 0 ? start : start + (double)i * step;
    if (store(&a, i, value) && !(is_strict && is_blurred(&a, i, value))) continue;
    lua_pushnumber(L, value);
    return 1;
  }
  return 0;
}

static uint32_t random_word(uint64_t seed, uint64_t index) {
  return (uint32_t)(sim_random(&(uint64_t){seed + index * SIM_RANDOM_STEP}) >> 32);
}

/* uniform(storage, type, seed): floats in [0, 1), integers over their whole range. */
static int storage_uniform(lua_State *L) {
  array a = array_at(L, 1);
  uint64_t seed = (uint64_t)luaL_checkinteger(L, 3);
  const sim_format *format = &sim_formats[a.format];
  bool has_own_exponent = is_float(&a) && format->bits - format->fraction_bits != 32 - 23;
  for (size_t i = 0; i < a.count; i++) {
    bind_poll_at(L, i);
    uint32_t word = random_word(seed, i);
    if (is_float(&a)) word = sim_bits_of((float)(word >> 8) * 0x1p-24F);
    if (has_own_exponent) store(&a, i, sim_float_of(word & ~0U << (23 - format->fraction_bits)));
    else store_bits(&a, i, word >> (32 - 8 * sim_min(a.width, 4)));
  }
  return 0;
}

/* normal(storage, type, seed), by the Box-Muller transform. */
static int storage_normal(lua_State *L) {
  array a = array_at(L, 1);
  uint64_t seed = (uint64_t)luaL_checkinteger(L, 3);
  for (size_t i = 0; i < a.count; i += 2) {
    bind_poll_at(L, i);
    double radius = sqrt(-2 * log((random_word(seed, i) + 1.0) * 0x1p-32));
    double angle = random_word(seed, i + 1) * (2 * M_PI * 0x1p-32);
    store(&a, i, radius * cos(angle));
    if (i + 1 < a.count) store(&a, i + 1, radius * sin(angle));
  }
  return 0;
}

static void push_text(lua_State *L, const array *a, size_t index) {
  char text[32];
  double value = load(a, index);
  if (is_float(a)) lua_pushfstring(L, "%f", value);
  else if (a->width < 8) lua_pushfstring(L, "%I", (lua_Integer)value);
  else if (a->kind == 'i') lua_pushfstring(L, "%I", (lua_Integer)load_bits(a, index));
  else lua_pushlstring(L, text, (size_t)sprintf(text, "%" PRIu64, load_bits(a, index)));
}

enum { BATCH = 1024 };

static bool is_engines_float(const array *a) {
  return !a->big_endian && (a->kind == 'B' || (a->kind == 'f' && a->width <= 4));
}

/* Converts a batch with the engine's vectors. False if it gave a value that needs a closer look. */
static bool convert_finite(const array *to, const array *from, size_t first) {
  if (!is_engines_float(from) || !is_engines_float(to)) return false;
  float values[BATCH];
  uint8_t *batch = to->data + first * to->width;
  sim_convert(batch, to->format, from->data + first * from->width, from->format, BATCH);
  sim_to_floats(values, batch, to->format, BATCH);
  int finite = 0;
  for (size_t i = 0; i < BATCH; i++) finite += fabsf(values[i]) < INFINITY;
  return finite == BATCH;
}

/* convert(storage, type, new_type, skipped, count, into, at): a new storage, or `into` if the
   elements go there; or nil, and the index and text of a value that does not fit. */
static int storage_convert(lua_State *L) {
  array from = array_at(L, 1), to = typed(L, 3);
  size_t skipped = bind_u32(L, 4, "the offset"), count = bind_u32(L, 5, "the count");
  size_t at = lua_isnoneornil(L, 7) ? 0 : bind_u32(L, 7, "the place");
  luaL_argcheck(L, skipped + count <= from.count, 1, "too short");
  lua_settop(L, 6);
  bind_storage *into =
      lua_isnil(L, 6) ? bind_new_storage(L, count * to.width) : bind_storage_at(L, 6);
  luaL_argcheck(L, (at + count) * to.width <= into->bytes, 6, "too short");
  from.data += skipped * from.width;
  to.data = into->data + at * to.width;
  bool same = from.kind == to.kind && from.width == to.width;
  bool widens_bfloat16 = from.kind == 'B' && to.format == TANTO_FLOAT32; /* keeps a NaN's payload */
  for (size_t i = 0; i < count; i++) {
    bind_poll_at(L, i);
    if (i % BATCH == 0 && i + BATCH <= count && convert_finite(&to, &from, i)) {
      i += BATCH - 1;
    } else if (same || widens_bfloat16) {
      store_bits(&to, i, (uint32_t)load_bits(&from, i) << (same ? 0 : 16));
    } else if (!store(&to, i, load(&from, i))) {
      lua_pushnil(L);
      lua_pushinteger(L, (lua_Integer)i);
      push_text(L, &from, i);
      return 3;
    }
  }
  return 1;
}

/* Notes an index under its tile in the table at 7, unless that tile has one already. */
static void note_tile(lua_State *L, size_t index, size_t height, size_t width, tanto_tile shape) {
  size_t row = index / width, down = sim_divide_up(height, shape.height);
  size_t band = row / height * down + row % height / shape.height;
  size_t tile = band * sim_divide_up(width, shape.width) + index % width / shape.width;
  if (lua_rawgeti(L, 7, (lua_Integer)tile) == LUA_TNIL) {
    lua_pushinteger(L, (lua_Integer)index);
    lua_rawseti(L, 7, (lua_Integer)tile);
  }
  lua_pop(L, 1);
}

/* differences(a, type, b, type, rtol, atol, tiles, height, width, tile): how many elements differ
   by more than atol + rtol |b|, and the index of the one that does so by most. The last four are
   optional. */
static int storage_differences(lua_State *L) {
  array a = array_at(L, 1), b = array_at(L, 3);
  double rtol = luaL_checknumber(L, 5), atol = luaL_checknumber(L, 6), worst = 0;
  size_t count = 0, worst_index = 0, height = 0, width = 0;
  tanto_tile tile = {SIM_TILE_SIDE, SIM_TILE_SIDE};
  if (lua_istable(L, 7)) height = bind_u32(L, 8, "the height"), width = bind_u32(L, 9, "the width");
  if (!lua_isnoneornil(L, 10)) tile = bind_tile(L, 10);
  for (size_t i = 0; i < sim_min(a.count, b.count); i++) {
    bind_poll_at(L, i);
    double x = load(&a, i), y = load(&b, i);
    if (x == y || (isnan(x) && isnan(y))) continue;
    double excess = isfinite(x) && isfinite(y) ? fabs(x - y) - atol - rtol * fabs(y) : INFINITY;
    count += excess > 0;
    if (excess > 0 && height > 0 && width > 0) note_tile(L, i, height, width, tile);
    if (excess > worst) {
      worst = excess;
      worst_index = i;
    }
  }
  lua_pushinteger(L, (lua_Integer)count);
  lua_pushinteger(L, (lua_Integer)worst_index);
  return 2;
}

/* first_unequal(a, b): the first byte at which two storages of one size differ, if any. */
static int storage_first_unequal(lua_State *L) {
  enum { STRIDE = 4096 };
  const bind_storage *a = bind_storage_at(L, 1), *b = bind_storage_at(L, 2);
  size_t at = 0, end = sim_min(a->bytes, b->bytes);
  while (at + STRIDE <= end && memcmp(a->data + at, b->data + at, STRIDE) == 0) at += STRIDE;
  while (at < end && a->data[at] == b->data[at]) at++;
  lua_pushinteger(L, (lua_Integer)at);
  return at < end;
}

/* correlation(a, type, b, type): Pearson's, by Welford's updates. */
static int storage_correlation(lua_State *L) {
  array a = array_at(L, 1), b = array_at(L, 3);
  double mean_x = 0, mean_y = 0, xx = 0, yy = 0, xy = 0;
  bool same = true;
  for (size_t i = 0; i < sim_min(a.count, b.count); i++) {
    bind_poll_at(L, i);
    double x = load(&a, i), y = load(&b, i), dx = x - mean_x, dy = y - mean_y;
    same = same && (x == y || (isnan(x) && isnan(y)));
    mean_x += dx / (double)(i + 1);
    mean_y += dy / (double)(i + 1);
    xx += dx * (x - mean_x);
    yy += dy * (y - mean_y);
    xy += dx * (y - mean_y);
  }
  if (same || xx == 0 || yy == 0) lua_pushnumber(L, same);
  else lua_pushnumber(L, xy / sqrt(xx) / sqrt(yy));
  return 1;
}

const luaL_Reg bind_storage_values[] = {
    BIND_METHOD(storage, get),         BIND_METHOD(storage, set),
    BIND_METHOD(storage, ramp),        BIND_METHOD(storage, uniform),
    BIND_METHOD(storage, normal),      BIND_METHOD(storage, convert),
    BIND_METHOD(storage, differences), BIND_METHOD(storage, first_unequal),
    BIND_METHOD(storage, correlation), {NULL},
};
