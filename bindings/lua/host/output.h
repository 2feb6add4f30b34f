/* Lua's print and warn, sent to the state's callbacks. */
#pragma once

#include <lua.h>

int bind_print(lua_State *L);
int bind_warn(lua_State *L);
