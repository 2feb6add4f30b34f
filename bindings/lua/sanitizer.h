/* What Lua needs of the sanitizer. */
#pragma once

#include "bindings/lua/binding.h"

/* Adds its functions to the table on top of the stack. */
void bind_open_sanitizer(lua_State *L);
