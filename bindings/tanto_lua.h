/* tanto in a Lua 5.4 state of the host's own.

   Many states on many threads can share the device, but as always in Lua, only one thread at a time
   may use a state. Functions that return a status never raise; the others may, as Lua's own do. */
#ifndef TANTO_LUA_H
#define TANTO_LUA_H

#include "tanto.h"

#ifdef __cplusplus
extern "C" {
#endif

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

/* For luaL_requiref. The state needs the base, package, string, table, math and utf8 libraries. */
TANTO_API int luaopen_tanto(lua_State *L);

/* Both copy their argument, and hold for the state and its coroutines from now on. */

/* What the limits do not allow is TANTO_DENIED. NULL lifts them all, as in a new state. */
TANTO_API tanto_status tanto_lua_set_limits(lua_State *L, const tanto_limits *limits);
/* NULL: those of tanto_set_callbacks, or else standard output and standard error. */
TANTO_API tanto_status tanto_lua_set_callbacks(lua_State *L, const tanto_callbacks *callbacks);

/* lua_pcall, but a failure goes to tanto_last_error(), with a traceback, and leaves nothing on the
   stack. It also cancels the non-blocking requests that the call had made. One of our errors keeps
   its code; any other is TANTO_ASSERTION, or TANTO_OUT_OF_MEMORY. The message of a failed luaL_load
   in place of the function is TANTO_COMPILE, or TANTO_IO for a file that could not be read. */
TANTO_API tanto_status tanto_lua_pcall(lua_State *L, int arguments, int results);

/* tanto_lua_push_CLASS pushes a handle with a reference of its own, or nil for NULL.
   tanto_lua_check_CLASS borrows the object, or raises: retain it before any more Lua runs.
   A row-major device tensor passes for its global. One in tiles is refused. */
#define TANTO_LUA_CLASS(name)                                               \
  TANTO_API void tanto_lua_push_##name(lua_State *L, tanto_##name *handle); \
  TANTO_API tanto_##name *tanto_lua_check_##name(lua_State *L, int index)
TANTO_LUA_CLASS(platform);
TANTO_LUA_CLASS(device);
TANTO_LUA_CLASS(program);
TANTO_LUA_CLASS(grid);
TANTO_LUA_CLASS(global);
TANTO_LUA_CLASS(local);
TANTO_LUA_CLASS(pipe);
TANTO_LUA_CLASS(semaphore);
TANTO_LUA_CLASS(kernel);
TANTO_LUA_CLASS(queue);
TANTO_LUA_CLASS(request);
#undef TANTO_LUA_CLASS

#ifdef __cplusplus
}
#endif

#endif
