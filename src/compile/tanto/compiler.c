#include "src/compile/tanto/compiler.h"

#include <lauxlib.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/chip/chip.h"
#include "sim/rv32/image.h"
#include "src/base/lua_fields.h"
#include "src/base/meter.h"
#include "src/base/modules.h"

const char *const host_arg_type_names[] = {"integer", "float",     "global", "local",
                                           "pipe",    "semaphore", NULL};

typedef struct job {
  const host_source *source;
  tanto_kernel_kind kind;
  const tanto_kernel_options *options;
  const host_compiled *plain; /* the kernel to compile again for a debugger, or NULL */
  host_compiled *compiled;
  tanto_status status; /* a failure that is already reported */
} job;

static void check(lua_State *L, job *j, tanto_status status) {
  j->status = status;
  if (status != TANTO_OK) luaL_error(L, "failed");
}

static int push_include(lua_State *L, const host_source *include) {
  if (include->text) lua_pushlstring(L, include->text, include->bytes);
  else lua_pushnil(L);
  lua_pushboolean(L, include->is_forbidden);
  return 2;
}

/* read(path): the text; or nil, and whether that is only because the caller may not read it. */
static int read_include(lua_State *L) {
  job *j = lua_touserdata(L, lua_upvalueindex(1));
  host_compiled *compiled = j->compiled;
  const char *path = luaL_checkstring(L, 1);
  for (size_t i = 0; j->plain && i < j->plain->include_count; i++)
    if (strcmp(j->plain->includes[i].path, path) == 0)
      return push_include(L, &j->plain->includes[i]);
  host_source *includes =
      realloc(compiled->includes, (compiled->include_count + 1) * sizeof *includes);
  if (!includes) {
    check(L, j, host_fail(TANTO_OUT_OF_MEMORY, "no host memory to read %s", path));
    return 0;
  }
  compiled->includes = includes;
  host_source *include = &includes[compiled->include_count];
  check(L, j, host_source_read(path, include));
  compiled->include_count++;
  return push_include(L, include);
}

/* refuse(path) */
static int refuse_include(lua_State *L) {
  job *j = lua_touserdata(L, lua_upvalueindex(1));
  check(L, j, host_refuse_file(luaL_checkstring(L, 1), TANTO_FILE_READ));
  return 0;
}

static void push_request(lua_State *L, job *j) {
  const tanto_kernel_options *options = j->options;
  lua_newtable(L);
  host_set_string(L, "path", j->source->path);
  host_set_string(L, "kind", sim_kind_names[j->kind]);
  lua_pushlstring(L, j->source->text, j->source->bytes);
  lua_setfield(L, -2, "source");
  lua_pushboolean(L, j->plain != NULL);
  lua_setfield(L, -2, "for_debugger");
  lua_pushlightuserdata(L, j);
  luaL_setfuncs(L, (luaL_Reg[]){{"read", read_include}, {"refuse", refuse_include}, {NULL}}, 1);

  lua_newtable(L);
  for (size_t i = 0; i < options->compile_arg_count; i++) {
    lua_pushinteger(L, options->compile_args[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  for (size_t i = 0; i < options->named_arg_count; i++)
    host_set_integer(L, options->named_args[i].name, options->named_args[i].value);
  lua_setfield(L, -2, "params");

  lua_newtable(L);
  for (size_t i = 0; i < options->define_count; i++)
    host_set_string(L, options->defines[i].name, options->defines[i].value);
  lua_setfield(L, -2, "defines");

  lua_newtable(L);
  for (size_t i = 0; i < options->include_folder_count; i++) {
    lua_pushstring(L, options->include_folders[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  lua_setfield(L, -2, "include_folders");
}

/* These read the table on top of the stack, which keeps a string alive. */
static const char *get_string(lua_State *L, const char *key, size_t *bytes) {
  lua_getfield(L, -1, key);
  const char *text = lua_tolstring(L, -1, bytes);
  lua_pop(L, 1);
  return text ? text : "";
}

static lua_Integer get_integer(lua_State *L, const char *key) {
  lua_getfield(L, -1, key);
  lua_Integer value = lua_isboolean(L, -1) ? lua_toboolean(L, -1) : lua_tointeger(L, -1);
  lua_pop(L, 1);
  return value;
}

static void take_parameters(lua_State *L, job *j) {
  host_compiled *compiled = j->compiled;
  lua_getfield(L, -1, "parameters");
  size_t count = lua_rawlen(L, -1);
  compiled->parameters = host_allocate(count, sizeof *compiled->parameters);
  if (!compiled->parameters) check(L, j, TANTO_OUT_OF_MEMORY);
  for (; compiled->parameters && compiled->parameter_count < count; lua_pop(L, 1)) {
    host_parameter *parameter = &compiled->parameters[compiled->parameter_count++];
    lua_rawgeti(L, -1, (lua_Integer)compiled->parameter_count);
    parameter->name = strdup(get_string(L, "name", NULL));
    if (!parameter->name) check(L, j, host_fail(TANTO_OUT_OF_MEMORY, "no host memory for a name"));
    snprintf(parameter->type, sizeof parameter->type, "%s", get_string(L, "type", NULL));
    parameter->accepts =
        (tanto_arg_type)sim_name_index(host_arg_type_names, get_string(L, "accepts", NULL));
    parameter->format = sim_name_index(sim_format_names, get_string(L, "format", NULL));
    parameter->in_l1 = get_integer(L, "in_l1") != 0;
    parameter->words = (uint32_t)get_integer(L, "words");
    parameter->low = get_integer(L, "low");
    parameter->high = get_integer(L, "high");
  }
  lua_pop(L, 1);
}

static void take_image(lua_State *L, job *j) {
  rv32_source image = {.entry = (uint32_t)get_integer(L, "entry"), .checks_indices = true};
  size_t code_bytes, line_bytes, statement_bytes;
  image.code = get_string(L, "code", &code_bytes);
  image.instruction_count = code_bytes / sizeof(uint32_t);
  image.data = get_string(L, "data", &image.data_bytes);
  image.extra_bytes = (size_t)get_integer(L, "extra_bytes");
  image.lines = get_string(L, "lines", &line_bytes);
  image.line_count = line_bytes / sizeof(rv32_line);
  image.statements = get_string(L, "statements", &statement_bytes);
  image.statement_count = statement_bytes / sizeof(rv32_statement);
  image.symbols = j->plain ? get_string(L, "symbols", NULL) : NULL;

  lua_getfield(L, -1, "files");
  image.file_count = lua_rawlen(L, -1);
  const char **files = lua_newuserdatauv(L, image.file_count * sizeof *files, 0);
  for (size_t i = 0; i < image.file_count; i++, lua_pop(L, 1)) {
    lua_rawgeti(L, -2, (lua_Integer)i + 1);
    files[i] = lua_tostring(L, -1);
  }
  image.files = files;
  check(L, j, rv32_image_create(&image, &j->compiled->code, host_error()));
  lua_pop(L, 2);
}

static int compile_protected(lua_State *L) {
  job *j = lua_touserdata(L, 1);
  if (lua_getglobal(L, "require") == LUA_TNIL) {
    host_open_private_state(L);
    lua_gc(L, LUA_GCGEN, 0, 0); /* or the heap doubles before each collection */
    lua_getglobal(L, "require");
  }
  lua_pushliteral(L, "tanto.compiler");
  lua_call(L, 1, 1);
  lua_getfield(L, -1, "compile");
  push_request(L, j);
  lua_call(L, 1, 2);
  if (lua_isnil(L, -2)) {
    j->status = host_fail(TANTO_COMPILE, "%s", get_string(L, "message", NULL));
    sim_error_place(host_error(), get_string(L, "file", NULL), (uint32_t)get_integer(L, "line"));
    return 0;
  }
  lua_pop(L, 1);
  j->compiled->fp32_dst = get_integer(L, "fp32_dst") != 0;
  snprintf(j->compiled->file, sizeof j->compiled->file, "%s", get_string(L, "file", NULL));
  j->compiled->line = (uint32_t)get_integer(L, "line");
  take_parameters(L, j);
  take_image(L, j);
  return 0;
}

/* One for each compilation under way, so that no script waits for another's. */
typedef struct compiler {
  struct compiler *next;
  lua_State *state;
  host_meter meter;
  size_t hook_above;
} compiler;

enum { MOST_SPARE = 4, KEPT_KIB = 8 << 10, ORDINARY_BYTES = 4 << 20, HOOK_STEPS = 10000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards these two */
static compiler *spare;
static size_t spare_count;

static compiler *take_spare(void) {
  pthread_mutex_lock(&lock);
  compiler *c = spare;
  if (c) spare = c->next, spare_count--;
  pthread_mutex_unlock(&lock);
  return c;
}

static bool keep_spare(compiler *c) {
  pthread_mutex_lock(&lock);
  bool has_room = spare_count < MOST_SPARE;
  if (has_room) c->next = spare, spare = c, spare_count++;
  pthread_mutex_unlock(&lock);
  return has_room;
}

static void destroy(compiler *c) {
  if (c->state) lua_close(c->state);
  host_meter_stop(&c->meter);
  free(c);
}

void host_compilers_shut_down(void) {
  for (compiler *c; (c = take_spare());) destroy(c);
}

static void allocate_if_interrupted(lua_State *L, lua_Debug *event) {
  (void)event;
  if (host_interrupted()) lua_newtable(L);
}

/* The meter can stop a state only when it allocates. A large compilation can run for long without
   allocating, so it gets a hook that allocates. Ordinary kernels are spared the hook's cost. */
static void *allocate(void *data, void *old, size_t old_bytes, size_t bytes) {
  compiler *c = data;
  if (c->meter.used > c->hook_above) {
    c->hook_above = SIZE_MAX;
    lua_sethook(c->state, allocate_if_interrupted, LUA_MASKCOUNT, HOOK_STEPS);
  }
  return host_metered_allocate(&c->meter, old, old_bytes, bytes);
}

static int run_in(compiler *c, job *j) {
  bool is_timed = host_current_caller && host_current_caller->call_seconds > 0;
  if (is_timed) c->hook_above = c->meter.used + ORDINARY_BYTES;
  lua_pushcfunction(c->state, compile_protected);
  lua_pushlightuserdata(c->state, j);
  int outcome = lua_pcall(c->state, 1, 0, 0);
  c->hook_above = SIZE_MAX;
  lua_sethook(c->state, NULL, 0, 0);
  return outcome;
}

static void run(compiler *c, job *j) {
  host_meter_start(&c->meter);
  c->hook_above = SIZE_MAX;
  if (!c->state) c->state = lua_newstate(allocate, c);
  int outcome = c->state ? run_in(c, j) : LUA_ERRMEM;
  if (outcome == LUA_ERRMEM) j->status = host_meter_failure(&c->meter, j->source->path);
  else if (outcome != LUA_OK && j->status == TANTO_OK)
    j->status =
        host_fail(TANTO_COMPILE, "the compiler failed on %s: %s", j->source->path,
                  lua_isstring(c->state, -1) ? lua_tostring(c->state, -1) : "no reason given");
  host_meter_stop(&c->meter);
  if (outcome != LUA_OK || lua_gc(c->state, LUA_GCCOUNT) > KEPT_KIB || !keep_spare(c)) destroy(c);
}

static tanto_status compile(job j, host_compiled **out) {
  j.compiled = host_allocate(1, sizeof *j.compiled);
  if (!j.compiled) return TANTO_OUT_OF_MEMORY;
  j.compiled->references = 1;
  compiler *c = take_spare();
  if (!c) c = host_allocate(1, sizeof *c);
  if (c) run(c, &j);
  else j.status = TANTO_OUT_OF_MEMORY;
  if (j.status == TANTO_OK) *out = j.compiled;
  else host_compiled_release(j.compiled);
  return j.status;
}

tanto_status host_compile(const host_source *source, tanto_kernel_kind kind,
                          const tanto_kernel_options *options, host_compiled **out) {
  return compile((job){source, kind, options}, out);
}

tanto_status host_compile_for_debugger(const host_source *source, tanto_kernel_kind kind,
                                       const tanto_kernel_options *options, host_compiled *plain,
                                       sim_code **out) {
  host_compiled *made = NULL, *none = NULL;
  if (!atomic_load(&plain->for_debugger))
    HOST_TRY(compile((job){source, kind, options, plain}, &made));
  if (made && !atomic_compare_exchange_strong(&plain->for_debugger, &none, made))
    host_compiled_release(made);
  *out = atomic_load(&plain->for_debugger)->code;
  return TANTO_OK;
}

void host_compiled_release(host_compiled *compiled) {
  if (!compiled || atomic_fetch_sub(&compiled->references, 1) > 1) return;
  host_compiled_release(compiled->for_debugger);
  sim_code_release(compiled->code);
  for (size_t i = 0; i < compiled->include_count; i++) host_source_free(&compiled->includes[i]);
  free(compiled->includes);
  for (size_t i = 0; i < compiled->parameter_count; i++) free(compiled->parameters[i].name);
  free(compiled->parameters);
  free(compiled);
}
