#include "src/reports/process_recording.h"

#include <stdlib.h>

tanto_status (*host_make_and_write_page)(host_recording *recording);

static host_caller process = {.references = 1, .traces.lock = PTHREAD_MUTEX_INITIALIZER};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for starting and finishing */
static host_recording *_Atomic open_recording;

static const char *path_in(const char *variable) {
  const char *path = getenv(variable);
  return path && *path ? path : NULL;
}

static tanto_status blame_variables(tanto_status status) {
  if (status != TANTO_OK)
    sim_text_add(&host_error()->message, "\n  TANTO_TRACE or TANTO_REPORT asked for this file");
  return status;
}

tanto_status host_process_recording_start(void) {
  const char *trace = path_in("TANTO_TRACE"), *page = path_in("TANTO_REPORT");
  if (!trace && !page) return TANTO_OK;
  pthread_mutex_lock(&lock);
  host_recording *recording = open_recording;
  tanto_status status =
      recording ? TANTO_OK : host_recording_start_for(&process, trace, page, &recording);
  open_recording = recording;
  pthread_mutex_unlock(&lock);
  return blame_variables(status);
}

host_caller *host_process_recorder(void) { return open_recording ? &process : NULL; }

static tanto_status tell(tanto_status status) {
  tanto_error failure = host_error_view(host_error());
  if (blame_variables(status) != TANTO_OK) host_console.warning(NULL, &failure);
  return status;
}

/* Child processes inherit the variables, and a Lua state's own trace may have the same path. So a
   file that got no launch is not written at all. */
static tanto_status finish(host_recording *recording) {
  host_recording_detach(recording);
  if (recording->trace.launches == 0 && recording->trace_file.real)
    host_draft_discard(&recording->trace_file);
  tanto_status traced = tell(host_recording_stop(recording));
  bool has_page = recording->page_file.file && recording->sums.launches > 0;
  tanto_status paged = has_page ? tell(host_make_and_write_page(recording)) : TANTO_OK;
  return paged != TANTO_OK ? paged : traced;
}

tanto_status host_process_recording_finish(void) {
  pthread_mutex_lock(&lock);
  host_recording *recording = atomic_exchange(&open_recording, NULL);
  tanto_status status = recording ? finish(recording) : TANTO_OK;
  host_release(recording);
  pthread_mutex_unlock(&lock);
  return status;
}
