#include "bindings/lua/fields.h"
#include "bindings/lua/script_error.h"
#include "bindings/lua/stopping.h"

#define ERROR_CLASS "tanto.Error"

/* Lies in the frame of a C function that is raising one of our errors. */
static const char in_flight;

void bind_throw(lua_State *L) {
  luaL_checkstack(L, 1, NULL);
  lua_pushlightuserdata(L, (void *)&in_flight);
  lua_insert(L, -2);
  lua_error(L);
  __builtin_unreachable();
}

/* The level of that function, if a message handler is running; else 0. */
static int raising_level(lua_State *L) {
  enum { DEEPEST_HANDLER = 16 };
  lua_Debug frame;
  for (int level = 1; level < DEEPEST_HANDLER && lua_getstack(L, level, &frame); level++)
    for (int slot = 1; lua_getlocal(L, &frame, slot); slot++) {
      bool is_raising = lua_touserdata(L, -1) == &in_flight;
      lua_pop(L, 1);
      if (is_raising) return level;
    }
  return 0;
}

/* To a message handler, such as lua5.4's or busted's, an error starts with the script's line, as
   Lua's own do. Busted would otherwise name a line of our modules. */
static int error_tostring(lua_State *L) {
  int level = raising_level(L);
  lua_Debug frame;
  bool has_place = level > 0 && bind_find_script_frame(L, level, &frame);
  lua_pushfstring(L, has_place ? "%s:%d: " : "", frame.short_src,
                  has_place ? frame.currentline : 0);
  lua_getfield(L, 1, "message");
  luaL_tolstring(L, -1, NULL);
  lua_remove(L, -2);
  lua_concat(L, 2);
  return 1;
}

static int error_concat(lua_State *L) {
  luaL_tolstring(L, 1, NULL);
  luaL_tolstring(L, 2, NULL);
  lua_concat(L, 2);
  return 1;
}

static void push_view(lua_State *L, const tanto_error *error) {
  luaL_checkstack(L, 4, NULL);
  lua_createtable(L, 0, 7);
  luaL_setmetatable(L, ERROR_CLASS);
  bind_set_text(L, "code", sim_status_names[error->code]);
  bind_set_text(L, "message", error->message);
  bind_set_text(L, "limit", error->limit);
  bind_set_text(L, "file", error->file);
  if (error->file) host_set_integer(L, "line", error->line);
  if (error->kernel) {
    bind_set_text(L, "kernel", error->kernel);
    lua_createtable(L, 0, 2);
    bind_set_xy(L, (sim_xy){error->core_x, error->core_y});
    lua_setfield(L, -2, "core");
  }
}

void bind_push_error(lua_State *L, const sim_error *error) {
  tanto_error view = host_error_view(error);
  push_view(L, &view);
}

void bind_push_warnings(lua_State *L, const tanto_report *report) {
  lua_createtable(L, (int)report->warning_count, 0);
  for (size_t i = 0; i < report->warning_count; i++, host_append(L)) {
    const tanto_warning *w = &report->warnings[i];
    push_view(
        L, &(tanto_error){w->code, w->message, w->file, w->line, w->kernel, w->core_x, w->core_y});
    host_set_integer(L, "count", w->count);
  }
}

void bind_raise_last(lua_State *L) {
  /* Allocating can run finalizers, and these may fail in their turn. */
  const sim_error error = *host_error();
  luaL_checkstack(L, 1, NULL);
  bind_note_stop(L, &error);
  bind_push_error(L, &error);
  bind_throw(L);
}

void bind_raise(lua_State *L, tanto_status code, const char *format, ...) {
  va_list args;
  va_start(args, format);
  sim_error_vset(host_error(), code, format, args);
  va_end(args);
  bind_raise_last(L);
}

/* raise(code, message) */
static int raise_from_lua(lua_State *L) {
  tanto_status code = (tanto_status)bind_enum(L, 1, "the error code", sim_status_names);
  bind_raise(L, code, "%s", luaL_checkstring(L, 2));
}

/* rethrow(caught) */
static int rethrow(lua_State *L) {
  lua_settop(L, 1);
  bind_throw(L);
}

void bind_open_errors(lua_State *L) {
  static const luaL_Reg metamethods[] = {
      {"__tostring", error_tostring}, {"__concat", error_concat}, {NULL}};
  luaL_newmetatable(L, ERROR_CLASS);
  luaL_setfuncs(L, metamethods, 0);
  bind_hide_metatable(L);
  lua_pop(L, 1);
  luaL_setfuncs(L, (const luaL_Reg[]){{"raise", raise_from_lua}, {"rethrow", rethrow}, {NULL}}, 0);
}
