/* What Lua needs of the sanitizer. */
#ifndef BIND_SANITIZER_H
#define BIND_SANITIZER_H

#include "bindings/lua/binding.h"

/* Adds its functions to the table on top of the stack. */
void bind_open_sanitizer(lua_State *L);

#endif
