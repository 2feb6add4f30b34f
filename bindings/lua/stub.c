/* The Lua module. It only needs libtanto, where `require` then finds luaopen_tanto: so a process
   has one runtime, and one device, however it was loaded. */
#include "tanto_lua.h"

const lua_CFunction tanto_module_entry = luaopen_tanto;
