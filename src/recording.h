/* While a recording is open, each launch of the process is profiled and streamed to its trace, and
   the longest ones are kept for a page. One is open at a time. */
#ifndef HOST_RECORDING_H
#define HOST_RECORDING_H

#include "facts.h"
#include "timing/trace.h"

enum { HOST_LAUNCHES_KEPT = 8 };

typedef struct host_recording {
  char *trace_path; /* NULL without a trace */
  sim_trace trace;
  uint64_t launches;
  struct host_kept_launch {
    uint64_t number;     /* from 1 */
    tanto_report totals; /* what it points to outside `facts` is gone */
    host_facts *facts;   /* NULL for a free place */
  } kept[HOST_LAUNCHES_KEPT];
} host_recording;

/* Takes a zeroed recording, which must be destroyed even if this fails. */
tanto_status host_recording_start(host_recording *recording, const char *trace_path);
/* Fails if the trace could not be written. Does nothing the second time. */
tanto_status host_recording_stop(host_recording *recording);
void host_recording_destroy(host_recording *recording);

/* For launches. */
bool host_is_recording(void);
/* NULL if there is none; unlock it all the same. */
sim_trace *host_recording_lock_trace(void);
void host_recording_unlock_trace(void);
void host_recording_offer(const tanto_report *report, host_facts *facts);

#endif
