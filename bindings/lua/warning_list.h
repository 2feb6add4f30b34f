/* A report's warnings, for Lua. */
#ifndef BIND_WARNING_LIST_H
#define BIND_WARNING_LIST_H

#include "bindings/lua/binding.h"

/* Pushes a list of tables with the fields of an error, and `count`. */
void bind_push_warnings(lua_State *L, const tanto_report *report);

#endif
