/* A report's warnings, for Lua. */
#pragma once

#include "bindings/lua/binding.h"

/* Pushes a list of tables with the fields of an error, and `count`. */
void bind_push_warnings(lua_State *L, const tanto_report *report);
