/* Global and Local. */
#include <string.h>

#include "bindings/lua/binding.h"

static void read_shard(lua_State *L, int table, tanto_shard *shard, bind_ranges *ranges) {
  static const char *const keys[] = {"strategy", "grid", "shape", "orientation", NULL};
  bind_options(L, table, "'shard'", keys);
  lua_getfield(L, table, "strategy");
  shard->strategy =
      (tanto_shard_strategy)bind_enum(L, -1, "the shard's strategy", host_strategy_names);
  int at = bind_field(L, table, "orientation");
  if (at)
    shard->orientation =
        (tanto_orientation)bind_enum(L, at, "the shard's orientation", host_orientation_names);
  if (lua_getfield(L, table, "shape") != LUA_TTABLE)
    bind_wrong_type(L, -1, "the shard's shape", "{ height, width }");
  lua_geti(L, -1, 1);
  shard->height = bind_u32(L, -1, "the shard's height");
  lua_geti(L, -2, 2);
  shard->width = bind_u32(L, -1, "the shard's width");
  lua_getfield(L, table, "grid");
  bind_read_ranges(L, lua_gettop(L), lua_gettop(L), ranges);
  shard->ranges = ranges->at;
  shard->range_count = ranges->count;
}

/* Global(device, format, size, log2_page_size, options) */
static int create_global(lua_State *L) {
  static const char *const keys[] = {"page_bytes",    "row_size", "memory", "shard",
                                     "uninitialized", "tile",     NULL};
  enum { PAGE = 4, OPTIONS };
  tanto_device *device = bind_get(L, 1, &bind_device);
  tanto_data_format format = (tanto_data_format)bind_enum(L, 2, "the format", sim_format_names);
  uint32_t size = bind_u32(L, 3, "the size");
  if (lua_gettop(L) == PAGE && lua_istable(L, PAGE)) {
    lua_pushnil(L);
    lua_insert(L, PAGE);
  }
  bind_options(L, OPTIONS, "a Global's options", keys);

  tanto_global_options options = {0};
  int at = bind_field(L, OPTIONS, "page_bytes");
  if (at && !lua_isnil(L, PAGE))
    bind_raise(L, TANTO_BAD_ARGUMENT, "give log2_page_size or page_bytes, not both");
  if (at) options.page_bytes = bind_u32(L, at, "page_bytes");
  else
    bind_check(L,
               host_page_bytes(format, bind_u32(L, PAGE, "log2_page_size"), &options.page_bytes));
  tanto_shard shard = {0};
  bind_ranges ranges;
  if ((at = bind_field(L, OPTIONS, "shard"))) {
    read_shard(L, at, &shard, &ranges);
    options.shard = &shard;
    options.memory = TANTO_L1;
  }
  if ((at = bind_field(L, OPTIONS, "memory")))
    options.memory = (tanto_memory)bind_enum(L, at, "memory", host_memory_names);
  if ((at = bind_field(L, OPTIONS, "row_size"))) options.row_size = bind_u32(L, at, "row_size");
  if ((at = bind_field(L, OPTIONS, "tile"))) options.tile = bind_tile(L, at);
  if ((at = bind_field(L, OPTIONS, "uninitialized")))
    options.uninitialized = bind_boolean(L, at, "uninitialized", false);

  /* First, so that what it collects can be reused at once. */
  bind_urge_collector(L, sim_bytes_of(format, size));
  tanto_global **global = bind_new(L, &bind_global);
  BIND_ALLOCATE(L, tanto_global_create_with(device, format, size, &options, global));
  if (!bind_collect_above(L, *global, (*global)->buffer)) return 1;
  tanto_global_release(*global);
  *global = NULL;
  BIND_ALLOCATE(L, tanto_global_create_with(device, format, size, &options, global));
  return 1;
}

/* Like bind_field, for any value. A metamethod could give a handle that nothing keeps alive. */
static int raw_field(lua_State *L, int value, const char *key) {
  if (!lua_istable(L, value)) return 0;
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  lua_pushstring(L, key);
  return lua_rawget(L, value) == LUA_TNIL ? 0 : lua_gettop(L);
}

static bool is_in_tiles(lua_State *L, int tensor) {
  int place = raw_field(L, tensor, "place"), layout = place ? raw_field(L, place, "layout") : 0;
  return layout && lua_type(L, layout) == LUA_TSTRING &&
         strcmp(lua_tostring(L, layout), "tile") == 0;
}

static bool pads_its_rows(const sim_buffer *buffer) {
  return buffer->pages > buffer->pages_per_row &&
         buffer->pages_per_row * buffer->page_bytes > buffer->row_bytes;
}

tanto_global *bind_get_rows(lua_State *L, int index) {
  int top = lua_gettop(L), buffer = raw_field(L, index, "buffer");
  if (!buffer) {
    luaL_callmeta(L, index, "__global"); /* with which a tensor says why it has none */
    return bind_get(L, index, &bind_global);
  }
  tanto_global *global = bind_get(L, buffer, &bind_global);
  bool is_tiled = is_in_tiles(L, index);
  if (is_tiled || pads_its_rows(global->buffer))
    bind_raise(L, TANTO_BAD_ARGUMENT,
               "the tensor's %s, so its pages are not its elements in row-major order: %s. "
               "t:global() gives its raw pages",
               is_tiled ? "layout is tile" : "rows end in padding",
               is_tiled ? "untilize it first" : "use pages or shards that divide its width");
  lua_settop(L, top);
  return global;
}

BIND_OBJECT(global, device)
BIND_NAME(global, data_format, sim_format_names, data_format)
BIND_INTEGER(global, size)
BIND_INTEGER(global, page_size)
BIND_INTEGER(global, bytes)
BIND_INTEGER(global, page_bytes)
BIND_INTEGER(global, address)
BIND_GETTER(global, tile, bind_push_tile(L, tanto_global_tile(self)))

static int global_log2_page_size(lua_State *L) {
  int log2 = tanto_global_log2_page_size(bind_get(L, 1, &bind_global));
  if (log2 < 0) lua_pushnil(L);
  else lua_pushinteger(L, log2);
  return 1;
}

static int global_accessor_args(lua_State *L) {
  uint32_t words[TANTO_MAX_ACCESSOR_ARGS];
  size_t count = tanto_global_accessor_args(bind_get(L, 1, &bind_global), words);
  lua_newtable(L);
  for (size_t i = 0; i < count; i++) {
    lua_pushinteger(L, words[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

static void describe_global(lua_State *L, const void *object) {
  const tanto_global *global = object;
  const sim_buffer *buffer = global->buffer;
  lua_pushfstring(L, "%I %s, pages of %I, %sin %s", (lua_Integer)global->size,
                  sim_format_names[buffer->format], (lua_Integer)tanto_global_page_size(global),
                  sim_buffer_is_sharded(buffer) ? "sharded " : "",
                  buffer->placement == SIM_IN_DRAM ? "DRAM" : "L1");
}

static const luaL_Reg global_methods[] = {
    BIND_METHOD(global, device),
    BIND_METHOD(global, data_format),
    BIND_METHOD(global, size),
    BIND_METHOD(global, page_size),
    BIND_METHOD(global, log2_page_size),
    BIND_METHOD(global, bytes),
    BIND_METHOD(global, page_bytes),
    BIND_METHOD(global, address),
    BIND_METHOD(global, accessor_args),
    BIND_METHOD(global, tile),
    {NULL},
};
const bind_class bind_global = {"tanto.Global", create_global, global_methods, describe_global};

/* Local(program, grid, format, size), or Local(device, format, size) */
static int create_local(lua_State *L) {
  tanto_device *device = bind_test(L, 1, &bind_device);
  tanto_program *program = device ? NULL : bind_get(L, 1, &bind_program);
  tanto_grid *grid = device ? NULL : bind_get(L, 2, &bind_grid);
  int rest = device ? 2 : 3;
  tanto_data_format format = (tanto_data_format)bind_enum(L, rest, "the format", sim_format_names);
  uint32_t size = bind_u32(L, rest + 1, "the size");
  bind_no_options(L, rest + 2, "Local");
  tanto_local **local = bind_new(L, &bind_local);
  BIND_ALLOCATE(L, device ? tanto_local_create_persistent(device, format, size, local)
                          : tanto_local_create(program, grid, format, size, local));
  if (!device) return 1;
  if (bind_collect_above(L, *local, (*local)->buffer)) {
    tanto_local_release(*local);
    *local = NULL;
    BIND_ALLOCATE(L, tanto_local_create_persistent(device, format, size, local));
  }
  bind_urge_collector(L, sim_bytes_of(format, size) * sim_core_count(host_arch(device)));
  return 1;
}

static const char *const scope_names[] = {"program", "device"};

BIND_OBJECT(local, device)
BIND_OBJECT(local, program)
BIND_OBJECT(local, grid)
BIND_NAME(local, data_format, sim_format_names, data_format)
BIND_NAME(local, scope, scope_names, scope)
BIND_INTEGER(local, size)
BIND_INTEGER(local, address)

static void describe_local(lua_State *L, const void *object) {
  const tanto_local *local = object;
  lua_pushfstring(L, "%I %s%s", (lua_Integer)local->size, sim_format_names[local->buffer->format],
                  local->grid ? "" : ", persistent");
}

static const luaL_Reg local_methods[] = {
    BIND_METHOD(local, device),  BIND_METHOD(local, program),
    BIND_METHOD(local, grid),    BIND_METHOD(local, data_format),
    BIND_METHOD(local, scope),   BIND_METHOD(local, size),
    BIND_METHOD(local, address), {NULL},
};
const bind_class bind_local = {"tanto.Local", create_local, local_methods, describe_local};
