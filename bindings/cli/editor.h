/* The module tanto.editor: the prompt's line editor, on libedit. */
#pragma once

#include "bindings/lua/binding.h"

int program_open_editor(lua_State *L);
