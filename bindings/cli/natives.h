/* The module tanto.program: what the command line and the REPL need of C. */
#pragma once

#include "bindings/lua/binding.h"

int program_open_natives(lua_State *L);
