/* What a Lua kernel holds until a scope ends: DST, and the frames of pipes. */
#include "bindings/lua/kernel/lua_kernel.h"

enum { PRIMITIVE = lua_upvalueindex(1), META = lua_upvalueindex(2) };

static void push_scoped(lua_State *L, unsigned type, uint32_t handle) {
  *(lk_object *)lua_newuserdatauv(L, sizeof(lk_object), 0) = (lk_object){type, handle};
  lua_pushvalue(L, META);
  lua_setmetatable(L, -2);
}

static const sim_primitive *own_primitive(lua_State *L) { return lua_touserdata(L, PRIMITIVE); }

/* Without a format, math has 32 bits if the kernel's option or any of its pipes has. */
static tanto_data_format math_format(lua_State *L) {
  const lk_run *run = lk_run_of(L);
  if (!lua_isnoneornil(L, 1)) {
    int format =
        lua_type(L, 1) == LUA_TSTRING ? sim_name_index(sim_format_names, lua_tostring(L, 1)) : -1;
    if (format < 0)
      lk_fail(L, TANTO_BAD_ARGUMENT, "k.math takes nothing, or a format such as \"float32\"");
    return (tanto_data_format)format;
  }
  bool is_wide = run->given_config->fp32_dst;
  for (uint32_t i = 0; i < run->kernel->args->item_count; i++) {
    const sim_arg *item = &run->kernel->args->items[i];
    tanto_data_format format;
    is_wide |= item->type == SIM_ARG_PIPE && lk_format_of(run->kernel, item, &format) &&
               sim_needs_wide_dst(format);
  }
  return is_wide ? TANTO_FLOAT32 : TANTO_BFLOAT16;
}

static int begin_math(lua_State *L) {
  lk_run *run = lk_run_of(L);
  if (run->math)
    lk_fail(L, TANTO_DST_PROTOCOL,
            "the last math object is still alive: declare each as `local m <close> = k.math()`");
  tanto_data_format format = math_format(L);
  run->words[0] = run->math_format = format;
  run->config.fp32_dst |= sim_needs_wide_dst(format);
  run->math = ++run->math_count;
  push_scoped(L, SIM_ARG_MATH, run->math);
  return lk_call_giving_top(L, own_primitive(L));
}

static int end_math(lua_State *L) {
  lk_run *run = lk_run_of(L);
  const lk_object *object = lk_test_object(L, 1);
  if (!object || object->handle != run->math) return 0;
  run->math = 0;
  return lk_call(L, own_primitive(L));
}

/* Makes the pipe at 1 the receiver of the next call, and returns its circular buffer. */
static uint32_t take_pipe(lua_State *L) {
  lk_run *run = lk_run_of(L);
  const lk_object *object = lk_test_object(L, 1);
  if (!object || object->type != SIM_ARG_PIPE)
    lk_fail(L, TANTO_BAD_ARGUMENT, "this is a method of a pipe: call it with a colon");
  run->words[0] = object->handle;
  return run->kernel->args->items[object->handle].index;
}

/* Gives a stand-in for the pipe, whose metatable also keeps it by handle. */
static int begin_frame(lua_State *L, bool is_back) {
  lk_run *run = lk_run_of(L);
  uint64_t bit = UINT64_C(1) << take_pipe(L);
  uint32_t handle = run->words[0];
  if (run->open_frames[is_back] & bit)
    lk_fail(L, TANTO_PIPE_PROTOCOL,
            "the last %s() of %s is still open: declare each as `local frame <close> = ...`",
            is_back ? "back" : "front", luaL_tolstring(L, 1, NULL));
  run->open_frames[is_back] |= bit;
  if (lua_rawgeti(L, META, handle) == LUA_TNIL) {
    push_scoped(L, SIM_ARG_PIPE, handle);
    lua_pushvalue(L, -1);
    lua_rawseti(L, META, handle);
  }
  return lk_call_giving_top(L, own_primitive(L));
}

static int end_frame(lua_State *L, bool is_back) {
  lk_run *run = lk_run_of(L);
  uint32_t index = take_pipe(L);
  if (!(run->open_frames[is_back] >> index & 1)) return 0;
  run->open_frames[is_back] ^= UINT64_C(1) << index;
  if (!is_back || lua_isnoneornil(L, 2)) return lk_call(L, own_primitive(L));
  /* After an error, the next pack starts the frame afresh. */
  run->kernel->ports.of[index].packed = 0;
  return 0;
}

static int begin_front(lua_State *L) { return begin_frame(L, false); }
static int begin_back(lua_State *L) { return begin_frame(L, true); }
static int end_front(lua_State *L) { return end_frame(L, false); }
static int end_back(lua_State *L) { return end_frame(L, true); }

void lk_add_scope_natives(lua_State *L) {
  static const struct {
    const char *name, *primitive, *metatable;
    lua_CFunction function;
    unsigned receiver;
  } scopes[] = {
      {"begin_math", "math_begin", "math", begin_math},
      {"end_math", "math_end", "math", end_math},
      {"begin_front", "wait_front", "front", begin_front, SIM_ARG_PIPE},
      {"end_front", "pop_front", "front", end_front, SIM_ARG_PIPE},
      {"begin_back", "reserve_back", "back", begin_back, SIM_ARG_PIPE},
      {"end_back", "push_back", "back", end_back, SIM_ARG_PIPE},
  };
  for (size_t i = 0; i < SIM_COUNT(scopes); i++) {
    sim_api api = scopes[i].receiver ? SIM_FOR_TANTO : SIM_FOR_COMPILERS;
    lua_pushlightuserdata(L,
                          (void *)sim_find_primitive(api, scopes[i].receiver, scopes[i].primitive));
    luaL_newmetatable(L, scopes[i].metatable);
    lua_pushcclosure(L, scopes[i].function, 2);
    lua_setfield(L, -2, scopes[i].name);
  }
}
