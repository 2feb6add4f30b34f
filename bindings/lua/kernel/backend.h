#ifndef LUA_KERNEL_BACKEND_H
#define LUA_KERNEL_BACKEND_H

#include <lua.h>

#include "src/objects/kernel.h"

/* Makes the function at `index` the source of a kernel, which only the returned backend can load.
   What `path` and `options` then point to is left on the stack. May raise. */
const host_backend *lk_take_function(lua_State *L, int index, const char **path,
                                     tanto_kernel_options *options);

#endif
