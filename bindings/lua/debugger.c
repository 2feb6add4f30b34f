/* The C side of tanto.debug. What it reads of a stop is copied under the debugger's lock, and made
   into Lua's values afterwards. */
#include "src/launch/debugger.h"

#include <stdlib.h>

#include "bindings/lua/context.h"
#include "bindings/lua/debugger.h"
#include "bindings/lua/kernel/image.h"
#include "bindings/lua/report.h"
#include "src/launch/snapshot.h"
#include "src/reports/postmortem.h"

#define HANDLER "tanto.on_stop"

static host_debugger *self_of(lua_State *L) { return bind_get(L, 1, &bind_debugger); }

static host_debugger *hold(lua_State *L) {
  host_debugger *debugger = self_of(L);
  bind_check(L, host_debugger_hold(debugger));
  return debugger;
}

/* Debugger(can_stop, tap_bytes, takes_ctrl_c) */
static int create_debugger(lua_State *L) {
  uint64_t tap_bytes = (uint64_t)bind_integer(L, 2, "tap_bytes", 0, LUA_MAXINTEGER);
  bool can_stop = lua_toboolean(L, 1), takes_ctrl_c = lua_toboolean(L, 3);
  host_debugger **debugger = bind_new(L, &bind_debugger);
  BIND_ALLOCATE(L, host_debugger_create(can_stop, tap_bytes, debugger));
  (*debugger)->takes_ctrl_c = can_stop && takes_ctrl_c;
  return 1;
}

void bind_detach_debugger(host_caller *caller) {
  host_release(caller->debugger);
  caller->debugger = NULL;
}

/* attach(handler): this state's launches go to it. With nil they go to none. */
static int debugger_attach(lua_State *L) {
  host_debugger *debugger = self_of(L);
  host_caller *caller = bind_caller_of(L);
  if (caller->debugger && caller->debugger->stopped_device)
    bind_raise(L, TANTO_BAD_ARGUMENT, "debugging cannot begin or end during a stop");
  bool attaches = !lua_isnoneornil(L, 2);
  lua_settop(L, 2);
  lua_setfield(L, LUA_REGISTRYINDEX, HANDLER);
  bind_detach_debugger(caller);
  caller->debugger = attaches ? host_retain(debugger) : NULL;
  return 0;
}

static int call_handler(lua_State *L) {
  lua_getfield(L, LUA_REGISTRYINDEX, HANDLER);
  lua_pushstring(L, sim_stop_reason_names[lua_tointeger(L, 1)]);
  lua_call(L, 1, 1);
  lua_pushinteger(L, bind_enum(L, -1, "the action", sim_action_names));
  return 1;
}

/* The handler keeps its own errors. One that gets here has stopped the script. */
static sim_action serve(void *state, sim_stop_reason reason) {
  lua_State *L = state;
  lua_pushcfunction(L, call_handler);
  lua_pushinteger(L, reason);
  bool ran = lua_pcall(L, 1, 1, 0) == LUA_OK;
  sim_action action = ran ? (sim_action)lua_tointeger(L, -1) : SIM_ABORT;
  lua_pop(L, 1);
  return action;
}

void bind_prepare_debugger(lua_State *L) {
  host_debugger *debugger = bind_caller_of(L)->debugger;
  if (!debugger || debugger->stopped_device) return;
  debugger->serve = serve;
  debugger->serve_data = L;
}

/* The debugger owns the bytes meanwhile, so an error cannot leak them. */
static int push_taken(lua_State *L, host_debugger *debugger, char *bytes, size_t count) {
  free(debugger->taken);
  debugger->taken = bytes;
  lua_pushlstring(L, bytes, count);
  free(debugger->taken);
  debugger->taken = NULL;
  return 1;
}

typedef void scribe(const host_debugger *debugger, const void *subject, FILE *out);

static int push_written(lua_State *L, scribe *write, const void *subject) {
  host_debugger *debugger = hold(L);
  char *bytes = NULL;
  size_t count = 0;
  FILE *out = open_memstream(&bytes, &count);
  if (out) write(debugger, subject, out);
  host_debugger_let_go(debugger);
  bool failed = !out || ferror(out);
  if (out && fclose(out) == 0 && !failed) return push_taken(L, debugger, bytes, count);
  free(bytes);
  bind_raise(L, TANTO_OUT_OF_MEMORY, "no host memory to describe the stop");
}

static void write_line(void *out, sim_place place) {
  fprintf(out, "%s%c%u%c", place.file, 0, place.line, 0);
}

static void write_lines(const host_debugger *debugger, const void *cores, FILE *out) {
  const sim_code *last[SIM_KERNEL_KINDS] = {0};
  for (uint32_t core = 0; core < sim_core_count(debugger->chip->arch); core++)
    for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++) {
      const sim_kernel_config *config = debugger->chip->launch->kernels[core][kind].config;
      if (!config || config->code == last[kind] || !sim_cores_has(cores, core)) continue;
      last[kind] = config->code;
      config->code->class->each_line(config->code, write_line, out);
    }
}

static void write_message(const host_debugger *debugger, const void *subject, FILE *out) {
  (void)subject;
  if (debugger->stop->message) fputs(debugger->stop->message, out);
}

static int debugger_message(lua_State *L) { return push_written(L, write_message, NULL); }

static void write_source(const host_debugger *debugger, const void *path, FILE *out) {
  tanto_program *program = debugger->request->snapshot->program;
  pthread_mutex_lock(&program->lock);
  const host_source *found = NULL;
  HOST_EACH_PART(tanto_kernel, kernel, program, HOST_KERNELS) {
    if (kernel->backend != &lk_image_backend && strcmp(kernel->source.path, path) == 0)
      found = &kernel->source;
  }
  if (found) fwrite(found->text, 1, found->bytes, out);
  pthread_mutex_unlock(&program->lock);
}

/* source(path): the text that a kernel was made from, or else the file's, or "". */
static int debugger_source(lua_State *L) {
  const char *path = bind_string(L, 2, "the path");
  push_written(L, write_source, path);
  if (lua_rawlen(L, -1) > 0) return 1;
  host_debugger *debugger = self_of(L);
  host_source source;
  if (BIND_AS_CALLER(L, host_source_read(path, &source)) != TANTO_OK) return 1;
  free(source.path);
  return push_taken(L, debugger, source.text, source.bytes);
}

/* chip(): its workers across and down, and the bytes of each one's L1. */
static int debugger_chip(lua_State *L) {
  host_debugger *debugger = hold(L);
  const sim_arch *arch = debugger->chip->arch;
  host_debugger_let_go(debugger);
  sim_xy last = sim_logical_xy(arch, sim_core_count(arch) - 1);
  lua_pushinteger(L, last.x + 1);
  lua_pushinteger(L, last.y + 1);
  lua_pushinteger(L, arch->l1_bytes);
  return 3;
}

/* -1 for none. */
static lua_Integer optional_core(lua_State *L) {
  return lua_isnoneornil(L, 2) ? -1 : bind_integer(L, 2, "the core", 0, SIM_MAX_CORES - 1);
}

/* focus(core, kind): chooses the kernel that is read and stepped, if it exists. Gives the same of
   the chosen one, and whether it has symbols. */
static int debugger_focus(lua_State *L) {
  lua_Integer core = optional_core(L);
  int kind = core >= 0 ? bind_enum(L, 3, "the kernel's kind", sim_kind_names) : 0;
  host_debugger *debugger = hold(L);
  sim_chip *chip = debugger->chip;
  if (core >= 0 && core < sim_core_count(chip->arch) &&
      chip->cores[core].kernels[kind].state != SIM_ABSENT)
    debugger->stop->kernel = &chip->cores[core].kernels[kind];
  const sim_kernel *kernel = debugger->stop->kernel;
  core = kernel ? kernel->core->index : 0;
  const char *name = kernel ? sim_kind_names[kernel->kind] : NULL;
  bool has_symbols = kernel && kernel->config->code->symbols;
  host_debugger_let_go(debugger);
  lua_pushinteger(L, core);
  lua_pushstring(L, name);
  lua_pushboolean(L, has_symbols);
  return 3;
}

static void write_frames(const host_debugger *debugger, const void *subject, FILE *out) {
  (void)subject;
  const sim_kernel *kernel = debugger->stop->kernel;
  if (kernel && kernel->state == SIM_LIVE) sim_class_of(kernel)->dump(kernel, out);
}

static int debugger_frames(lua_State *L) { return push_written(L, write_frames, NULL); }

static void write_symbols(const host_debugger *debugger, const void *subject, FILE *out) {
  (void)subject;
  const sim_kernel *kernel = debugger->stop->kernel;
  if (kernel && kernel->config->code->symbols) fputs(kernel->config->code->symbols, out);
}

static int debugger_symbols(lua_State *L) { return push_written(L, write_symbols, NULL); }

static tanto_status take_remains(host_debugger *debugger, lua_Integer core, bool with_memory,
                                 host_postmortem **out) {
  HOST_TRY(host_debugger_hold(debugger));
  const sim_stop *stop = debugger->stop;
  uint32_t cores = sim_core_count(stop->chip->arch);
  bool is_one = core >= 0 && core < cores;
  host_moment moment = {.status = stop->reason == SIM_STOP_ERROR ? stop->chip->launch->error->code
                                                                 : TANTO_OK,
                        .first_core = is_one ? (uint32_t)core : 0,
                        .core_count = is_one ? 1 : cores};
  host_release(*out);
  *out = host_postmortem_take(stop->chip, moment);
  tanto_status status =
      *out ? TANTO_OK : host_fail(TANTO_OUT_OF_MEMORY, "no host memory for a stop");
  if (*out) (*out)->owner = host_caller_retain(host_current_caller);
  if (*out && with_memory) status = host_postmortem_copy_memory(*out, stop->chip);
  host_debugger_let_go(debugger);
  return status;
}

/* remains(core, with_memory): as Remains(), of one core or of all. */
static int debugger_remains(lua_State *L) {
  host_debugger *debugger = self_of(L);
  lua_Integer core = optional_core(L);
  bool with_memory = lua_toboolean(L, 3);
  host_postmortem **remains = bind_new(L, &bind_remains);
  BIND_ALLOCATE(L, take_remains(debugger, core, with_memory, remains));
  return bind_push_notes(L, *remains);
}

static size_t length_of(lua_State *L, int index) {
  if (!lua_istable(L, index)) bind_wrong_type(L, index, "the points", "a list");
  return lua_rawlen(L, index);
}

/* The list at `index` has two values for each item. */
static size_t count_pairs(lua_State *L, int index) { return length_of(L, index) / 2; }

/* The list keeps a string alive. */
static const char *string_in(lua_State *L, int list, size_t position) {
  if (lua_rawgeti(L, list, (lua_Integer)position + 1) != LUA_TSTRING)
    bind_wrong_type(L, -1, "a file", "a string");
  const char *text = lua_tostring(L, -1);
  lua_pop(L, 1);
  return text;
}

static uint32_t number_in(lua_State *L, int list, size_t position, uint32_t end) {
  lua_rawgeti(L, list, (lua_Integer)position + 1);
  uint32_t number = (uint32_t)bind_integer(L, -1, "a point's number", 0, (lua_Integer)end - 1);
  lua_pop(L, 1);
  return number;
}

static sim_cores cores_in(lua_State *L, int list) {
  sim_cores cores = {0};
  for (size_t i = 0; i < length_of(L, list); i++)
    sim_cores_add(&cores, number_in(L, list, i, SIM_MAX_CORES));
  return cores;
}

/* lines(cores): the file and the number of each line at which a kernel of theirs can stop, each
   ended by a NUL. */
static int debugger_lines(lua_State *L) {
  sim_cores cores = cores_in(L, 2);
  return push_written(L, write_lines, &cores);
}

/* set(files and lines, cores and addresses, cores, nan, findings) */
static int debugger_set(lua_State *L) {
  enum { LINES = 2, ADDRESSES, CORES, WATCHES_NAN, WATCHES_FINDINGS };
  host_debugger *debugger = hold(L);
  const sim_arch *arch = debugger->chip->arch;
  host_debugger_let_go(debugger);
  sim_points points = {.line_count = count_pairs(L, LINES),
                       .address_count = count_pairs(L, ADDRESSES),
                       .nan = lua_toboolean(L, WATCHES_NAN),
                       .findings = lua_toboolean(L, WATCHES_FINDINGS),
                       .cores = cores_in(L, CORES)};
  points.lines = bind_scratch(L, points.line_count, sizeof *points.lines);
  points.addresses = bind_scratch(L, points.address_count, sizeof *points.addresses);
  for (size_t i = 0; i < points.address_count; i++)
    points.addresses[i] = (sim_l1_place){number_in(L, ADDRESSES, 2 * i, sim_core_count(arch)),
                                         number_in(L, ADDRESSES, 2 * i + 1, arch->l1_bytes)};
  for (size_t i = 0; i < points.line_count; i++)
    points.lines[i] =
        (sim_place){string_in(L, LINES, 2 * i), number_in(L, LINES, 2 * i + 1, UINT32_MAX)};
  tanto_status status = host_debugger_set_points(hold(L), &points);
  host_debugger_let_go(debugger);
  bind_check(L, status);
  return 0;
}

/* tap(cores and buffers): chooses them for this launch. */
static int debugger_tap(lua_State *L) {
  uint64_t chosen[SIM_MAX_CORES] = {0};
  for (size_t i = 0; i < count_pairs(L, 2); i++)
    chosen[number_in(L, 2, 2 * i, SIM_MAX_CORES)] |= UINT64_C(1)
                                                     << number_in(L, 2, 2 * i + 1, SIM_MAX_CBS);
  host_debugger *debugger = hold(L);
  memcpy(debugger->taps.chosen, chosen, sizeof chosen);
  host_debugger_let_go(debugger);
  return 0;
}

/* tapped(): takes some of what has been kept: the pages, their core and their buffer's index. */
static int debugger_tapped(lua_State *L) {
  host_debugger *debugger = self_of(L);
  bool is_in_a_stop = debugger->stopped_device;
  host_tapped first = host_taps_take(&(is_in_a_stop ? hold(L) : debugger)->taps);
  if (is_in_a_stop) host_debugger_let_go(debugger);
  if (!first.pages) return 0;
  push_taken(L, debugger, first.pages, first.bytes);
  lua_pushinteger(L, first.core);
  lua_pushinteger(L, first.index);
  return 3;
}

/* spare_device(): a new private one, or nothing for a state that has only its own. */
static int debugger_spare_device(lua_State *L) {
  if (bind_context_of(L)->only_device) return 0;
  tanto_device **device = bind_new(L, &bind_device);
  BIND_ALLOCATE(L, tanto_device_create(tanto_platform_get_default(), TANTO_PRIVATE_DEVICE, device));
  return 1;
}

static const luaL_Reg methods[] = {
    BIND_METHOD(debugger, attach),       BIND_METHOD(debugger, chip),
    BIND_METHOD(debugger, lines),        BIND_METHOD(debugger, set),
    BIND_METHOD(debugger, tap),          BIND_METHOD(debugger, tapped),
    BIND_METHOD(debugger, message),      BIND_METHOD(debugger, focus),
    BIND_METHOD(debugger, frames),       BIND_METHOD(debugger, symbols),
    BIND_METHOD(debugger, remains),      BIND_METHOD(debugger, source),
    BIND_METHOD(debugger, spare_device), {NULL},
};
const bind_class bind_debugger = {"tanto.Debugger", create_debugger, methods};
