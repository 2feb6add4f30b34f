#include "src/reports/recording.h"

#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the open one */
static _Atomic(host_recording *) open_recording;

static tanto_status finish_file(const host_recording *recording, host_draft *file) {
  if (recording->launches == 0 && file->has_old) host_draft_discard(file);
  return host_draft_publish(file);
}

tanto_status host_recording_stop(host_recording *recording) {
  if (open_recording != recording) return TANTO_OK;
  pthread_mutex_lock(&lock);
  open_recording = NULL;
  pthread_mutex_unlock(&lock);
  if (recording->trace.file)
    host_draft_add(&recording->trace_file, SIM_TRACE_END, strlen(SIM_TRACE_END));
  return finish_file(recording, &recording->trace_file);
}

tanto_status host_recording_write_page(host_recording *recording, const char *page, size_t bytes) {
  if (recording->page_file.file) host_draft_add(&recording->page_file, page, bytes);
  return finish_file(recording, &recording->page_file);
}

static void destroy(void *object) {
  host_recording *recording = object;
  host_recording_stop(recording);
  host_draft_discard(&recording->trace_file);
  host_draft_discard(&recording->page_file);
  for (int i = 0; i < HOST_LAUNCHES_KEPT; i++) host_release(recording->kept[i].facts);
}

static tanto_status start(host_recording *recording, const char *trace_path,
                          const char *page_path) {
  host_draft *trace = &recording->trace_file, *page = &recording->page_file;
  if (trace_path) HOST_TRY(host_draft_open(trace, trace_path));
  if (page_path) HOST_TRY(host_draft_open(page, page_path));
  if (trace->real && page->real && strcmp(trace->real, page->real) == 0)
    return host_fail(TANTO_BAD_ARGUMENT, "the trace and the page need different files");
  pthread_mutex_lock(&lock);
  bool is_first = !open_recording;
  if (is_first && trace->file) sim_trace_begin(&recording->trace, trace->file);
  if (is_first) open_recording = recording;
  pthread_mutex_unlock(&lock);
  return is_first ? TANTO_OK : host_fail(TANTO_BAD_ARGUMENT, "a recording is open: close it first");
}

tanto_status host_recording_start(const char *trace_path, const char *page_path,
                                  host_recording **out) {
  HOST_TRY(host_may_configure());
  host_recording *recording = host_new(sizeof *recording, NULL, destroy);
  if (!recording) return TANTO_OUT_OF_MEMORY;
  tanto_status status = start(recording, trace_path, page_path);
  if (status == TANTO_OK) *out = recording;
  else host_release(recording);
  return status;
}

bool host_is_recording(void) { return open_recording != NULL; }

sim_trace *host_recording_lock_trace(void) {
  pthread_mutex_lock(&lock);
  host_recording *recording = open_recording;
  return recording && recording->trace.file ? &recording->trace : NULL;
}

void host_recording_unlock_trace(void) { pthread_mutex_unlock(&lock); }

static void keep(host_recording *recording, const tanto_report *report, host_facts *facts) {
  struct host_kept_launch *least = recording->kept;
  for (struct host_kept_launch *at = least; at < recording->kept + HOST_LAUNCHES_KEPT; at++)
    if (least->facts && (!at->facts || at->totals.cycles < least->totals.cycles)) least = at;
  recording->launches++;
  if (least->facts && least->totals.cycles >= report->cycles) return;
  host_release(least->facts);
  *least = (struct host_kept_launch){recording->launches, *report, host_retain(facts)};
}

void host_recording_offer(const tanto_report *report, host_facts *facts) {
  pthread_mutex_lock(&lock);
  if (open_recording) keep(open_recording, report, facts);
  pthread_mutex_unlock(&lock);
}
