#include "bindings/lua/host/output.h"

#include "bindings/lua/context.h"

/* A callback's line ends at a NUL, so one in the text is spelt out. */
static void print_line(lua_State *L, const char *text, const char *end) {
  luaL_Buffer line;
  luaL_buffinit(L, &line);
  for (const char *nul; (nul = memchr(text, '\0', (size_t)(end - text))); text = nul + 1) {
    luaL_addstring(&line, text);
    luaL_addstring(&line, "\\0");
  }
  luaL_addlstring(&line, text, (size_t)(end - text));
  luaL_addchar(&line, '\0');
  tanto_callbacks callbacks = bind_callbacks(L);
  int failure = host_deliver_print(&callbacks, luaL_buffaddr(&line));
  if (failure) bind_raise(L, TANTO_IO, "cannot write standard output: %s", strerror(failure));
  luaL_pushresultsize(&line, 0);
  lua_pop(L, 1);
}

int bind_print(lua_State *L) {
  int count = lua_gettop(L);
  luaL_Buffer all;
  luaL_buffinit(L, &all);
  for (int i = 1; i <= count; i++) {
    luaL_tolstring(L, i, NULL);
    luaL_addvalue(&all);
    if (i < count) luaL_addchar(&all, '\t');
  }
  luaL_addchar(&all, '\n');
  luaL_pushresult(&all);
  size_t bytes;
  const char *text = lua_tolstring(L, -1, &bytes), *end = text + bytes;
  for (const char *stop; (stop = memchr(text, '\n', (size_t)(end - text))); text = stop + 1) {
    bind_poll(L);
    print_line(L, text, stop);
  }
  return 0;
}

/* Lua's control messages, which start with '@', have nothing to turn on or off. */
int bind_warn(lua_State *L) {
  sim_error warning = {TANTO_ASSERTION};
  if (luaL_checkstring(L, 1)[0] == '@' && lua_gettop(L) == 1) return 0;
  for (int i = 1; i <= lua_gettop(L); i++)
    sim_text_add(&warning.message, "%.*s", SIM_TEXT_BYTES, luaL_checkstring(L, i));
  tanto_callbacks callbacks = bind_callbacks(L);
  host_deliver_warning(&callbacks, &warning);
  return 0;
}
