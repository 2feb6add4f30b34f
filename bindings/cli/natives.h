/* The module tanto.program: what the command line and the REPL need of C. */
#ifndef PROGRAM_NATIVES_H
#define PROGRAM_NATIVES_H

#include "bindings/lua/binding.h"

int program_open_natives(lua_State *L);

#endif
