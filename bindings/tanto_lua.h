/* tanto in a Lua 5.4 state of the host's own. */
#ifndef TANTO_LUA_H
#define TANTO_LUA_H

#include "tanto.h"

#ifdef __cplusplus
extern "C" {
#endif

#include <lua.h>

/* For luaL_requiref. The state needs the standard libraries. */
TANTO_API int luaopen_tanto(lua_State *L);

#ifdef __cplusplus
}
#endif

#endif
