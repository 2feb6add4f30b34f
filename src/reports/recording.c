#include "src/reports/recording.h"

#include <string.h>

static tanto_status finish_file(const host_recording *recording, host_draft *file) {
  if (recording->sums.launches == 0 && file->has_old) host_draft_discard(file);
  return host_draft_publish(file);
}

void host_recording_detach(host_recording *recording) {
  host_caller *owner = recording->owner;
  if (!owner) return;
  pthread_mutex_lock(&owner->traces.lock);
  owner->recording = NULL;
  owner->traces.trace = NULL;
  pthread_mutex_unlock(&owner->traces.lock);
  recording->owner = NULL;
  host_caller_release(owner);
}

tanto_status host_recording_stop(host_recording *recording) {
  host_recording_detach(recording);
  if (recording->trace_file.file)
    host_draft_add(&recording->trace_file, SIM_TRACE_END, strlen(SIM_TRACE_END));
  return finish_file(recording, &recording->trace_file);
}

tanto_status host_recording_write_page(host_recording *recording, const char *page, size_t bytes) {
  if (recording->page_file.file) host_draft_add(&recording->page_file, page, bytes);
  return finish_file(recording, &recording->page_file);
}

static void destroy(void *object) {
  host_recording *recording = object;
  if (recording->owner) host_recording_stop(recording);
  host_draft_discard(&recording->trace_file);
  host_draft_discard(&recording->page_file);
  for (int i = 0; i < HOST_LAUNCHES_KEPT; i++) host_release(recording->kept[i].counts);
}

static tanto_status start(host_recording *recording, host_caller *owner, const char *trace_path,
                          const char *page_path) {
  host_draft *trace = &recording->trace_file, *page = &recording->page_file;
  if (trace_path) HOST_TRY(host_draft_open_ours(trace, trace_path));
  if (page_path) HOST_TRY(host_draft_open_ours(page, page_path));
  if (trace->real && page->real && strcmp(trace->real, page->real) == 0)
    return host_fail(TANTO_BAD_ARGUMENT, "the trace and the page need different files");
  if (trace->file) sim_trace_begin(&recording->trace, trace->file);
  recording->owner = host_caller_retain(owner);
  pthread_mutex_lock(&owner->traces.lock);
  owner->recording = recording;
  owner->traces.trace = trace->file ? &recording->trace : NULL;
  pthread_mutex_unlock(&owner->traces.lock);
  return TANTO_OK;
}

tanto_status host_recording_start(const char *trace_path, const char *page_path,
                                  host_recording **out) {
  HOST_TRY(host_may_configure());
  if (host_is_recording(host_current_caller))
    return host_fail(TANTO_BAD_ARGUMENT, "a recording is open: close it first");
  if (trace_path) HOST_TRY(host_may_open(trace_path, TANTO_FILE_WRITE));
  if (page_path) HOST_TRY(host_may_open(page_path, TANTO_FILE_WRITE));
  return host_recording_start_for(host_current_caller, trace_path, page_path, out);
}

tanto_status host_recording_start_for(host_caller *owner, const char *trace_path,
                                      const char *page_path, host_recording **out) {
  host_recording *recording = host_new(sizeof *recording, NULL, destroy);
  if (!recording) return TANTO_OUT_OF_MEMORY;
  tanto_status status = start(recording, owner, trace_path, page_path);
  if (status == TANTO_OK) *out = recording;
  else host_release(recording);
  return status;
}

struct host_sums host_recording_sums(host_recording *recording) {
  if (recording->owner) pthread_mutex_lock(&recording->owner->traces.lock);
  struct host_sums sums = recording->sums;
  if (recording->owner) pthread_mutex_unlock(&recording->owner->traces.lock);
  return sums;
}

bool host_is_recording(host_caller *caller) {
  if (!caller) return false;
  pthread_mutex_lock(&caller->traces.lock);
  bool is_open = caller->recording != NULL;
  pthread_mutex_unlock(&caller->traces.lock);
  return is_open;
}

bool host_has_trace(host_caller *caller) {
  if (!caller) return false;
  pthread_mutex_lock(&caller->traces.lock);
  bool is_open = caller->traces.trace != NULL;
  pthread_mutex_unlock(&caller->traces.lock);
  return is_open;
}

static void keep(host_recording *recording, const tanto_report *report, host_counts *counts) {
  struct host_kept_launch *least = recording->kept;
  for (struct host_kept_launch *at = least; at < recording->kept + HOST_LAUNCHES_KEPT; at++)
    if (least->counts && (!at->counts || at->totals.cycles < least->totals.cycles)) least = at;
  recording->sums.launches++;
  recording->sums.cycles += report->cycles;
  recording->sums.noc_bytes += report->noc_bytes;
  recording->sums.dram_read_bytes += report->dram_read_bytes;
  recording->sums.dram_written_bytes += report->dram_written_bytes;
  if (least->counts && least->totals.cycles >= report->cycles) return;
  host_release(least->counts);
  *least = (struct host_kept_launch){recording->sums.launches, *report, host_retain(counts)};
}

void host_recording_offer(host_caller *caller, const tanto_report *report, host_counts *counts) {
  if (!caller) return;
  pthread_mutex_lock(&caller->traces.lock);
  if (caller->recording) keep(caller->recording, report, counts);
  pthread_mutex_unlock(&caller->traces.lock);
}
