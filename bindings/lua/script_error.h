/* Where a script stands, and what it raised as a report. */
#pragma once

#include "bindings/lua/binding.h"

/* For a message handler: reads the error value at index 1. A value that is not one of our errors
   becomes TANTO_ASSERTION. An error that names no place gets the script's current line. */
void bind_read_error(lua_State *L, sim_error *error);

static inline bool bind_is_our_chunk(const char *source) {
  return strncmp(source, "=tanto/", strlen("=tanto/")) == 0;
}

/* Lua takes a step for each level to find a frame, so a search of them all would be quadratic. */
enum { BIND_SEARCHED_FRAMES = 256 };

/* As luaL_traceback, which goes through all globals for each frame's name. Of a deeper stack than
   is searched, it shows only the inner frames. `only_scripts` leaves out C functions and our
   modules. */
void bind_push_traceback(lua_State *L, int level, bool only_scripts);

/* The innermost frame, from `level` on, that has a line and is not in one of our modules. */
bool bind_find_script_frame(lua_State *L, int level, lua_Debug *frame);

/* Pushes and returns the folder of the innermost script file that is calling, or pushes nil. */
const char *bind_push_script_folder(lua_State *L);

/* A file's whole path, which short_src would cut. */
static inline const char *bind_script_name(const lua_Debug *info) {
  return info->source[0] == '@' ? info->source + 1 : info->short_src;
}
