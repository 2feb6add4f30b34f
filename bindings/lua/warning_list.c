#include "bindings/lua/warning_list.h"

static void set_text(lua_State *L, const char *key, const char *text) {
  lua_pushstring(L, text);
  lua_setfield(L, -2, key);
}

static void set_integer(lua_State *L, const char *key, uint64_t value) {
  lua_pushinteger(L, (lua_Integer)value);
  lua_setfield(L, -2, key);
}

void bind_push_warnings(lua_State *L, const tanto_report *report) {
  lua_createtable(L, (int)report->warning_count, 0);
  for (size_t i = 0; i < report->warning_count; i++) {
    const tanto_warning *warning = &report->warnings[i];
    lua_createtable(L, 0, 7);
    luaL_setmetatable(L, "tanto.Error");
    set_text(L, "code", sim_status_names[warning->code]);
    set_text(L, "message", warning->message);
    set_text(L, "file", warning->file);
    set_integer(L, "line", warning->line);
    set_text(L, "kernel", warning->kernel);
    set_integer(L, "count", warning->count);
    lua_createtable(L, 0, 2);
    set_integer(L, "x", warning->core_x);
    set_integer(L, "y", warning->core_y);
    lua_setfield(L, -2, "core");
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}
