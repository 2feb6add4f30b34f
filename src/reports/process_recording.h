/* The recording that TANTO_TRACE and TANTO_REPORT ask for. It takes the launches of the C host and
   of every Lua state. */
#pragma once

#include "src/reports/recording.h"

/* Does nothing if it is open, or if neither variable is set. */
tanto_status host_process_recording_start(void);
/* The caller that owns it, which stands for the process. NULL unless it is open. */
host_caller *host_process_recorder(void);
/* Writes the files. A failure also goes to standard error, since the process may be exiting. */
tanto_status host_process_recording_finish(void);

/* Lua makes the page, so the Lua module sets this when the library loads. */
extern tanto_status (*host_make_and_write_page)(host_recording *recording);
