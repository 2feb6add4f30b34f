/* A state's debugger. */
#pragma once

#include "bindings/lua/binding.h"

extern const bind_class bind_debugger;

/* Before a launch: its stops are to be served on this thread of the state's. */
void bind_prepare_debugger(lua_State *L);
void bind_detach_debugger(host_caller *caller);
