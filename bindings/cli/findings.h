/* --json: each failure and warning is one line of JSON on standard output. They are written in C,
   since warnings come on the device's threads. */
#pragma once

#include "tanto.h"

/* From now on, all else that the process prints goes to standard error. */
bool program_start_findings(void);
/* Returns false, having done nothing, unless they were started. */
bool program_print_finding(const char *severity, const tanto_error *finding);
/* Whether any could not be written. */
bool program_lost_findings(void);
