/* What the host's side of the bindings shares. */
#pragma once

#include "bindings/lua/context.h"

/* The state's context, made if need be. It does not raise. */
tanto_status bind_get_context(lua_State *L, bind_context **context);
/* The classes exist once the module is open, and a host may come before its script's `require`. */
void bind_open_module(lua_State *L);

/* Runs `work` as tanto_lua_pcall would, with the module open. It gets `data` as a light userdata,
   and then the value at `index` unless that is 0. */
tanto_status bind_call(lua_State *L, lua_CFunction work, void *data, int index, int results);
