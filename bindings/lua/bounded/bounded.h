/* No hook runs inside a C function, and some of Lua's own can run for ever. For Lua kernels and
   sandboxes, these replace them by ones that say how much they work, and so can be stopped. */
#pragma once

#include <lauxlib.h>
#include <lua.h>

#include "sim/base/basics.h"

/* Is told of work, in steps that each cost about one Lua instruction. It may raise or jump out. */
typedef void bounded_spender(lua_State *L, uint64_t steps);

enum { BOUNDED_BYTES_PER_STEP = 16 };

/* Changes the libraries math, string and table, and utf8 if it is open. It drops string.dump. */
void bounded_install(lua_State *L, bounded_spender *spend);

/* The replacements. Each has two upvalues, which these three read. */
extern const luaL_Reg bounded_patterns[], bounded_tables[];

enum { BOUNDED_SPENDER = 1, BOUNDED_OWN };

static inline void bounded_spend(lua_State *L, uint64_t steps) {
  ((bounded_spender *)lua_touserdata(L, lua_upvalueindex(BOUNDED_SPENDER)))(L, steps);
}

/* In the same frame, so that its complaints name the right function and line. */
static inline int bounded_call_original(lua_State *L) {
  return lua_tocfunction(L, lua_upvalueindex(BOUNDED_OWN))(L);
}

/* Makes a function that can spend too. It takes over `values`, as upvalues from BOUNDED_OWN on. */
static inline void bounded_push_closure(lua_State *L, lua_CFunction function, int values) {
  lua_pushvalue(L, lua_upvalueindex(BOUNDED_SPENDER));
  lua_insert(L, -values - 1);
  lua_pushcclosure(L, function, values + 1);
}

/* One Lua instruction can go through a whole string, as a comparison does. */
static inline int bounded_steps_between_hooks(size_t longest_string) {
  enum { MOST_STEPS = 100, BYTES_BETWEEN_HOOKS = 4 << 20 };
  return (int)sim_min(MOST_STEPS, 1 + BYTES_BETWEEN_HOOKS / (longest_string + 1));
}
