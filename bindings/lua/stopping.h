/* Stopping a host's call of a script, because it was interrupted or is out of time. A hook raises
   again at each of the script's instructions, so no pcall helps it. */
#pragma once

#include "bindings/lua/context.h"

/* These bracket the outermost call. With 0 seconds it has no deadline. Neither raises. */
void bind_begin_call(bind_context *context, double seconds);
/* Returns whether the call had to stop. If so, the context's `stop` says why. */
bool bind_end_call(bind_context *context);

/* For a hook: whether it must now raise the context's `stop`. */
bool bind_is_stopped(lua_State *L, bind_context *context, lua_Debug *event);
/* Whether a stop is still raised as a full error object. That is too slow for a script that has a
   million variables to close. */
bool bind_has_grace(const bind_context *context);
_Noreturn void bind_raise_stop(lua_State *L);
/* Lua's error for want of memory, which allocates nothing and runs no message handler. */
_Noreturn void bind_raise_bare(lua_State *L);

/* Call this before raising an error. It keeps the first error of a stop, which has the most
   detail. */
void bind_note_stop(lua_State *L, const sim_error *error);

/* Makes the thread's hook run at its next instruction. This is safe even in an allocator. */
static inline void bind_hurry_hook(lua_State *L) {
  if (lua_gethookcount(L) != 1) lua_sethook(L, lua_gethook(L), lua_gethookmask(L), 1);
}
