#include "storage.h"

#include <string.h>

#include "engine/tilize.h"

#define STORAGE_CLASS "tanto.Storage"
#define MAX_BYTES (INT64_C(1) << 35)

static int allocate(lua_State *L) {
  lua_newuserdatauv(L, sizeof(bind_storage) + (size_t)lua_tointeger(L, 1), 0);
  return 1;
}

bind_storage *bind_new_storage(lua_State *L, size_t bytes) {
  lua_pushcfunction(L, allocate);
  lua_pushinteger(L, (lua_Integer)bytes);
  if (bytes > MAX_BYTES || lua_pcall(L, 1, 1, 0) != LUA_OK)
    bind_raise(L, TANTO_OUT_OF_MEMORY, "the host has no memory for %zu bytes", bytes);
  luaL_setmetatable(L, STORAGE_CLASS);
  bind_storage *storage = lua_touserdata(L, -1);
  storage->bytes = bytes;
  return storage;
}

bool bind_is_storage(lua_State *L, int index) {
  return luaL_testudata(L, index, STORAGE_CLASS) != NULL;
}

bind_storage *bind_storage_at(lua_State *L, int index) {
  return luaL_checkudata(L, index, STORAGE_CLASS);
}

static int storage_new(lua_State *L) {
  bind_storage *storage = bind_new_storage(L, (size_t)bind_integer(L, 1, "the size", 0, MAX_BYTES));
  memset(storage->data, 0, storage->bytes);
  return 1;
}

static int storage_from_string(lua_State *L) {
  size_t bytes;
  const char *text = luaL_checklstring(L, 1, &bytes);
  memcpy(bind_new_storage(L, bytes)->data, text, bytes);
  return 1;
}

static int storage_to_string(lua_State *L) {
  const bind_storage *storage = bind_storage_at(L, 1);
  lua_pushlstring(L, (const char *)storage->data, storage->bytes);
  return 1;
}

static int storage_equal(lua_State *L) {
  const bind_storage *a = bind_storage_at(L, 1), *b = bind_storage_at(L, 2);
  lua_pushboolean(L, a->bytes == b->bytes && memcmp(a->data, b->data, a->bytes) == 0);
  return 1;
}

/* SplitMix64's output for a counter. */
static uint32_t random_word(uint64_t seed, uint64_t index) {
  uint64_t z = seed + (index + 1) * UINT64_C(0x9E3779B97F4A7C15);
  z = (z ^ z >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
  z = (z ^ z >> 27) * UINT64_C(0x94D049BB133111EB);
  return (uint32_t)((z ^ z >> 31) >> 32);
}

/* randomize(storage, format, seed): floats in [0, 1), integers over their whole range. */
static int storage_randomize(lua_State *L) {
  bind_storage *storage = bind_storage_at(L, 1);
  tanto_data_format format = (tanto_data_format)bind_enum(L, 2, "the dtype", sim_format_names);
  uint64_t seed = (uint64_t)luaL_checkinteger(L, 3);
  size_t width = sim_element_bytes(format);
  luaL_argcheck(L, width > 0, 2, "a plain format expected");
  for (size_t i = 0; i < storage->bytes / width; i++) {
    uint32_t word = random_word(seed, i);
    if (format == TANTO_FLOAT32 || format == TANTO_BFLOAT16) {
      float value = (float)(word >> 8) * 0x1p-24F;
      memcpy(&word, &value, sizeof word);
    }
    word >>= 32 - 8 * width;
    memcpy(storage->data + i * width, &word, width);
  }
  return 0;
}

/* Matrices of `height` rows, and their form on the device: each row padded, and then perhaps
   each 32 rows made into tiles. */
typedef struct geometry {
  size_t matrices, height, row_bytes, padded_row_bytes;
  uint32_t element_bytes;
  bool tiled;
} geometry;

static size_t field(lua_State *L, const char *key) {
  lua_getfield(L, 2, key);
  return bind_u32(L, -1, key);
}

static geometry read_geometry(lua_State *L) {
  uint32_t element_bytes = (uint32_t)field(L, "element_bytes");
  geometry g = {field(L, "matrices"), field(L, "height"), field(L, "width") * element_bytes,
                field(L, "padded_width") * element_bytes, element_bytes};
  lua_getfield(L, 2, "tiled");
  g.tiled = lua_toboolean(L, -1);
  luaL_argcheck(L, element_bytes == 1 || element_bytes == 2 || element_bytes == 4, 2,
                "bad element size");
  luaL_argcheck(L, g.padded_row_bytes >= g.row_bytes, 2, "bad padding");
  luaL_argcheck(L,
                (double)g.matrices * (double)(g.height + 32) * (double)g.padded_row_bytes < 0x1p60,
                2, "too large");
  return g;
}

static size_t padded_height(const geometry *g) {
  return g->tiled ? sim_round_up(g->height, SIM_TILE_SIDE) : g->height;
}

static void move_band(const geometry *g, uint8_t *rows, size_t count, uint8_t *pages, uint8_t *band,
                      bool to_pages) {
  size_t pitch = g->padded_row_bytes, tiles = pitch / g->element_bytes / SIM_TILE_SIDE;
  uint8_t *padded = g->tiled ? band : pages;
  if (to_pages) memset(padded, 0, (g->tiled ? SIM_TILE_SIDE : count) * pitch);
  else if (g->tiled) sim_untilize(band, pitch, pages, tiles, g->element_bytes);
  for (size_t row = 0; row < count; row++) {
    if (to_pages) memcpy(padded + row * pitch, rows + row * g->row_bytes, g->row_bytes);
    else memcpy(rows + row * g->row_bytes, padded + row * pitch, g->row_bytes);
  }
  if (to_pages && g->tiled) sim_tilize(pages, band, pitch, tiles, g->element_bytes);
}

static int relayout(lua_State *L, bool to_pages) {
  bind_storage *from = bind_storage_at(L, 1);
  geometry g = read_geometry(L);
  size_t rows_bytes = g.matrices * g.height * g.row_bytes;
  size_t pages_bytes = g.matrices * padded_height(&g) * g.padded_row_bytes;
  luaL_argcheck(L, from->bytes >= (to_pages ? rows_bytes : pages_bytes), 1, "too short");
  uint8_t *band =
      bind_new_storage(L, g.tiled && pages_bytes ? SIM_TILE_SIDE * g.padded_row_bytes : 0)->data;
  uint8_t *to = bind_new_storage(L, to_pages ? pages_bytes : rows_bytes)->data;
  uint8_t *rows = to_pages ? from->data : to, *pages = to_pages ? to : from->data;
  for (size_t matrix = 0; pages_bytes > 0 && matrix < g.matrices; matrix++)
    for (size_t row = 0; row < g.height; row += SIM_TILE_SIDE)
      move_band(&g, rows + (matrix * g.height + row) * g.row_bytes,
                sim_min(SIM_TILE_SIDE, g.height - row),
                pages + (matrix * padded_height(&g) + row) * g.padded_row_bytes, band, to_pages);
  return 1;
}

static int storage_to_pages(lua_State *L) { return relayout(L, true); }
static int storage_from_pages(lua_State *L) { return relayout(L, false); }

void bind_open_storage(lua_State *L) {
  static const luaL_Reg functions[] = {
      BIND_METHOD(storage, new),        BIND_METHOD(storage, from_string),
      BIND_METHOD(storage, to_string),  BIND_METHOD(storage, equal),
      BIND_METHOD(storage, randomize),  BIND_METHOD(storage, to_pages),
      BIND_METHOD(storage, from_pages), {NULL},
  };
  luaL_newmetatable(L, STORAGE_CLASS);
  lua_pop(L, 1);
  luaL_newlib(L, functions);
  lua_setfield(L, -2, "storage");
}
