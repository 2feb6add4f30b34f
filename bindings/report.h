/* Launch reports as Lua values. */
#ifndef BIND_REPORT_H
#define BIND_REPORT_H

#include "binding.h"

/* Sets its functions in the table on top of the stack. */
void bind_open_reports(lua_State *L);
/* Of a launch that succeeded. */
void bind_push_report(lua_State *L, const tanto_request *request);

#endif
