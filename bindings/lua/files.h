/* The module tanto.files: the only way that our Lua code reaches a script's files. */
#pragma once

#include "bindings/lua/binding.h"

int bind_open_files(lua_State *L);
