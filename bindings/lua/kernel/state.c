/* Private states: building them, and keeping them for the next kernel. */
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bindings/lua/bounded/bounded.h"
#include "bindings/lua/kernel/image.h"
#include "src/base/embedded.h"
#include "src/launch/shutdown.h"

enum { MAX_SPARE = 192, MAX_MODULES = 16 };

#define NATIVES "tanto.natives"

const char *const lk_base_names[] = {
    "_VERSION", "assert", "error",        "getmetatable", "ipairs",   "next",   "pairs",
    "pcall",    "print",  "rawequal",     "rawget",       "rawlen",   "rawset", "select",
    "type",     "xpcall", "setmetatable", "tonumber",     "tostring", NULL};
const char *const lk_library_names[] = {LUA_GNAME, "math", "string", "table", NULL};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards all below */
static lk_run *spare;
static size_t spare_count;

/* Compiling a module takes longer than most kernels run, so it is done once. */
static struct module {
  const host_embedded *file;
  char *bytecode;
  size_t bytes;
} modules[MAX_MODULES];

static int write_bytecode(lua_State *L, const void *data, size_t bytes, void *stream) {
  (void)L;
  return fwrite(data, 1, bytes, stream) != bytes;
}

char *lk_dump(lua_State *L, const char *name, size_t *bytes) {
  char *dump = NULL;
  FILE *stream = open_memstream(&dump, bytes);
  if (!stream) return NULL;
  bool written = (!name || fprintf(stream, "%s%c%c", name, 0, 0) > 0) &&
                 lua_dump(L, write_bytecode, stream, !name) == 0;
  if (fclose(stream) == 0 && written) return dump;
  free(dump);
  return NULL;
}

static void compile(struct module *module, const host_embedded *file) {
  lua_State *L = luaL_newstate();
  if (!L) return;
  if (luaL_loadbuffer(L, file->text, file->bytes, "=?") == LUA_OK)
    module->bytecode = lk_dump(L, NULL, &module->bytes);
  if (module->bytecode) module->file = file;
  lua_close(L);
}

static const struct module *find_module(const char *path) {
  pthread_mutex_lock(&lock);
  struct module *module = modules;
  while (module->file && strcmp(module->file->path, path) != 0) module++;
  for (const host_embedded *file = host_embedded_files; !module->file && file->path; file++)
    if (strcmp(file->path, path) == 0 && module < &modules[MAX_MODULES - 1]) compile(module, file);
  if (!module->file) module = NULL;
  pthread_mutex_unlock(&lock);
  return module;
}

void lk_push_module(lua_State *L, const char *name) {
  char path[64];
  snprintf(path, sizeof path, "lua/tanto/%s.lua", name);
  const struct module *module = find_module(path);
  if (!module) {
    luaL_error(L, "cannot load %s", path);
    return;
  }
  if (luaL_loadbufferx(L, module->bytecode, module->bytes, "=?", "b") != LUA_OK) lua_error(L);
  lua_getfield(L, LUA_REGISTRYINDEX, NATIVES);
  lua_call(L, 1, 1);
}

static void open_libraries(lua_State *L) {
  static const lua_CFunction openers[] = {luaopen_base, luaopen_math, luaopen_string,
                                          luaopen_table};
  for (size_t i = 0; i < SIM_COUNT(openers); i++) {
    luaL_requiref(L, lk_library_names[i], openers[i], true);
    lua_pop(L, 1);
  }
  lua_pushglobaltable(L);
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
    const char *name = lua_tostring(L, -2);
    if (sim_name_index(lk_base_names, name) >= 0 || sim_name_index(lk_library_names, name) >= 0)
      continue;
    lua_pushnil(L);
    lua_setfield(L, -4, name);
  }
}

static int furnish(lua_State *L) {
  open_libraries(L);
  bounded_install(L, lk_spend);
  lk_open_natives(L);
  lua_setfield(L, LUA_REGISTRYINDEX, NATIVES);
  lk_push_module(L, "kernel/library");
  lua_State *thread = lua_newthread(L);
  lk_push_module(L, "kernel/main");
  lua_xmove(L, thread, 1);
  lk_run_of(L)->thread = thread;
  /* From here, most kernels end before a collection is due. */
  lua_gc(L, LUA_GCCOLLECT);
  return 1;
}

static void destroy(lk_run *run) {
  lk_heap_destroy(&run->heap);
  free(run);
}

static lk_run *create(void) {
  lk_run *run = calloc(1, sizeof *run);
  if (!run) return NULL;
  lua_State *L = lk_heap_init(&run->heap) ? lua_newstate(lk_heap_allocate, &run->heap) : NULL;
  if (L) {
    *(lk_run **)lua_getextraspace(L) = run;
    lua_pushcfunction(L, furnish);
    if (lua_pcall(L, 0, 1, 0) == LUA_OK && lk_heap_save(&run->heap)) {
      run->heap.thread = run->thread;
      return run;
    }
  }
  destroy(run);
  return NULL;
}

lk_run *lk_run_take(void) {
  pthread_mutex_lock(&lock);
  lk_run *run = spare;
  if (run) {
    spare = run->next;
    spare_count--;
  }
  pthread_mutex_unlock(&lock);
  return run ? run : create();
}

void lk_run_give_back(lk_run *run) {
  lk_heap_reset(&run->heap);
  pthread_mutex_lock(&lock);
  bool has_room = spare_count < MAX_SPARE;
  if (has_room) {
    run->next = spare;
    spare = run;
    spare_count++;
  }
  pthread_mutex_unlock(&lock);
  if (!has_room) destroy(run);
}

static void shut_down(void) {
  pthread_mutex_lock(&lock);
  for (lk_run *next; spare; spare = next) {
    next = spare->next;
    destroy(spare);
  }
  spare_count = 0;
  for (struct module *module = modules; module->file; module++) free(module->bytecode);
  memset(modules, 0, sizeof modules);
  pthread_mutex_unlock(&lock);
}

SIM_AT_LOAD static void enter_shutdown(void) { host_shut_down_lua_kernels = shut_down; }
