/* What the DSL needs beyond the public classes. */
#pragma once

#include "bindings/lua/binding.h"

/* Sets the field `dsl` in the table on top of the stack. */
void bind_open_dsl(lua_State *L);

/* kernel.c: one runtime argument. What it points to stays on the stack. */
tanto_arg bind_read_arg(lua_State *L, int index);
