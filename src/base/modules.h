/* Our Lua modules, which are compiled in, and the LPeg that they use. All these may raise. */
#pragma once

#include <lua.h>

/* Makes `require` find our modules in a state, tanto.catalogue among them. */
void host_preload_modules(lua_State *L);
/* Pushes the table of their globals, which no script can reach. */
void host_push_environment(lua_State *L);
/* Opens the standard libraries that our modules use, with a `require` that finds no Lua file. */
void host_open_closed_libraries(lua_State *L);
/* Furnishes a private state. It can reach no file, and runs no Lua code but ours. */
void host_open_private_state(lua_State *L);
/* From now on, private states use the LPeg that this state has loaded. */
void host_share_lpeg(lua_State *L);
/* Once no state uses it. This one does not raise. */
void host_forget_lpeg(void);
