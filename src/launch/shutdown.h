/* What tanto_shutdown needs from a layer that it cannot call. */
#pragma once

/* The Lua kernels set it when the library loads. It frees all that they keep. */
extern void (*host_shut_down_lua_kernels)(void);
