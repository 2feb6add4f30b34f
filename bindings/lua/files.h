/* The module tanto.files: the only way that our Lua code reaches a script's files. */
#ifndef BIND_FILES_H
#define BIND_FILES_H

#include "bindings/lua/binding.h"

int bind_open_files(lua_State *L);

#endif
