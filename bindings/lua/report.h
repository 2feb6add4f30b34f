/* Launch reports as Lua values. */
#pragma once

#include "bindings/lua/binding.h"
#include "src/reports/counts.h"
#include "src/reports/postmortem.h"

extern const bind_class bind_counts, bind_recorder, bind_remains;

/* Of a launch that succeeded. */
void bind_push_report(lua_State *L, const tanto_request *request);
/* The same, without the warnings. */
void bind_push_totals(lua_State *L, const tanto_report *report, host_counts *counts);

static inline bool bind_has_cycles(const host_counts *counts) {
  return counts->timing && counts->timing->bottleneck;
}

/* postmortem.c: after the handle of the remains. Returns 2. */
int bind_push_notes(lua_State *L, const host_postmortem *remains);

/* timing.c: sets `kernels`, `lines` and `links` in the table on top of the stack. */
void bind_set_timing(lua_State *L, const host_counts *counts);
void bind_push_timeline(lua_State *L, const host_counts *counts);
