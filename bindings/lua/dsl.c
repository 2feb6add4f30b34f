#include "bindings/lua/dsl.h"

#include <string.h>

#include "bindings/lua/context.h"
#include "bindings/lua/digest.h"
#include "bindings/lua/fields.h"
#include "bindings/lua/script_error.h"
#include "src/compile/tanto/compiler.h"
#include "src/objects/kernel.h"

/* parameters(kernel): their names, or nothing if its format has no signature. */
static int parameters(lua_State *L) {
  const tanto_kernel *kernel = bind_get(L, 1, &bind_kernel);
  if (kernel->format != TANTO_FORMAT_TANTO) return 0;
  const host_compiled *compiled = kernel->compiled;
  lua_createtable(L, (int)compiled->parameter_count, 0);
  for (size_t i = 0; i < compiled->parameter_count; i++) {
    lua_pushstring(L, compiled->parameters[i].name);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  lua_pushfstring(L, "%s:%d", kernel->file, (int)kernel->line);
  return 2;
}

static void add_core(lua_State *L, int share, const tanto_kernel *kernel, sim_cores *cores) {
  lua_getfield(L, share, "x");
  lua_getfield(L, share, "y");
  uint32_t x = bind_u32(L, -2, "a core's x"), y = bind_u32(L, -1, "a core's y");
  sim_cores one;
  bind_check(L, host_cores_of(host_arch(kernel), &(tanto_range){x, y, x, y}, 1, &one));
  sim_cores_add(cores, sim_cores_next(&one, 0));
}

/* An argument that differs from core to core. */
typedef struct column {
  int from; /* on the stack: a field of the shares, or a list with a value for each */
  bool is_list;
  const char *name;
} column;

static tanto_arg read_cell(lua_State *L, const column *c, int share, int number) {
  if (!c->is_list) lua_pushvalue(L, c->from);
  if ((c->is_list ? lua_rawgeti(L, c->from, number) : lua_rawget(L, share)) == LUA_TNIL)
    bind_raise(L, TANTO_BAD_ARGUMENT, "the argument '%s' is nil on some core", c->name);
  return bind_read_arg(L, lua_gettop(L));
}

/* set_args(kernel, shares, names, common, varying) is Kernel:set_args for each share's core, but
   reads the common arguments once. A Tanto kernel's `names` are its parameters, in order. */
static int set_args(lua_State *L) {
  enum { KERNEL = 1, SHARES, NAMES, COMMON, VARYING };
  tanto_kernel *kernel = bind_get(L, KERNEL, &bind_kernel);
  for (int i = SHARES; i <= VARYING; i++) luaL_checktype(L, i, LUA_TTABLE);
  size_t count = lua_rawlen(L, NAMES), column_count = 0;
  if (count > SIM_MAX_ARG_WORDS)
    bind_raise(L, TANTO_BAD_ARGUMENT, "a kernel takes at most %d arguments", SIM_MAX_ARG_WORDS);
  luaL_checkstack(L, 4 * (int)count + LUA_MINSTACK, NULL);
  tanto_arg args[SIM_MAX_ARG_WORDS];
  column columns[SIM_MAX_ARG_WORDS];
  uint32_t positions[SIM_MAX_ARG_WORDS];
  bool by_name = kernel->format != TANTO_FORMAT_TANTO;
  for (size_t i = 0; i < count; i++) {
    lua_rawgeti(L, NAMES, (lua_Integer)i + 1);
    const char *name = bind_string(L, -1, "an argument's name");
    if (lua_getfield(L, VARYING, name) != LUA_TNIL) {
      positions[column_count] = (uint32_t)i;
      columns[column_count++] = (column){lua_gettop(L), lua_istable(L, -1), name};
      continue;
    }
    lua_getfield(L, COMMON, name);
    args[i] = bind_read_arg(L, lua_gettop(L));
    args[i].name = by_name ? name : NULL;
  }

  int share = lua_gettop(L) + 1;
  sim_cores cores = {0};
  host_likeness likeness = {0, positions, column_count};
  for (int i = 1; lua_rawgeti(L, SHARES, i) == LUA_TTABLE; i++, lua_settop(L, share - 1)) {
    for (size_t c = 0; c < column_count; c++) {
      args[positions[c]] = read_cell(L, &columns[c], share, i);
      args[positions[c]].name = by_name ? columns[c].name : NULL;
    }
    add_core(L, share, kernel, &cores);
    if (column_count == 0) continue;
    BIND_ALLOCATE(L, i == 1 ? host_kernel_set_args(kernel, &cores, args, count)
                            : host_kernel_set_similar_args(kernel, &cores, args, count, &likeness));
    if (i == 1) likeness.like = sim_cores_next(&cores, 0);
    cores = (sim_cores){0};
  }
  if (column_count == 0) BIND_ALLOCATE(L, host_kernel_set_args(kernel, &cores, args, count));
  return 0;
}

/* cover(pipe, over): sizes a pipe to fill a Local, or a core's part of a Global. For any other
   value it does nothing, since set_local will refuse that value. */
static int cover(lua_State *L) {
  lua_settop(L, 2);
  bind_convert(L, 2, "__global");
  tanto_pipe *pipe = bind_get(L, 1, &bind_pipe);
  const tanto_local *local = bind_test(L, 2, &bind_local);
  const tanto_global *global = bind_test(L, 2, &bind_global);
  const sim_buffer *buffer = local ? local->buffer : global ? global->buffer : NULL;
  if (local) host_pipe_cover(pipe, buffer->page_bytes);
  else if (buffer && buffer->placement != SIM_IN_DRAM)
    host_pipe_cover(pipe, sim_buffer_pages_per_bank(host_arch(pipe), buffer) * buffer->stride);
  return 0;
}

/* label(pipe, name, has_default_size): what reports say of it. */
static int label(lua_State *L) {
  tanto_pipe *pipe = bind_get(L, 1, &bind_pipe);
  snprintf(pipe->name, sizeof pipe->name, "%s", bind_string(L, 2, "a pipe's name"));
  pipe->config.name = pipe->name;
  pipe->config.has_default_size = lua_toboolean(L, 3);
  return 0;
}

/* describe(f): how many named parameters it has, the folder of its file, and whether it is a Lua
   function that takes any number. */
static int describe(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  lua_Debug info;
  lua_pushvalue(L, 1);
  lua_getinfo(L, ">Su", &info);
  lua_pushinteger(L, info.nparams);
  const char *path = info.source + 1, *slash = info.source[0] == '@' ? strrchr(path, '/') : NULL;
  if (slash) lua_pushlstring(L, path, (size_t)(slash - path));
  else lua_pushnil(L);
  lua_pushboolean(L, info.isvararg && !lua_iscfunction(L, 1));
  return 3;
}

static const char return_lines_key; /* of a table by function, with weak keys */

static void note_return(lua_State *L, lua_Debug *frame) {
  lua_Hook ours = bind_context_of(L)->hook;
  if (ours) ours(L, frame);
  if (frame->event != LUA_HOOKRET) return;
  lua_rawgetp(L, LUA_REGISTRYINDEX, &return_lines_key);
  lua_getinfo(L, "fl", frame);
  lua_pushvalue(L, -1);
  if (lua_rawget(L, -3) == LUA_TNIL) return;
  lua_pop(L, 1);
  lua_pushinteger(L, frame->currentline);
  lua_rawset(L, -3);
}

static int stop_watching(lua_State *L) {
  const bind_context *context = bind_context_of(L);
  if (lua_gethook(L) == note_return)
    lua_sethook(L, context->hook, context->hook_mask, lua_gethookcount(L));
  return 0;
}

/* watch_return(f): notes the line where f returns, until the result is closed. A state has one
   hook, so under a host's own that is the line where f starts. */
static int watch_return(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  lua_rawgetp(L, LUA_REGISTRYINDEX, &return_lines_key);
  lua_pushvalue(L, 1);
  lua_pushinteger(L, 0);
  lua_rawset(L, -3);
  if (lua_gethook(L) != bind_context_of(L)->hook) return 0;
  lua_sethook(L, note_return, lua_gethookmask(L) | LUA_MASKRET, lua_gethookcount(L));
  return 1; /* the table, whose __close stops it */
}

/* return_place(f): the file and the line. */
static int return_place(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  lua_rawgetp(L, LUA_REGISTRYINDEX, &return_lines_key);
  lua_pushvalue(L, 1);
  lua_rawget(L, -2);
  lua_Integer line = lua_tointeger(L, -1);
  lua_Debug info;
  lua_pushvalue(L, 1);
  lua_getinfo(L, ">S", &info);
  lua_pushstring(L, bind_script_name(&info));
  lua_pushinteger(L, line > 0 ? line : info.linedefined);
  return 2;
}

static void make_return_lines(lua_State *L) {
  lua_newtable(L);
  lua_createtable(L, 0, 2);
  bind_set_text(L, "__mode", "k");
  lua_pushcfunction(L, stop_watching);
  lua_setfield(L, -2, "__close");
  lua_setmetatable(L, -2);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &return_lines_key);
}

static int script_folder(lua_State *L) {
  bind_push_script_folder(L);
  return 1;
}

static int return_all(lua_State *L, int status, lua_KContext context) {
  (void)status, (void)context;
  return lua_gettop(L);
}

/* A script's callback may yield through this call. */
static int call_upvalue(lua_State *L) {
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_insert(L, 1);
  lua_callk(L, lua_gettop(L) - 1, LUA_MULTRET, 0, return_all);
  return lua_gettop(L);
}

/* keep_caller(f): f as a C function, since a tail call to a Lua one forgets the caller's line. */
static int keep_caller(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  lua_settop(L, 1);
  lua_pushcclosure(L, call_upvalue, 1);
  return 1;
}

/* keep_callers(t): t, with that done to each of its Lua functions but the metamethods. */
static int keep_callers(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 1);
  for (lua_pushnil(L); lua_next(L, 1); lua_settop(L, 2)) {
    if (!lua_isfunction(L, 3) || lua_iscfunction(L, 3) || lua_type(L, 2) != LUA_TSTRING) continue;
    if (strncmp(lua_tostring(L, 2), "__", 2) == 0) continue;
    lua_pushcclosure(L, call_upvalue, 1);
    lua_setfield(L, 1, lua_tostring(L, 2));
  }
  return 1;
}

void bind_open_dsl(lua_State *L) {
  static const luaL_Reg on_handles[] = {{"parameters", parameters},
                                        {"set_args", set_args},
                                        {"cover", cover},
                                        {"label", label},
                                        {NULL}};
  static const luaL_Reg on_functions[] = {
      {"describe", describe},         {"watch_return", watch_return},
      {"return_place", return_place}, {"script_folder", script_folder},
      {"keep_caller", keep_caller},   {"keep_callers", keep_callers},
      {"digest", bind_digest},        {NULL}};
  make_return_lines(L);
  bind_push_library(L, on_handles);
  luaL_setfuncs(L, on_functions, 0);
  lua_setfield(L, -2, "dsl");
}
