/* The module tanto.program: what the command line and the REPL need of C. */
#ifndef PROGRAM_FACTS_H
#define PROGRAM_FACTS_H

#include "binding.h"

int program_open_facts(lua_State *L);

#endif
