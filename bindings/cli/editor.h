/* The module tanto.editor: the prompt's line editor, on libedit. */
#ifndef PROGRAM_EDITOR_H
#define PROGRAM_EDITOR_H

#include "bindings/lua/binding.h"

int program_open_editor(lua_State *L);

#endif
