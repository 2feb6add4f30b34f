#pragma once

#include <lua.h>

/* digest(table, keys): 16 bytes that stand for the values under those keys, whatever the order in
   which tables among them were filled. Nothing if they are not plain data, or are very large. */
int bind_digest(lua_State *L);
