/* Calls from Lua to the catalogue's primitives. */
#include <inttypes.h>
#include <string.h>

#include "bindings/lua/kernel/lua_kernel.h"
#include "sim/chip/fault.h"
#include "sim/chip/inquiry.h"
#include "sim/engine/ieee/convert.h"

/* A call of one method: its Lua arguments become `run->words`. */
typedef struct call {
  lua_State *L;
  lk_run *run;
  const sim_primitive *method;
  const sim_arg *receiver;
  uint32_t word_count;
  bool has_wide_pipe;
} call;

const lk_object *lk_test_object(lua_State *L, int index) {
  const lk_object *object = lua_touserdata(L, index);
  return object && lua_rawlen(L, index) == sizeof *object ? object : NULL;
}

static const char *class_name(unsigned type) { return sim_object_names[__builtin_ctz(type)]; }

static const char *describe(lua_State *L, int index) {
  const lk_object *object = lk_test_object(L, index);
  if (object) return lua_pushfstring(L, "a %s", class_name(object->type));
  if (lua_type(L, index) == LUA_TNUMBER) return luaL_tolstring(L, index, NULL);
  return lua_isnil(L, index) ? "nil" : lua_pushfstring(L, "a %s", luaL_typename(L, index));
}

static _Noreturn void refuse(const call *c, const sim_parameter *parameter, int index,
                             const char *wanted) {
  bool is_float = lua_type(c->L, index) == LUA_TNUMBER && !lua_isinteger(c->L, index);
  lk_fail(c->L, TANTO_BAD_ARGUMENT, "'%s' of %s() must be %s, not %s%s", parameter->name,
          c->method->name, wanted, describe(c->L, index),
          is_float && parameter->type != SIM_TYPE_OBJECT
              ? ": divide with //, or convert it with k.float_bits or k.int_scale"
              : "");
}

static lua_Integer read_integer(const call *c, const sim_parameter *parameter, int index,
                                lua_Integer low, lua_Integer high) {
  lua_Integer value = lua_tointeger(c->L, index);
  if (lua_isinteger(c->L, index) && value >= low && value <= high) return value;
  refuse(c, parameter, index, lua_pushfstring(c->L, "an integer from %I to %I", low, high));
}

bool lk_format_of(const sim_kernel *kernel, const sim_arg *object, tanto_data_format *format) {
  const sim_cb_config *cb =
      object->type == SIM_ARG_PIPE ? kernel->core->cbs[object->index].config : NULL;
  if (cb || object->buffer) *format = cb ? cb->format : object->buffer->format;
  return cb || object->buffer;
}

static tanto_data_format element_format(const call *c) {
  tanto_data_format format = TANTO_UINT32;
  if (c->receiver) lk_format_of(c->run->kernel, c->receiver, &format);
  return format;
}

static uint32_t read_float(const call *c, const sim_parameter *parameter, int index,
                           tanto_data_format format) {
  uint32_t bits;
  if (!sim_float_bits(lua_tonumber(c->L, index), format, &bits))
    lk_fail(c->L, TANTO_BAD_ARGUMENT, "'%s' of %s() is a %s, which cannot hold %g", parameter->name,
            c->method->name, sim_format_names[format], lua_tonumber(c->L, index));
  return bits;
}

static uint32_t read_element(const call *c, const sim_parameter *parameter, int index) {
  tanto_data_format format = element_format(c);
  if (sim_is_integer(format))
    return (uint32_t)read_integer(c, parameter, index, sim_lowest(format), sim_highest(format));
  if (lua_type(c->L, index) != LUA_TNUMBER) refuse(c, parameter, index, "a number");
  return read_float(c, parameter, index, sim_is_block(format) ? TANTO_BFLOAT16 : format);
}

static uint32_t read_object(call *c, const sim_parameter *parameter, int index) {
  const lk_object *object = lk_test_object(c->L, index);
  if (object && object->type & parameter->objects) {
    tanto_data_format format;
    c->has_wide_pipe |=
        lk_format_of(c->run->kernel, &c->run->kernel->args->items[object->handle], &format) &&
        sim_needs_wide_dst(format);
    return object->handle;
  }
  sim_text wanted;
  sim_text_clear(&wanted);
  for (unsigned left = parameter->objects; left; left &= left - 1)
    sim_text_add(&wanted, "%sa %s", wanted.length ? " or " : "", class_name(left));
  refuse(c, parameter, index, wanted.chars);
}

/* Metal's primitives take a float's bits. But as bits a small integer is a subnormal float, and its
   writer surely meant the value. */
static void check_float_bits(const call *c, const sim_parameter *parameter, lua_Integer bits) {
  bool is_metal = c->method->api == SIM_FOR_METAL;
  if (bits == 0 || (is_metal && bits >= 1 << 23) || parameter->type == SIM_TYPE_EXPONENT) return;
  lk_fail(c->L, TANTO_BAD_ARGUMENT, "'%s' of %s() takes %s: for the value, write %lld.0",
          parameter->name, c->method->name,
          is_metal ? "an integer as a float's bits" : "a float, and neither an integer nor bits",
          (long long)bits);
}

/* Metal's primitives know a pipe by its index. */
static uint32_t read_word(call *c, const sim_parameter *parameter, int index) {
  lua_State *L = c->L;
  const lk_object *object = lk_test_object(L, index);
  switch (parameter->type) {
  case SIM_TYPE_OBJECT: return read_object(c, parameter, index);
  case SIM_TYPE_ELEMENT: return read_element(c, parameter, index);
  case SIM_TYPE_INT32: return (uint32_t)read_integer(c, parameter, index, INT32_MIN, INT32_MAX);
  case SIM_TYPE_BOOL:
    if (lua_isboolean(L, index)) return (uint32_t)lua_toboolean(L, index);
    return (uint32_t)read_integer(c, parameter, index, 0, 1);
  case SIM_TYPE_EXPONENT:
  case SIM_TYPE_FLOAT:
    if (lua_type(L, index) != LUA_TNUMBER) refuse(c, parameter, index, "a float");
    if (!lua_isinteger(L, index)) return read_float(c, parameter, index, TANTO_FLOAT32);
    check_float_bits(c, parameter, lua_tointeger(L, index));
    break;
  default:
    if (object && object->type == SIM_ARG_PIPE && c->method->api == SIM_FOR_METAL)
      return c->run->kernel->args->items[object->handle].index;
  }
  return (uint32_t)read_integer(c, parameter, index, 0, UINT32_MAX);
}

static void add_word(call *c, uint32_t word) {
  if (c->word_count < SIM_MAX_CALL_WORDS) c->run->words[c->word_count++] = word;
}

static void read_parameters(call *c, int first) {
  for (uint32_t i = 0; i < c->method->parameter_count; i++) {
    const sim_parameter *parameter = &c->method->parameters[i];
    if (first + (int)i > lua_gettop(c->L)) {
      add_word(c, parameter->fallback == SIM_DEFAULTS_TO_OWN_NOC ? c->run->config.noc : 0);
      continue;
    }
    if (parameter->words == 1) {
      add_word(c, read_word(c, parameter, first + (int)i));
      continue;
    }
    uint64_t wide = (uint64_t)read_integer(c, parameter, first + (int)i, INT64_MIN, INT64_MAX);
    add_word(c, (uint32_t)wide);
    add_word(c, (uint32_t)(wide >> 32));
  }
}

static void read_receiver(call *c) {
  const lk_object *object = lk_test_object(c->L, 1);
  if (!object || !(object->type & c->method->receivers))
    lk_fail(c->L, TANTO_BAD_ARGUMENT, "%s is a method: call it with a colon, as in object:%s()",
            c->method->name, c->method->name);
  if (object->type != SIM_ARG_MATH) {
    c->receiver = &c->run->kernel->args->items[object->handle];
    add_word(c, object->handle);
  } else if (object->handle != c->run->math) {
    lk_fail(c->L, TANTO_DST_PROTOCOL, "the scope of this math object has ended");
  }
}

void lk_check_math(lua_State *L, const sim_primitive *method) {
  read_receiver(&(call){L, lk_run_of(L), method});
}

void lk_check_outside_map(lua_State *L, const sim_primitive *method) {
  if (lk_run_of(L)->map.is_open && !method->is_pure)
    lk_fail(L, TANTO_ILLEGAL_INSTRUCTION,
            "the function of map() only computes with vectors: call %s() before or after it",
            method->name);
}

static bool takes(const sim_primitive *method, uint32_t given) {
  return given < method->parameter_count ? method->parameters[given].fallback != SIM_REQUIRED
                                         : given == method->parameter_count;
}

static void choose_overload(call *c, int given) {
  const sim_primitive *first = c->method;
  while (c->method && !takes(c->method, (uint32_t)given)) c->method = c->method->overload;
  if (c->method) return;
  sim_text forms;
  sim_text_clear(&forms);
  for (const sim_primitive *form = first; form; form = form->overload)
    sim_text_add(&forms, "%s%s(%s)", forms.length ? " or " : "", form->name, form->signature);
  bool has_self = !first->receivers && lua_istable(c->L, 1);
  lk_fail(c->L, TANTO_BAD_ARGUMENT, "this call has %d argument%s, but it must match %s%s", given,
          sim_plural((uint64_t)given), forms.chars, has_self ? ": call it with a dot" : "");
}

static int push_result(const call *c, const uint32_t *words) {
  const sim_parameter *result = &c->method->result;
  tanto_data_format format = result->type == SIM_TYPE_ELEMENT ? element_format(c) : TANTO_UINT32;
  uint32_t held;
  sim_convert(&held, sim_held_format(format), words, format, 1);
  if (result->type == SIM_TYPE_BOOL) lua_pushboolean(c->L, held != 0);
  else if (result->words == 2)
    lua_pushinteger(c->L, (lua_Integer)((uint64_t)words[1] << 32 | held));
  else if (!sim_is_integer(format)) lua_pushnumber(c->L, sim_float_of(held));
  else lua_pushinteger(c->L, sim_is_signed(format) ? (int32_t)held : (lua_Integer)held);
  return 1;
}

enum { GIVES_TOP = 1 << 30 }; /* added to a primitive's number */

/* Runs the primitive whose words are ready, or yields to run it again later. */
static int attempt(lua_State *L, int status, lua_KContext context) {
  (void)status;
  lk_run *run = lk_run_of(L);
  sim_kernel *kernel = run->kernel;
  call c = {L, run, sim_catalogue + context % GIVES_TOP};
  uint32_t words[SIM_MAX_CALL_WORDS];
  memcpy(words, run->words, sizeof words);
  run->outcome = sim_call(kernel, c.method, words);
  if (run->outcome == SIM_OK) {
    kernel->steps++;
    if (kernel->asked.effect) lk_heed_debugger(L, sim_tell_effect(kernel));
    if (!run->math) run->config.fp32_dst = run->given_config->fp32_dst;
    if (context >= GIVES_TOP) return 1;
    if (c.method->receivers & ~(unsigned)SIM_ARG_MATH)
      c.receiver = &kernel->args->items[run->words[0]];
    return c.method->result.type == SIM_TYPE_VOID ? 0 : push_result(&c, words);
  }
  if (run->outcome != SIM_FAILED && lua_isyieldable(L)) return lua_yieldk(L, 0, context, attempt);
  if (run->outcome == SIM_BLOCKED)
    lk_fail(L, TANTO_ILLEGAL_INSTRUCTION,
            "a Lua kernel cannot wait inside a callback of a library function, such as a "
            "__tostring that print calls");
  lk_stop(L, run->outcome);
}

int lk_call(lua_State *L, const sim_primitive *method) {
  lk_check_outside_map(L, method);
  lk_note_site_from(L, 1);
  return attempt(L, LUA_OK, method->number);
}

int lk_call_giving_top(lua_State *L, const sim_primitive *method) {
  lk_check_outside_map(L, method);
  lk_note_site_from(L, 1);
  return attempt(L, LUA_OK, method->number + GIVES_TOP);
}

static int call_method(lua_State *L) {
  call c = {L, lk_run_of(L), lua_touserdata(L, lua_upvalueindex(1))};
  int first = c.method->receivers ? 2 : 1;
  if (c.method->receivers) read_receiver(&c);
  choose_overload(&c, lua_gettop(L) + 1 - first);
  read_parameters(&c, first);
  /* As in a Tanto kernel, a block of 32-bit elements goes through a 32-bit DST. */
  if (c.has_wide_pipe && !c.method->receivers && !c.run->math) c.run->config.fp32_dst = true;
  return lk_call(L, c.method);
}

void lk_push_method(lua_State *L, const sim_primitive *method) {
  lua_pushlightuserdata(L, (void *)method);
  lua_pushcclosure(L, call_method, 1);
}
