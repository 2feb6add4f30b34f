#include "bindings/cli/terminal.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bindings/cli/findings.h"
#include "src/base/caller.h"

static const double QUIET_SECONDS = 2;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the progress line */
static int progress_columns;                             /* 0 when none is shown */

bool program_has_colour(int descriptor) {
  const char *refusal = getenv("NO_COLOR"), *kind = getenv("TERM");
  return isatty(descriptor) && !(refusal && *refusal) && kind && strcmp(kind, "dumb") != 0;
}

static void take_the_line(void) {
  pthread_mutex_lock(&lock);
  fflush(stdout);
  if (progress_columns > 0) fprintf(stderr, "\r%*s\r", progress_columns, "");
  progress_columns = 0;
}

static void print(void *data, const char *line) {
  take_the_line();
  host_console.print(data, line);
  pthread_mutex_unlock(&lock);
}

static void warning(void *data, const tanto_error *error) {
  (void)data;
  if (program_print_finding("warning", error)) return;
  take_the_line();
  fprintf(
      stderr, "%s %s\n",
      program_has_colour(STDERR_FILENO) ? "\033[1;33mwarning:\033[0m" : "warning:", error->message);
  pthread_mutex_unlock(&lock);
}

static void progress(void *data, const tanto_progress *now) {
  (void)data;
  bool shown = !now->ended && now->seconds >= QUIET_SECONDS && isatty(STDERR_FILENO);
  take_the_line();
  if (shown)
    progress_columns = fprintf(stderr, "running for %.1f s: %u of %u cores done (Ctrl-C stops it)",
                               now->seconds, now->cores_done, now->cores) +
                       (int)strlen("^C");
  pthread_mutex_unlock(&lock);
}

const tanto_callbacks program_callbacks = {print, warning, progress};
