#include "src/objects/kernel.h"

#include <stdlib.h>
#include <string.h>

#include "bindings/lua/binding.h"
#include "bindings/lua/dsl.h"
#include "bindings/lua/kernel/image.h"
#include "bindings/lua/script_error.h"

enum { PROGRAM = 1, GRID, KIND, FORMAT, PATH, COMPILE_ARGS, DEFINES, OPTIONS, ANCHORS };

/* Keeps the value on top of the stack alive until the call ends, and pops it. */
static void anchor(lua_State *L, int anchors) {
  lua_rawseti(L, anchors, (lua_Integer)lua_rawlen(L, anchors) + 1);
}

static const char *anchored_string(lua_State *L, int index, const char *what) {
  const char *text = bind_string(L, index, what);
  lua_pushvalue(L, index);
  anchor(L, ANCHORS);
  return text;
}

static size_t count_entries(lua_State *L, int table, const char *what) {
  if (!lua_istable(L, table)) bind_wrong_type(L, table, what, "a table");
  size_t count = 0;
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) count++;
  return count;
}

/* Of the value on top of the stack. */
static uint32_t read_word(lua_State *L, const char *what) {
  if (lua_isboolean(L, -1)) return (uint32_t)lua_toboolean(L, -1);
  return (uint32_t)bind_integer(L, -1, what, INT32_MIN, UINT32_MAX);
}

/* Pushes one list of the first `count` compile arguments, with each list among them spliced in. */
static size_t push_spliced(lua_State *L, size_t count) {
  lua_Integer spliced = 0;
  lua_newtable(L);
  for (size_t i = 1; i <= count; i++, lua_pop(L, 1)) {
    lua_rawgeti(L, COMPILE_ARGS, (lua_Integer)i);
    bool is_list = lua_istable(L, -1);
    size_t words = is_list ? count_entries(L, lua_gettop(L), "a compile argument") : 1;
    for (size_t word = 1; word <= words; word++) {
      if (is_list) lua_rawgeti(L, -1, (lua_Integer)word);
      else lua_pushvalue(L, -1);
      lua_rawseti(L, -3, ++spliced);
    }
  }
  return (size_t)spliced;
}

static void read_compile_args(lua_State *L, tanto_kernel_options *options) {
  size_t count = count_entries(L, COMPILE_ARGS, "the compile arguments");
  size_t listed = lua_rawlen(L, COMPILE_ARGS);
  char what[100];
  options->compile_arg_count = push_spliced(L, sim_min(listed, count));
  int spliced = lua_gettop(L);
  uint32_t *words = bind_scratch(L, options->compile_arg_count, sizeof *words);
  tanto_named_arg *named = bind_scratch(L, count, sizeof *named);
  for (size_t i = 0; i < options->compile_arg_count; i++, lua_pop(L, 1)) {
    lua_rawgeti(L, spliced, (lua_Integer)i + 1);
    snprintf(what, sizeof what, "compile argument %zu, counted from 0,", i);
    words[i] = read_word(L, what);
  }
  for (lua_pushnil(L); lua_next(L, COMPILE_ARGS) && options->named_arg_count < count;
       lua_pop(L, 1)) {
    if (lua_isinteger(L, -2) && (lua_Unsigned)lua_tointeger(L, -2) - 1 < listed) continue;
    const char *name = anchored_string(L, -2, "a compile argument's name");
    snprintf(what, sizeof what, "the compile argument '%.64s'", name);
    named[options->named_arg_count++] = (tanto_named_arg){name, read_word(L, what)};
  }
  options->compile_args = words;
  options->named_args = named;
}

static int by_name(const void *a, const void *b) {
  return strcmp(((const tanto_define *)a)->name, ((const tanto_define *)b)->name);
}

static void read_defines(lua_State *L, tanto_kernel_options *options) {
  size_t count = count_entries(L, DEFINES, "the defines");
  tanto_define *defines = bind_scratch(L, count, sizeof *defines);
  for (lua_pushnil(L); lua_next(L, DEFINES) && options->define_count < count; lua_pop(L, 1)) {
    const char *name = anchored_string(L, -2, "a define's name");
    if (lua_isboolean(L, -1)) {
      lua_pushinteger(L, lua_toboolean(L, -1));
      lua_replace(L, -2);
    }
    if (lua_type(L, -1) == LUA_TNUMBER) {
      /* Lua writes the locale's decimal point. */
      luaL_gsub(L, lua_tostring(L, -1), ",", ".");
      lua_replace(L, -2);
    }
    char what[100];
    snprintf(what, sizeof what, "the value of the define '%.64s'", name);
    defines[options->define_count++] = (tanto_define){name, anchored_string(L, -1, what)};
  }
  /* A table's order varies, and would defeat the cache. */
  qsort(defines, options->define_count, sizeof *defines, by_name);
  options->defines = defines;
}

static void read_include_folders(lua_State *L, int list, tanto_kernel_options *options) {
  size_t count = count_entries(L, list, "include_folders");
  const char **folders = bind_scratch(L, count, sizeof *folders);
  for (size_t i = 0; i < count; i++, lua_pop(L, 1)) {
    lua_rawgeti(L, list, (lua_Integer)i + 1);
    folders[i] = anchored_string(L, -1, "an include folder");
  }
  options->include_folders = folders;
  options->include_folder_count = count;
}

static bool read_bool(lua_State *L, int at, const char *name) {
  return bind_boolean(L, at, name, false);
}

static tanto_fidelity read_sim_fidelity(lua_State *L, int at, const char *name) {
  static const char *const names[] = {SIM_FIDELITY_NAMES, NULL};
  return (tanto_fidelity)(TANTO_LOFI + bind_enum(L, at, name, names));
}

static sim_cb_set read_sim_cb_set(lua_State *L, int at, const char *name) {
  sim_cb_set set = 0;
  size_t count = count_entries(L, at, name);
  char what[100];
  snprintf(what, sizeof what, "an item of %s", name);
  for (size_t i = 1; i <= count; i++, lua_pop(L, 1)) {
    lua_rawgeti(L, at, (lua_Integer)i);
    const tanto_pipe *pipe = bind_test(L, lua_gettop(L), &bind_pipe);
    if (!pipe && lua_type(L, -1) != LUA_TNUMBER)
      bind_wrong_type(L, lua_gettop(L), what, "a Pipe or a buffer index");
    if (pipe && host_program_of(pipe) != bind_get(L, PROGRAM, &bind_program))
      bind_raise(L, TANTO_BAD_ARGUMENT, "%s is a pipe of another program", what);
    set |=
        UINT64_C(1) << (pipe ? pipe->config.index : bind_integer(L, -1, what, 0, SIM_MAX_CBS - 1));
  }
  return set;
}

static void read_options(lua_State *L, tanto_kernel_options *options) {
  int at = bind_field(L, OPTIONS, "source");
  if (at) {
    if (lua_type(L, at) != LUA_TSTRING) bind_wrong_type(L, at, "source", "a string");
    options->source = lua_tolstring(L, at, &options->source_bytes);
  }
  if ((at = bind_field(L, OPTIONS, "noc")))
    options->noc = bind_integer(L, at, "noc", 0, 1) ? TANTO_NOC_1 : TANTO_NOC_0;
  if ((at = bind_field(L, OPTIONS, "dynamic_noc")))
    options->dynamic_noc = read_bool(L, at, "dynamic_noc");
#define READ(type, name) \
  if ((at = bind_field(L, OPTIONS, #name))) options->name = read_##type(L, at, #name);
  SIM_MATH_OPTIONS(READ)
  if ((at = bind_field(L, OPTIONS, "include_folders"))) read_include_folders(L, at, options);
  at = bind_field(L, OPTIONS, "folder");
  options->folder = at ? bind_string(L, at, "folder") : bind_push_script_folder(L);
}

/* Kernel(program, grid, kind, format, path, compile_args, defines, options) */
static int create_kernel(lua_State *L) {
#define KEY(type, name) #name,
  static const char *const keys[] = {
    "source",
    "noc",
    "dynamic_noc",
    SIM_MATH_OPTIONS(KEY) "include_folders",
    "folder",
    NULL
  };
  lua_settop(L, OPTIONS);
  bind_options(L, OPTIONS, "a Kernel's options", keys);
  lua_newtable(L);
  tanto_kernel_kind kind =
      (tanto_kernel_kind)bind_enum(L, KIND, "the kernel's kind", sim_kind_names);
  tanto_kernel_format format =
      (tanto_kernel_format)bind_enum(L, FORMAT, "the kernel's format", host_kernel_format_names);
  tanto_kernel_options options = {0};
  if (!lua_isnil(L, COMPILE_ARGS)) read_compile_args(L, &options);
  if (!lua_isnil(L, DEFINES)) read_defines(L, &options);
  read_options(L, &options);
  const char *path = NULL;
  const host_backend *backend = NULL;
  if (lua_isfunction(L, PATH) && (format != TANTO_FORMAT_LUA || options.source))
    bind_raise(L, TANTO_BAD_ARGUMENT,
               "a kernel that is a function has the format lua, and takes no option 'source'");
  if (lua_isfunction(L, PATH)) {
    backend = &lk_image_backend;
    path = options.source = bind_push_image(L, PATH);
    options.source_bytes = lua_rawlen(L, -1);
  } else if (!options.source || !lua_isnil(L, PATH)) {
    path = bind_string(L, PATH, "the kernel's path");
  }

  tanto_kernel **kernel = bind_new(L, &bind_kernel);
  tanto_program *program = bind_get(L, PROGRAM, &bind_program);
  tanto_grid *grid = bind_get(L, GRID, &bind_grid);
  BIND_ALLOCATE(L,
                host_kernel_create(backend, program, grid, kind, format, path, &options, kernel));
  return 1;
}

BIND_OBJECT(kernel, program)
BIND_OBJECT(kernel, grid)
BIND_NAME(kernel, kind, sim_kind_names, get_kind)
BIND_NAME(kernel, format, host_kernel_format_names, get_format)
BIND_GETTER(kernel, path, lua_pushstring(L, tanto_kernel_path(self)))

BIND_GETTER(kernel, compile_args, lk_push_params(L, &self->options))
BIND_GETTER(kernel, defines, lk_push_defines(L, &self->options))

tanto_arg bind_read_arg(lua_State *L, int index) {
  if (lua_isinteger(L, index))
    return (tanto_arg){TANTO_ARG_INTEGER, .integer = lua_tointeger(L, index)};
  if (lua_isboolean(L, index))
    return (tanto_arg){TANTO_ARG_INTEGER, .integer = lua_toboolean(L, index), .is_boolean = true};
  if (lua_type(L, index) == LUA_TNUMBER)
    return (tanto_arg){TANTO_ARG_FLOAT, .number = lua_tonumber(L, index)};
  static const bind_class *const classes[] = {&bind_global, &bind_local, &bind_pipe,
                                              &bind_semaphore};
  bool is_tensor = !bind_test(L, index, &bind_global);
  bind_convert(L, index, "__global");
  for (size_t i = 0; i < SIM_COUNT(classes); i++) {
    void *object = bind_test(L, index, classes[i]);
    if (object)
      return (tanto_arg){(tanto_arg_type)(TANTO_ARG_GLOBAL + i), .global = object,
                         .address_only = is_tensor};
  }
  bind_wrong_type(L, index, "a kernel's argument",
                  "a number, a device tensor, a Global, a Local, a Pipe or a Semaphore");
}

/* Adds each item of the list on top of the stack, which keeps them, under the name "common". */
static size_t add_common_args(lua_State *L, tanto_arg *args, size_t count) {
  int list = lua_gettop(L);
  size_t items = count_entries(L, list, "the common arguments");
  if (items > SIM_MAX_ARG_WORDS - count)
    bind_raise(L, TANTO_BAD_ARGUMENT, "a kernel takes at most %d arguments", SIM_MAX_ARG_WORDS);
  for (size_t i = 1; i <= items; i++, lua_pop(L, 1)) {
    lua_rawgeti(L, list, (lua_Integer)i);
    args[count] = bind_read_arg(L, lua_gettop(L));
    args[count++].name = "common";
  }
  return count;
}

static bool is_plain_table(lua_State *L, int index) {
  if (!lua_getmetatable(L, index)) return lua_istable(L, index);
  lua_pop(L, 1);
  return false;
}

/* The listed arguments, then the named ones. Their values and names stay on the stack. */
static size_t read_args(lua_State *L, int table, tanto_arg *args) {
  size_t listed = lua_rawlen(L, table), count = 0;
  if (count_entries(L, table, "the arguments") > SIM_MAX_ARG_WORDS || listed > SIM_MAX_ARG_WORDS)
    bind_raise(L, TANTO_BAD_ARGUMENT, "a kernel takes at most %d arguments", SIM_MAX_ARG_WORDS);
  for (; count < listed; count++) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    lua_rawgeti(L, table, (lua_Integer)count + 1);
    args[count] = bind_read_arg(L, lua_gettop(L));
  }
  for (lua_pushnil(L); count < SIM_MAX_ARG_WORDS && lua_next(L, table); lua_pushvalue(L, -2)) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    if (lua_isinteger(L, -2) && (lua_Unsigned)lua_tointeger(L, -2) - 1 < listed) continue;
    const char *name = bind_string(L, -2, "an argument's name");
    if (strcmp(name, "common") == 0 && is_plain_table(L, -1)) {
      count = add_common_args(L, args, count);
      continue;
    }
    args[count] = bind_read_arg(L, lua_gettop(L));
    args[count++].name = name;
  }
  return count;
}

/* set_args(cores..., args) */
static int kernel_set_args(lua_State *L) {
  int table = lua_gettop(L);
  tanto_kernel *kernel = bind_get(L, 1, &bind_kernel);
  if (!lua_istable(L, table)) bind_wrong_type(L, table, "the last argument of set_args", "a table");
  const tanto_grid *grid = bind_test(L, 2, &bind_grid);
  if (grid) bind_check(L, host_check_grid(host_program_of(kernel), grid));
  bind_ranges ranges;
  bind_read_ranges(L, 2, table - 1, &ranges);
  sim_cores cores;
  bind_check(L, host_cores_of(host_arch(kernel), ranges.at, ranges.count, &cores));
  tanto_arg args[SIM_MAX_ARG_WORDS];
  size_t count = read_args(L, table, args);
  BIND_ALLOCATE(L, host_kernel_set_args(kernel, &cores, args, count));
  return 0;
}

static void describe_kernel(lua_State *L, const void *object) {
  const tanto_kernel *kernel = object;
  lua_pushfstring(L, "%s, %s, %s", sim_kind_names[kernel->kind],
                  host_kernel_format_names[kernel->format], kernel->path);
}

static const luaL_Reg methods[] = {
    BIND_METHOD(kernel, program), BIND_METHOD(kernel, grid),     BIND_METHOD(kernel, kind),
    BIND_METHOD(kernel, format),  BIND_METHOD(kernel, path),     BIND_METHOD(kernel, compile_args),
    BIND_METHOD(kernel, defines), BIND_METHOD(kernel, set_args), {NULL},
};
const bind_class bind_kernel = {"tanto.Kernel", create_kernel, methods, describe_kernel};
