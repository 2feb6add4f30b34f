#include "bindings/lua/binding.h"

tanto_tile bind_tile(lua_State *L, int index) {
  if (!lua_istable(L, index) || lua_rawlen(L, index) != 2)
    bind_wrong_type(L, index, "tile", "{ height, width }");
  lua_rawgeti(L, index, 1);
  lua_rawgeti(L, index, 2);
  tanto_tile tile = {(uint32_t)bind_integer(L, -2, "a tile's height", 1, UINT32_MAX),
                     (uint32_t)bind_integer(L, -1, "a tile's width", 1, UINT32_MAX)};
  lua_pop(L, 2);
  return tile;
}

void bind_push_tile(lua_State *L, tanto_tile tile) {
  lua_createtable(L, 2, 0);
  lua_pushinteger(L, tile.height);
  lua_rawseti(L, -2, 1);
  lua_pushinteger(L, tile.width);
  lua_rawseti(L, -2, 2);
}

/* Pipe(program, grid, kind, format, size, frame_size, options) */
static int create_pipe(lua_State *L) {
  static const char *const keys[] = {"index", "page_bytes", "tile", NULL};
  enum { OPTIONS = 7 };
  tanto_program *program = bind_get(L, 1, &bind_program);
  tanto_grid *grid = bind_get(L, 2, &bind_grid);
  tanto_pipe_kind kind = (tanto_pipe_kind)bind_enum(L, 3, "the pipe's kind", host_pipe_kind_names);
  tanto_data_format format = (tanto_data_format)bind_enum(L, 4, "the format", sim_format_names);
  uint32_t size = bind_u32(L, 5, "the size"), frame_size = bind_u32(L, 6, "the frame size");
  bind_options(L, OPTIONS, "a Pipe's options", keys);
  int at = bind_field(L, OPTIONS, "index");
  tanto_pipe_options options = {at != 0, at ? bind_u32(L, at, "index") : 0};
  if ((at = bind_field(L, OPTIONS, "page_bytes")))
    options.page_bytes = (uint32_t)bind_integer(L, at, "page_bytes", 1, UINT32_MAX);
  if ((at = bind_field(L, OPTIONS, "tile"))) options.tile = bind_tile(L, at);
  tanto_pipe **pipe = bind_new(L, &bind_pipe);
  BIND_ALLOCATE(
      L, tanto_pipe_create_with(program, grid, kind, format, size, frame_size, &options, pipe));
  return 1;
}

BIND_OBJECT(pipe, program)
BIND_OBJECT(pipe, grid)
BIND_NAME(pipe, kind, host_pipe_kind_names, get_kind)
BIND_NAME(pipe, data_format, sim_format_names, data_format)
BIND_INTEGER(pipe, size)
BIND_INTEGER(pipe, frame_size)
BIND_INTEGER(pipe, index)
BIND_GETTER(pipe, tile, bind_push_tile(L, tanto_pipe_tile(self)))

static int pipe_set_local(lua_State *L) {
  lua_settop(L, 2);
  bool is_tensor = lua_istable(L, 2);
  bind_convert(L, 2, "__global");
  tanto_pipe *pipe = bind_get(L, 1, &bind_pipe);
  tanto_global *shards = bind_test(L, 2, &bind_global);
  tanto_local *local = bind_test(L, 2, &bind_local);
  if (!shards && !local && !lua_isnil(L, 2))
    bind_wrong_type(L, 2, "what a pipe lies over", "a Local, a sharded tensor or nil");
  /* A core's bank of it holds no rectangle of the tensor. */
  if (is_tensor && shards && !sim_buffer_is_sharded(shards->buffer))
    bind_raise(L, TANTO_BAD_ARGUMENT, "a pipe can lie over shards, but this tensor is interleaved");
  BIND_ALLOCATE(L,
                shards ? tanto_pipe_set_shards(pipe, shards) : tanto_pipe_set_local(pipe, local));
  return 0;
}

static void describe_pipe(lua_State *L, const void *object) {
  const sim_cb_config *config = &((const tanto_pipe *)object)->config;
  lua_pushfstring(L, "%s, %s, size %d, frame %d, index %d", host_pipe_kind_names[config->kind],
                  sim_format_names[config->format], (int)config->pages, (int)config->frame_pages,
                  (int)config->index);
}

static const luaL_Reg methods[] = {
    BIND_METHOD(pipe, program),   BIND_METHOD(pipe, grid),
    BIND_METHOD(pipe, kind),      BIND_METHOD(pipe, data_format),
    BIND_METHOD(pipe, size),      BIND_METHOD(pipe, frame_size),
    BIND_METHOD(pipe, index),     BIND_METHOD(pipe, tile),
    BIND_METHOD(pipe, set_local), {NULL},
};
const bind_class bind_pipe = {"tanto.Pipe", create_pipe, methods, describe_pipe};
