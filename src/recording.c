#include "recording.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "caller.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the open one */
static _Atomic(host_recording *) open_recording;

static tanto_status open_trace(host_recording *recording, const char *path) {
  recording->trace_path = strdup(path);
  if (!recording->trace_path) return host_fail(TANTO_OUT_OF_MEMORY, "no host memory for a trace");
  /* Without O_NONBLOCK, opening a FIFO that nobody reads would hang. */
  int number = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0666);
  FILE *file = number >= 0 && fcntl(number, F_SETFL, 0) == 0 ? fdopen(number, "w") : NULL;
  if (file) {
    sim_trace_begin(&recording->trace, file);
    return TANTO_OK;
  }
  host_fail(TANTO_IO, "cannot write %s: %s", path, strerror(errno));
  if (number >= 0) close(number);
  return TANTO_IO;
}

tanto_status host_recording_start(host_recording *recording, const char *trace_path) {
  HOST_TRY(host_may_configure());
  if (trace_path) HOST_TRY(host_may_open(trace_path, TANTO_FILE_WRITE));
  tanto_status status = TANTO_OK;
  pthread_mutex_lock(&lock);
  if (open_recording) status = host_fail(TANTO_BAD_ARGUMENT, "a recording is open: close it first");
  else if (trace_path) status = open_trace(recording, trace_path);
  if (status == TANTO_OK) open_recording = recording;
  pthread_mutex_unlock(&lock);
  return status;
}

tanto_status host_recording_stop(host_recording *recording) {
  if (open_recording != recording) return TANTO_OK;
  pthread_mutex_lock(&lock);
  open_recording = NULL;
  pthread_mutex_unlock(&lock);
  FILE *file = recording->trace.file;
  if (!file) return TANTO_OK;
  sim_trace_end(&recording->trace);
  int failure = ferror(file) ? EIO : 0;
  if (fclose(file) != 0) failure = errno;
  if (!failure) return TANTO_OK;
  return host_fail(TANTO_IO, "cannot write %s: %s", recording->trace_path, strerror(failure));
}

void host_recording_destroy(host_recording *recording) {
  host_recording_stop(recording);
  for (int i = 0; i < HOST_LAUNCHES_KEPT; i++) host_facts_release(recording->kept[i].facts);
  free(recording->trace_path);
  *recording = (host_recording){0};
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
  host_facts_release(least->facts);
  *least = (struct host_kept_launch){recording->launches, *report, host_facts_retain(facts)};
}

void host_recording_offer(const tanto_report *report, host_facts *facts) {
  pthread_mutex_lock(&lock);
  if (open_recording) keep(open_recording, report, facts);
  pthread_mutex_unlock(&lock);
}
