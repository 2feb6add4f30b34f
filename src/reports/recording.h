/* While a recording is open, each launch of its caller is profiled and streamed to its trace, and
   the longest ones are kept for a page. A caller has one open at a time. */
#pragma once

#include "sim/observers/timing/trace.h"
#include "src/base/atomic_file.h"
#include "src/reports/counts.h"

enum { HOST_LAUNCHES_KEPT = 8 };

typedef struct host_recording {
  host_object object;
  host_caller *owner;               /* NULL once it has stopped */
  host_draft trace_file, page_file; /* either may not be open */
  sim_trace trace;
  struct host_sums {
    uint64_t launches, cycles, noc_bytes, dram_read_bytes, dram_written_bytes;
  } sums;
  struct host_kept_launch {
    uint64_t number;     /* from 1 */
    tanto_report totals; /* what it points to outside `counts` is gone */
    host_counts *counts; /* NULL for a free place */
  } kept[HOST_LAUNCHES_KEPT];
} host_recording;

/* For the current caller. Either path may be NULL. A recording of no launches replaces no file. */
tanto_status host_recording_start(const char *trace_path, const char *page_path,
                                  host_recording **out);
/* The same for an owner that has none open, and under no limits. */
tanto_status host_recording_start_for(host_caller *owner, const char *trace_path,
                                      const char *page_path, host_recording **out);
/* It takes no more launches, but its files stay open. */
void host_recording_detach(host_recording *recording);
/* Fails if the trace could not be written. Does nothing the second time. */
tanto_status host_recording_stop(host_recording *recording);
/* The recording must have stopped. */
tanto_status host_recording_write_page(host_recording *recording, const char *page, size_t bytes);

/* The sums of the recording's launches so far. */
struct host_sums host_recording_sums(host_recording *recording);

/* A launch calls these. `caller` may be NULL. */
bool host_is_recording(host_caller *caller);
bool host_has_trace(host_caller *caller);
void host_recording_offer(host_caller *caller, const tanto_report *report, host_counts *counts);
