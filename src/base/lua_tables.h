/* The simulator's tables as Lua values. lua/meta/tables.lua gives their fields. */
#pragma once

#include <lua.h>

#include "sim/api/catalogue.h"

/* The modules tanto.tables, which every state loads, and tanto.catalogue, which takes longer. */
int host_open_tables(lua_State *L);
int host_open_catalogue(lua_State *L);

void host_push_formats(lua_State *L);
void host_push_sfpu_op(lua_State *L, const sim_sfpu_op *op);
