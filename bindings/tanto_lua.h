/* tanto in Lua 5.4: in a sandbox, or in a state of the host's own. docs/embedding.md describes
   every function.

   Many states can run on many threads, but as always in Lua, only one thread at a time may use a
   state. Only luaopen_tanto and the push and check functions of the classes can raise a Lua error.
   The others return a status or NULL, and leave their report for tanto_last_error(). */
#ifndef TANTO_LUA_H
#define TANTO_LUA_H

#include "tanto.h"

#ifdef __cplusplus
extern "C" {
#endif

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

/* States */

/* Opens a state for scripts that you do not trust, with `tanto` as a global and a private device.
   Each call may take `seconds`, where 0 means no limit. `limits` may be NULL. The limits cover
   Lua's heap too, and by default allow 1 GiB and no files. Close the state with lua_close. */
TANTO_API lua_State *tanto_lua_open_sandbox(const tanto_limits *limits, double seconds);

/* For luaL_requiref. The state needs the base, package, string, table, math and utf8 libraries. */
TANTO_API int luaopen_tanto(lua_State *L);

/* These three hold for the state and its coroutines from now on. The structs are copied. */

/* A script that meets a limit gets TANTO_DENIED. NULL restores the limits of a new state. */
TANTO_API tanto_status tanto_lua_set_limits(lua_State *L, const tanto_limits *limits);
/* With NULL, output goes to tanto_set_callbacks's, or else to standard output and error. */
TANTO_API tanto_status tanto_lua_set_callbacks(lua_State *L, const tanto_callbacks *callbacks);
/* Makes this the state's only device, and retains it. NULL gives it a new private device. */
TANTO_API tanto_status tanto_lua_set_device(lua_State *L, tanto_device *device);

/* Calls */

/* lua_pcall, but a failure goes to tanto_last_error(), with a traceback, and leaves nothing on the
   stack. It also cancels the non-blocking requests that the call had made. One of our errors keeps
   its code; any other is TANTO_ASSERTION, or TANTO_OUT_OF_MEMORY. The message of a failed luaL_load
   in place of the function is TANTO_COMPILE, or TANTO_IO for a file that could not be read. */
TANTO_API tanto_status tanto_lua_pcall(lua_State *L, int arguments, int results);

/* Ends the state's running call with TANTO_CANCELLED, and cancels its requests. Any thread may call
   this while the state is open. It does not block, and affects no later call or other state. */
TANTO_API void tanto_lua_interrupt(lua_State *L);

/* Arrays. Each call copies the elements, so neither side keeps a pointer to the other's memory.
   The elements of a block format are floats. A push that fails pushes nothing. */

enum { TANTO_MAX_RANK = 32 };

typedef struct tanto_tensor_info {
  tanto_data_format dtype;
  int rank;
  int64_t shape[TANTO_MAX_RANK];
  uint64_t size;        /* in elements */
  tanto_device *device; /* borrowed; NULL on the host, where the rest is zero */
  tanto_memory memory;
  bool is_tiled, is_sharded;
  uint64_t : 0;
  tanto_tile tile; /* if it is tiled */
  TANTO_RESERVED(7);
} tanto_tensor_info;

/* Pushes a host tensor with these row-major elements. */
TANTO_API tanto_status tanto_lua_push_array(lua_State *L, const void *data,
                                            tanto_data_format format, int rank,
                                            const int64_t *shape);
/* Copies out a tensor's elements, in row-major order and converted to `format`. `bytes` is the room
   in `out`. It fails if that is too small, or if the format cannot hold a value. */
TANTO_API tanto_status tanto_lua_read_array(lua_State *L, int index, tanto_data_format format,
                                            void *out, size_t bytes);
TANTO_API tanto_status tanto_lua_tensor_info(lua_State *L, int index, tanto_tensor_info *info);

struct DLManagedTensor; /* of <dlpack/dlpack.h> */

/* Pushes a host tensor that is a copy of `managed`, which must be in the CPU's memory. On success
   it has called the deleter. After a failure, you still own `managed`. */
TANTO_API tanto_status tanto_lua_push_dlpack(lua_State *L, struct DLManagedTensor *managed);
/* A row-major copy of any tensor, which can outlast the state. Call its deleter, on any thread. */
TANTO_API struct DLManagedTensor *tanto_lua_to_dlpack(lua_State *L, int index);

/* Handles. tanto_lua_push_CLASS pushes a handle with a reference of its own, or nil for NULL.
   tanto_lua_check_CLASS borrows the object, or raises: retain it before any more Lua runs.
   tanto_lua_to_CLASS gives NULL where that raises.
   A row-major device tensor passes for its global. One in tiles is refused. */
#define TANTO_LUA_CLASS(name)                                               \
  TANTO_API void tanto_lua_push_##name(lua_State *L, tanto_##name *handle); \
  TANTO_API tanto_##name *tanto_lua_check_##name(lua_State *L, int index);  \
  TANTO_API tanto_##name *tanto_lua_to_##name(lua_State *L, int index)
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

/* The console: the prompt of tanto-lua, without a terminal. Its output is valid until the next
   feed, and its completions until the next completion. */

typedef struct tanto_console tanto_console;

/* It sets the globals `tanto`, `ops` and `help`. Each line is a call, under the state's limits. */
TANTO_API tanto_console *tanto_console_create(lua_State *L);
/* Takes a line, and runs the statement if the line completes it. Returns true if the statement is
   unfinished. NULL discards an unfinished statement. */
TANTO_API bool tanto_console_feed(tanto_console *console, const char *line);
/* What the last line printed, with its values, its kernels' prints and warnings, and its error. */
TANTO_API const char *tanto_console_output(const tanto_console *console);
/* The last line's outcome, as tanto_lua_pcall would return it. */
TANTO_API tanto_status tanto_console_status(const tanto_console *console);
/* The completions of a partly typed line, as whole lines, and then NULL. It runs no script. */
TANTO_API const char *const *tanto_console_complete(tanto_console *console, const char *line);
/* Cancels the requests that its lines have left running. It accepts NULL. */
TANTO_API void tanto_console_destroy(tanto_console *console);

#ifdef __cplusplus
}
#endif

#endif
