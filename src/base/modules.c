#include "src/base/modules.h"

#include <dlfcn.h>
#include <lauxlib.h>
#include <lualib.h>
#include <pthread.h>
#include <string.h>

#include "src/base/embedded.h"
#include "src/base/lua_tables.h"

/* Most of our modules load at first use, by when a host may have emptied package.searchers. */
static int require_own(lua_State *L) {
  const char *name = luaL_checkstring(L, 1);
  lua_settop(L, 1);
  lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
  if (lua_getfield(L, -1, name) != LUA_TNIL) return 1;
  lua_getfield(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  if (lua_getfield(L, -1, name) != LUA_TFUNCTION) lua_pushvalue(L, lua_upvalueindex(1));
  lua_pushvalue(L, 1);
  lua_call(L, 1, 1);
  if (lua_isnil(L, -1)) lua_pushboolean(L, true);
  lua_pushvalue(L, -1);
  lua_setfield(L, 2, name);
  return 1;
}

/* Our modules keep the harmless standard names as they were, so that a host may take `require` from
   its scripts, and a user may call a variable `math`. */
void host_push_environment(lua_State *L) {
  static const char *const names[] = {
      "_G",     "assert",   "error",    "getmetatable", "ipairs",       "load",
      "math",   "next",     "pairs",    "pcall",        "rawequal",     "rawget",
      "rawlen", "rawset",   "require",  "select",       "setmetatable", "string",
      "table",  "tonumber", "tostring", "type",         "utf8",         "xpcall"};
  if (luaL_getsubtable(L, LUA_REGISTRYINDEX, "tanto.environment")) return;
  lua_createtable(L, 0, 1);
  lua_pushglobaltable(L);
  for (size_t i = 0; i < SIM_COUNT(names); i++) {
    lua_pushstring(L, names[i]);
    lua_rawget(L, -2);
    lua_setfield(L, -4, names[i]);
  }
  lua_setfield(L, -2, "__index");
  lua_setmetatable(L, -2);
  lua_getfield(L, -1, "require");
  lua_pushcclosure(L, require_own, 1);
  lua_setfield(L, -2, "require");
}

static int load_embedded(lua_State *L) {
  const host_embedded *file = lua_touserdata(L, lua_upvalueindex(1));
  if (luaL_loadbufferx(L, file->bytecode, file->bytecode_bytes, file->path, "b") != LUA_OK)
    return lua_error(L);
  host_push_environment(L);
  lua_setupvalue(L, -2, 1);
  lua_call(L, 0, 1);
  return 1;
}

/* LPeg looks for Lua among the process's global names, where a host that loaded us as a plug-in
   has not put it. */
static void publish_lua(void) {
  Dl_info lua;
  if (!dladdr(lua_ident, &lua)) return;
  void *library = dlopen(lua.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
  if (library) dlclose(library);
}

/* NULL unless the host has linked an LPeg of its own. */
extern int luaopen_lpeg(lua_State *L) __attribute__((weak, visibility("default")));

static void offer_lpeg(lua_State *L, lua_CFunction opener) {
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  if (lua_getfield(L, -1, "lpeg") == LUA_TNIL && opener) {
    lua_pushcfunction(L, opener);
    lua_setfield(L, -3, "lpeg");
  }
  lua_pop(L, 2);
}

/* "lua/tanto/a/b.lua" is the module "tanto.a.b", and "lua/tanto/a/init.lua" is "tanto.a". */
void host_preload_modules(lua_State *L) {
  publish_lua();
  offer_lpeg(L, luaopen_lpeg);
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  lua_pushcfunction(L, host_open_tables);
  lua_setfield(L, -2, "tanto.tables");
  lua_pushcfunction(L, host_open_catalogue);
  lua_setfield(L, -2, "tanto.catalogue");
  for (const host_embedded *file = host_embedded_files; file->path; file++) {
    if (strncmp(file->path, "lua/tanto/", strlen("lua/tanto/")) != 0) continue;
    const char *name = file->path + strlen("lua/");
    const char *end = strstr(name + strlen("tanto/"), "/init.lua");
    luaL_gsub(L, lua_pushlstring(L, name, (end ? end : strrchr(name, '.')) - name), "/", ".");
    lua_pushlightuserdata(L, (void *)file);
    lua_pushcclosure(L, load_embedded, 1);
    lua_settable(L, -4);
    lua_pop(L, 1);
  }
  lua_pop(L, 1);
}

static pthread_mutex_t lpeg_lock = PTHREAD_MUTEX_INITIALIZER; /* guards these two */
static lua_CFunction shared_lpeg;
static void *lpeg_library; /* kept open, since it must outlast the state that loaded it */

static lua_CFunction opener_beside(lua_CFunction function) {
  Dl_info place;
  if (!function || !dladdr((void *)function, &place)) return NULL;
  void *library = dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  lua_CFunction opener = library ? (lua_CFunction)dlsym(library, "luaopen_lpeg") : NULL;
  if (opener) lpeg_library = library;
  else if (library) dlclose(library);
  return opener;
}

void host_share_lpeg(lua_State *L) {
  int top = lua_gettop(L);
  lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
  if (lua_getfield(L, -1, "lpeg") == LUA_TTABLE) lua_getfield(L, -1, "match");
  lua_CFunction loaded = lua_tocfunction(L, -1);
  lua_getfield(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  lua_getfield(L, -1, "lpeg");
  pthread_mutex_lock(&lpeg_lock);
  if (!shared_lpeg) shared_lpeg = opener_beside(loaded);
  if (!shared_lpeg) shared_lpeg = lua_tocfunction(L, -1);
  pthread_mutex_unlock(&lpeg_lock);
  lua_settop(L, top);
}

void host_forget_lpeg(void) {
  pthread_mutex_lock(&lpeg_lock);
  if (lpeg_library) dlclose(lpeg_library);
  shared_lpeg = NULL;
  lpeg_library = NULL;
  pthread_mutex_unlock(&lpeg_lock);
}

/* Keeps `require` out of the current folder, whose files may be anybody's. */
static const char confine[] = "dofile, loadfile, package.path = nil, nil, ''\n"
                              "package.cpath = (';' .. package.cpath):gsub(';[^/;][^;]*', '')";

void host_open_closed_libraries(lua_State *L) {
  static const luaL_Reg libraries[] = {
      {LUA_GNAME, luaopen_base},        {LUA_LOADLIBNAME, luaopen_package},
      {LUA_STRLIBNAME, luaopen_string}, {LUA_TABLIBNAME, luaopen_table},
      {LUA_MATHLIBNAME, luaopen_math},  {LUA_UTF8LIBNAME, luaopen_utf8}};
  for (size_t i = 0; i < SIM_COUNT(libraries); i++, lua_pop(L, 1))
    luaL_requiref(L, libraries[i].name, libraries[i].func, true);
  if (luaL_dostring(L, confine)) lua_error(L);
  pthread_mutex_lock(&lpeg_lock);
  lua_CFunction opener = shared_lpeg;
  pthread_mutex_unlock(&lpeg_lock);
  offer_lpeg(L, opener);
}

void host_open_private_state(lua_State *L) {
  host_open_closed_libraries(L);
  luaL_requiref(L, LUA_DBLIBNAME, luaopen_debug, true);
  lua_pop(L, 1);
  host_preload_modules(L);
}
