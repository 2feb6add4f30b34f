#include "bindings/lua/script_error.h"

#include <string.h>

/* These push nothing, and call no metamethod. A string lasts until the next call of Lua's. */
static const char *string_field(lua_State *L, int table, const char *key) {
  lua_pushstring(L, key);
  const char *text = lua_rawget(L, table) == LUA_TSTRING ? lua_tostring(L, -1) : NULL;
  lua_pop(L, 1);
  return text;
}

static uint32_t number_field(lua_State *L, int table, const char *key) {
  lua_pushstring(L, key);
  lua_rawget(L, table);
  uint32_t number = (uint32_t)lua_tointeger(L, -1);
  lua_pop(L, 1);
  return number;
}

static int name_in_field(lua_State *L, const char *key, const char *const *names) {
  const char *name = string_field(L, 1, key);
  return name ? sim_name_index(names, name) : -1;
}

static bool read_our_error(lua_State *L, sim_error *error) {
  int code = lua_istable(L, 1) ? name_in_field(L, "code", sim_status_names) : -1;
  const char *message = code > TANTO_OK ? string_field(L, 1, "message") : NULL;
  if (!message) return false;
  *error = (sim_error){(tanto_status)code};
  sim_text_add(&error->message, "%s", message);
  uint32_t line = number_field(L, 1, "line");
  const char *file = string_field(L, 1, "file");
  if (file) sim_error_place(error, file, line);
  int limit = name_in_field(L, "limit", host_limit_names);
  if (limit >= 0) error->limit = host_limit_names[limit];
  int kind = name_in_field(L, "kernel", sim_kind_names);
  lua_pushliteral(L, "core");
  if (lua_rawget(L, 1) == LUA_TTABLE && kind >= 0) {
    error->kernel = sim_kind_names[kind];
    error->core_x = number_field(L, lua_gettop(L), "x");
    error->core_y = number_field(L, lua_gettop(L), "y");
  }
  return true;
}

static bool is_in_script(lua_State *L, lua_Debug *frame) {
  lua_getinfo(L, "Sl", frame);
  return frame->currentline > 0 && !bind_is_our_chunk(frame->source);
}

/* -1 if there is none. */
static int script_level(lua_State *L, int level, lua_Debug *frame) {
  for (; level < BIND_SEARCHED_FRAMES && lua_getstack(L, level, frame); level++)
    if (is_in_script(L, frame)) return level;
  return -1;
}

bool bind_find_script_frame(lua_State *L, int level, lua_Debug *frame) {
  return script_level(L, level, frame) >= 0;
}

static int count_frames(lua_State *L) {
  lua_Debug frame;
  int count = 0;
  while (count < BIND_SEARCHED_FRAMES && lua_getstack(L, count, &frame)) count++;
  return count;
}

static void add_frame(lua_State *L, luaL_Buffer *text, lua_Debug *frame) {
  lua_getinfo(L, "Slnt", frame);
  lua_pushfstring(L, frame->currentline > 0 ? "\n\t%s:%d: in " : "\n\t%s: in ", frame->short_src,
                  frame->currentline);
  luaL_addvalue(text);
  const char *kind = strcmp(frame->namewhat, "global") == 0 ? "function" : frame->namewhat;
  if (*kind) lua_pushfstring(L, "%s '%s'", kind, frame->name);
  else if (*frame->what == 'm') lua_pushliteral(L, "main chunk");
  else if (*frame->what == 'C') lua_pushliteral(L, "?");
  else lua_pushfstring(L, "function <%s:%d>", frame->short_src, frame->linedefined);
  luaL_addvalue(text);
  if (frame->istailcall) luaL_addstring(text, "\n\t(...tail calls...)");
}

void bind_push_traceback(lua_State *L, int level, bool only_scripts) {
  enum { INNER_FRAMES = 10, OUTER_FRAMES = 11 };
  if (only_scripts) level = script_level(L, level, &(lua_Debug){0});
  int count = count_frames(L), gap = level + INNER_FRAMES, skipped = count - OUTER_FRAMES - gap;
  luaL_Buffer text;
  luaL_buffinit(L, &text);
  luaL_addstring(&text, "stack traceback:");
  for (lua_Debug frame; lua_getstack(L, level, &frame); level++) {
    if (level == gap && count == BIND_SEARCHED_FRAMES) {
      luaL_addstring(&text, "\n\t...\t(skipping the outer levels)");
      break;
    }
    if (level == gap && skipped > 1) {
      lua_pushfstring(L, "\n\t...\t(skipping %d levels)", skipped);
      luaL_addvalue(&text);
      level += skipped - 1;
    } else if (!only_scripts || is_in_script(L, &frame)) {
      add_frame(L, &text, &frame);
    }
  }
  luaL_pushresult(&text);
}

void bind_read_error(lua_State *L, sim_error *error) {
  if (!read_our_error(L, error))
    sim_error_set(error, TANTO_ASSERTION, "%s", luaL_tolstring(L, 1, NULL));
  lua_Debug frame;
  if (!error->file[0] && bind_find_script_frame(L, 1, &frame))
    sim_error_place(error, bind_script_name(&frame), (uint32_t)frame.currentline);
}

/* Our own modules are compiled in, so their chunk names do not start with '@'. */
const char *bind_push_script_folder(lua_State *L) {
  lua_Debug frame;
  for (int level = 1; level < BIND_SEARCHED_FRAMES && lua_getstack(L, level, &frame); level++) {
    lua_getinfo(L, "S", &frame);
    if (frame.source[0] != '@') continue;
    const char *path = frame.source + 1, *slash = strrchr(path, '/');
    if (!slash) break;
    return lua_pushlstring(L, path, (size_t)(slash - path));
  }
  lua_pushnil(L);
  return NULL;
}
