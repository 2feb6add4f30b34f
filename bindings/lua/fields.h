/* Building the table that is on top of the stack. */
#pragma once

#include "bindings/lua/binding.h"
#include "src/base/lua_fields.h"

static inline void bind_set_number(lua_State *L, const char *key, double value) {
  lua_pushnumber(L, value);
  lua_setfield(L, -2, key);
}

/* NULL and the empty string set nothing. */
static inline void bind_set_text(lua_State *L, const char *key, const char *text) {
  if (text && *text) host_set_string(L, key, text);
}

static inline void bind_set_xy(lua_State *L, sim_xy at) {
  host_set_integer(L, "x", at.x);
  host_set_integer(L, "y", at.y);
}
