/* Between a storage in row-major order and the other orders of the same elements. */
#include <string.h>

#include "bindings/lua/fields.h"
#include "bindings/lua/storage.h"
#include "sim/engine/ieee/convert.h"
#include "sim/engine/small_tile.h"
#include "sim/engine/tilize.h"

enum { BAND_TILES = 64 };

static size_t field(lua_State *L, const char *key) {
  lua_getfield(L, 2, key);
  return bind_u32(L, -1, key);
}

static sim_tile_shape tile_of(lua_State *L) {
  size_t height = field(L, "tile_height"), width = field(L, "tile_width");
  luaL_argcheck(L, sim_is_tile_shape((uint32_t)height, (uint32_t)width), 2, "bad tile");
  return (sim_tile_shape){(uint8_t)height, (uint8_t)width};
}

/* A stack of matrices. As tiles, each is padded with zeros to whole ones. */
typedef struct geometry {
  size_t matrices, height, row_bytes, pitch;
  uint32_t element_bytes;
  sim_tile_shape tile;
} geometry;

static geometry read_geometry(lua_State *L) {
  size_t element_bytes = (size_t)bind_integer(L, 3, "the element size", 1, 4);
  size_t width = field(L, "width");
  sim_tile_shape tile = tile_of(L);
  geometry g = {field(L, "matrices"),    field(L, "height"),
                width * element_bytes,   sim_round_up(width, tile.width) * element_bytes,
                (uint32_t)element_bytes, tile};
  luaL_argcheck(L, element_bytes != 3, 3, "bad element size");
  luaL_argcheck(L, (double)g.matrices * (double)(g.height + 32) * (double)g.pitch < 0x1p60, 2,
                "too large");
  return g;
}

/* Moves up to 32 rows, by way of a `band` that holds BAND_TILES tiles' worth of them. */
static void move_rows(lua_State *L, const geometry *g, uint8_t *rows, size_t count, uint8_t *tiles,
                      uint8_t *band, bool to_tiles) {
  size_t tile_pitch = (size_t)SIM_TILE_SIDE * g->element_bytes;
  for (size_t done = 0; done < g->pitch; done += BAND_TILES * tile_pitch) {
    size_t pitch = sim_min(g->pitch - done, BAND_TILES * tile_pitch);
    size_t bytes = sim_min(pitch, g->row_bytes - done);
    uint8_t *own_tiles = tiles + done * SIM_TILE_SIDE;
    if (to_tiles) memset(band, 0, SIM_TILE_SIDE * pitch);
    else sim_untilize(band, pitch, own_tiles, pitch / tile_pitch, g->element_bytes);
    for (size_t row = 0; row < count; row++) {
      uint8_t *in_rows = rows + row * g->row_bytes + done, *in_band = band + row * pitch;
      memcpy(to_tiles ? in_band : in_rows, to_tiles ? in_rows : in_band, bytes);
    }
    if (to_tiles) sim_tilize(own_tiles, band, pitch, pitch / tile_pitch, g->element_bytes);
    bind_poll(L);
  }
}

/* The same for up to a small tile's rows, a row of a face at a time. */
static void move_face_rows(lua_State *L, const geometry *g, uint8_t *rows, size_t count,
                           uint8_t *tiles, bool to_tiles) {
  size_t size = g->element_bytes, width = g->row_bytes / size;
  if (to_tiles) memset(tiles, 0, g->tile.height * g->pitch);
  for (uint32_t row = 0; row < count; row++) {
    for (size_t column = 0; column < width; column += SIM_FACE_SIDE) {
      size_t at = column / g->tile.width * sim_tile_elements(g->tile) +
                  sim_shaped_offset(g->tile, row, (uint32_t)(column % g->tile.width));
      uint8_t *in_rows = rows + row * g->row_bytes + column * size, *in_tile = tiles + at * size;
      memcpy(to_tiles ? in_tile : in_rows, to_tiles ? in_rows : in_tile,
             sim_min(width - column, SIM_FACE_SIDE) * size);
    }
  }
  bind_poll(L);
}

/* (storage, geometry, element_bytes) */
static int relayout(lua_State *L, bool to_tiles) {
  bind_storage *from = bind_storage_at(L, 1);
  geometry g = read_geometry(L);
  size_t padded_height = sim_round_up(g.height, g.tile.height);
  size_t rows_bytes = g.matrices * g.height * g.row_bytes;
  size_t tiles_bytes = g.matrices * padded_height * g.pitch;
  luaL_argcheck(L, from->bytes >= (to_tiles ? rows_bytes : tiles_bytes), 1, "too short");
  size_t band_bytes = sim_min(tiles_bytes, (size_t)BAND_TILES * SIM_TILE_SIZE * g.element_bytes);
  uint8_t *band = bind_new_storage(L, band_bytes)->data;
  uint8_t *to = bind_new_storage(L, to_tiles ? tiles_bytes : rows_bytes)->data;
  uint8_t *rows = to_tiles ? from->data : to, *tiles = to_tiles ? to : from->data;
  for (size_t matrix = 0; tiles_bytes > 0 && matrix < g.matrices; matrix++) {
    for (size_t row = 0; row < g.height; row += g.tile.height) {
      uint8_t *own_rows = rows + (matrix * g.height + row) * g.row_bytes;
      uint8_t *own_tiles = tiles + (matrix * padded_height + row) * g.pitch;
      size_t count = sim_min(g.tile.height, g.height - row);
      if (sim_is_full_tile(g.tile)) move_rows(L, &g, own_rows, count, own_tiles, band, to_tiles);
      else move_face_rows(L, &g, own_rows, count, own_tiles, to_tiles);
    }
  }
  return 1;
}

static int storage_to_tiles(lua_State *L) { return relayout(L, true); }
static int storage_from_tiles(lua_State *L) { return relayout(L, false); }

/* recode(tiles, geometry, from, to), by the formats' numbers. */
static int storage_recode(lua_State *L) {
  tanto_data_format from = (tanto_data_format)bind_integer(L, 3, "a format", 0, SIM_FORMATS - 1);
  tanto_data_format to = (tanto_data_format)bind_integer(L, 4, "a format", 0, SIM_FORMATS - 1);
  const bind_storage *tiles = bind_storage_at(L, 1);
  sim_tile_shape shape = tile_of(L);
  size_t from_bytes = sim_shaped_tile_bytes(from, shape),
         to_bytes = sim_shaped_tile_bytes(to, shape);
  size_t count = tiles->bytes / from_bytes;
  uint8_t *result = bind_new_storage(L, count * to_bytes)->data;
  for (size_t i = 0; i < count; i++) {
    bind_poll_at(L, i * SIM_TILE_SIZE);
    if (sim_is_full_tile(shape)) {
      sim_convert(result + i * to_bytes, to, tiles->data + i * from_bytes, from, SIM_TILE_SIZE);
      continue;
    }
    uint32_t before[SIM_TILE_SIZE], after[SIM_TILE_SIZE];
    sim_tile_expand(before, tiles->data + i * from_bytes, from, shape);
    sim_convert(after, to, before, from, SIM_TILE_SIZE);
    sim_tile_shrink(result + i * to_bytes, after, to, shape);
  }
  return 1;
}

/* repitch(storage, old_pitch, new_pitch, bytes): that many bytes of rows, each cut or padded with
   zeros. The storage itself if nothing would change. */
static int storage_repitch(lua_State *L) {
  const bind_storage *from = bind_storage_at(L, 1);
  size_t old_pitch = (size_t)bind_integer(L, 2, "the old pitch", 1, INT64_C(1) << 40);
  size_t new_pitch = (size_t)bind_integer(L, 3, "the new pitch", 1, INT64_C(1) << 40);
  size_t bytes = (size_t)bind_integer(L, 4, "the size", 0, INT64_MAX);
  lua_settop(L, 1);
  if (old_pitch == new_pitch && bytes == from->bytes) return 1;
  uint8_t *to = bind_push_filled(L, NULL, bytes);
  for (size_t in = 0, out = 0; in < from->bytes && out < bytes; in += old_pitch, out += new_pitch) {
    bind_poll_at(L, out);
    memcpy(to + out, from->data + in,
           sim_min(sim_min(old_pitch, new_pitch), sim_min(from->bytes - in, bytes - out)));
  }
  return 1;
}

void bind_push_gathered(lua_State *L, const bind_view *view) {
  size_t rank = view->rank, run = view->width, index[TANTO_MAX_RANK] = {0};
  for (; rank > 0 && view->strides[rank - 1] == run; rank--) run *= view->dims[rank - 1];
  size_t runs = 1;
  for (size_t d = 0; d < rank; d++) runs *= view->dims[d];
  uint8_t *to = bind_new_storage(L, runs * run)->data;
  for (size_t i = 0, in = 0; i < runs && run > 0; i++) {
    bind_poll_at(L, i);
    memcpy(to + i * run, view->first + (ptrdiff_t)in, run);
    for (size_t d = rank; d-- > 0;) {
      in += view->strides[d];
      if (++index[d] < view->dims[d]) break;
      in -= view->dims[d] * view->strides[d];
      index[d] = 0;
    }
  }
}

/* from_column_major(storage, dims, element_bytes) */
static int storage_from_column_major(lua_State *L) {
  const bind_storage *from = bind_storage_at(L, 1);
  bind_view view = {from->data, (size_t)bind_integer(L, 3, "the element size", 1, 4),
                    lua_rawlen(L, 2)};
  luaL_argcheck(L, lua_istable(L, 2) && view.rank <= TANTO_MAX_RANK, 2, "a shape expected");
  size_t bytes = view.width;
  for (size_t d = 0; d < view.rank; d++, lua_pop(L, 1)) {
    lua_rawgeti(L, 2, (lua_Integer)d + 1);
    view.dims[d] = bind_u32(L, -1, "a dimension");
    view.strides[d] = bytes;
    luaL_argcheck(L, !__builtin_mul_overflow(bytes, view.dims[d], &bytes), 2, "too large");
  }
  luaL_argcheck(L, bytes == from->bytes, 1, "of another size");
  bind_push_gathered(L, &view);
  return 1;
}

/* pages_of(global): how it lays its pages out. */
static int storage_pages_of(lua_State *L) {
  const tanto_global *global = bind_get(L, 1, &bind_global);
  const sim_buffer *buffer = global->buffer;
  lua_newtable(L);
  host_set_integer(L, "row_size", sim_buffer_elements_in(buffer, buffer->row_bytes));
  host_set_integer(L, "row_bytes", buffer->row_bytes);
  host_set_integer(L, "pitch", buffer->pages_per_row * buffer->page_bytes);
  lua_pushstring(L, buffer->placement == SIM_IN_DRAM ? "dram" : "l1");
  lua_setfield(L, -2, "memory");
  lua_newtable(L);
  for (uint32_t i = 0; buffer->placement == SIM_SHARDED && i < buffer->shard.core_count; i++) {
    lua_createtable(L, 0, 2);
    bind_set_xy(L, sim_logical_xy(host_arch(global), buffer->shard.cores[i]));
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, "cores");
  return 1;
}

/* share(global): another handle to it. */
static int storage_share(lua_State *L) {
  return bind_push(L, &bind_global, bind_get(L, 1, &bind_global));
}

const luaL_Reg bind_storage_layouts[] = {
    BIND_METHOD(storage, to_tiles),
    BIND_METHOD(storage, from_tiles),
    BIND_METHOD(storage, recode),
    BIND_METHOD(storage, repitch),
    BIND_METHOD(storage, from_column_major),
    BIND_METHOD(storage, pages_of),
    BIND_METHOD(storage, share),
    {NULL},
};
