/* Where prints, warnings and progress go. */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>

#include "src/base/object.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the two below */
static tanto_callbacks of_process;
static bool process_has_callbacks;

tanto_status tanto_set_callbacks(const tanto_callbacks *callbacks) {
  if (callbacks) HOST_KNOWN(callbacks, "tanto_callbacks");
  pthread_mutex_lock(&lock);
  process_has_callbacks = callbacks != NULL;
  of_process = callbacks ? *callbacks : (tanto_callbacks){0};
  pthread_mutex_unlock(&lock);
  return TANTO_OK;
}

/* A print callback has no result, and our threads get no SIGPIPE. */
static _Thread_local int print_failure;

static void print_as_lua_does(void *data, const char *line) {
  (void)data;
  if (puts(line) == EOF || fflush(stdout) == EOF) print_failure = errno;
}

static void warn_on_stderr(void *data, const tanto_error *warning) {
  (void)data;
  fflush(stdout);
  fprintf(stderr, "warning: %s\n", warning->message);
}

const tanto_callbacks host_console = {print_as_lua_does, warn_on_stderr};

tanto_callbacks host_callbacks(void) {
  const host_caller *caller = host_current_caller;
  if (caller && caller->has_callbacks) return caller->callbacks;
  pthread_mutex_lock(&lock);
  tanto_callbacks callbacks = caller && !process_has_callbacks ? host_console : of_process;
  pthread_mutex_unlock(&lock);
  return callbacks;
}

static pthread_mutex_t delivery_lock = PTHREAD_MUTEX_INITIALIZER;

int host_deliver_print(void *callbacks, const char *line) {
  const tanto_callbacks *to = callbacks;
  pthread_mutex_lock(&delivery_lock);
  print_failure = 0;
  if (to->print) to->print(to->data, line);
  pthread_mutex_unlock(&delivery_lock);
  return print_failure;
}

void host_deliver_warning(void *callbacks, const sim_error *warning) {
  const tanto_callbacks *to = callbacks;
  tanto_error view = host_error_view(warning);
  pthread_mutex_lock(&delivery_lock);
  if (to->warning) to->warning(to->data, &view);
  pthread_mutex_unlock(&delivery_lock);
}

void host_warn_of_lost_failure(const tanto_callbacks *callbacks, const sim_error *failure) {
  sim_error warning = *failure;
  sim_text_clear(&warning.message);
  sim_text_add(&warning.message, HOST_LOST_FAILURE "%s", failure->message.chars);
  host_deliver_warning((void *)callbacks, &warning);
}
