#include "bindings/lua/prompt.h"

#include <glob.h>

#include "bindings/lua/fields.h"
#include "src/base/embedded.h"

/* sources(): the text of each Lua module and page of the manual that is compiled in, by path. */
static int sources(lua_State *L) {
  lua_newtable(L);
  for (const host_embedded *file = host_embedded_files; file->path; file++)
    if (strncmp(file->path, "kernels/", strlen("kernels/")) != 0)
      bind_set_text(L, file->path, file->text);
  return 1;
}

static int push_paths(lua_State *L) {
  const glob_t *found = lua_touserdata(L, 1);
  lua_newtable(L);
  for (size_t i = 0; i < found->gl_pathc; i++)
    if (BIND_AS_CALLER(L, host_allows_file(found->gl_pathv[i], TANTO_FILE_READ)
                              ? TANTO_OK
                              : TANTO_DENIED) == TANTO_OK)
      lua_pushstring(L, found->gl_pathv[i]), host_append(L);
  return 1;
}

/* paths(start): those that start so, and that the state may read. A folder's ends in a slash. */
static int list_paths(lua_State *L) {
  const char *start = luaL_checkstring(L, 1);
  luaL_Buffer pattern;
  for (luaL_buffinit(L, &pattern); *start; start++) {
    if (strchr("[]*?\\", *start)) luaL_addchar(&pattern, '\\');
    luaL_addchar(&pattern, *start);
  }
  luaL_addchar(&pattern, '*');
  luaL_pushresult(&pattern);
  glob_t found = {0};
  glob(lua_tostring(L, -1), GLOB_MARK | GLOB_NOSORT, NULL, &found);
  lua_pushcfunction(L, push_paths);
  lua_pushlightuserdata(L, &found);
  int status = lua_pcall(L, 1, 1, 0);
  globfree(&found);
  return status == LUA_OK ? 1 : lua_error(L);
}

int bind_open_prompt(lua_State *L) {
  static const luaL_Reg functions[] = {{"sources", sources}, {"paths", list_paths}, {NULL}};
  luaL_newlib(L, functions);
  lua_newtable(L);
  for (int i = 0; host_setting_table[i].name; i++) {
    lua_newtable(L);
    bind_set_text(L, "name", host_setting_table[i].name);
    bind_set_text(L, "values", host_setting_table[i].values);
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, "settings");
  return 1;
}
