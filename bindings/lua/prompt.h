/* The module tanto.prompt: what help and completion need from C. */
#pragma once

#include <lua.h>

int bind_open_prompt(lua_State *L);
