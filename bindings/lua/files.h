/* The module tanto.files: the only way that our Lua code reaches a script's files. */
#pragma once

#include "bindings/lua/binding.h"

int bind_open_files(lua_State *L);

/* More of its functions, from file_input.c, file_output.c and file_json.c. */
int bind_files_reading(lua_State *L);
int bind_files_write_pieces(lua_State *L);
int bind_files_parse_json(lua_State *L);
