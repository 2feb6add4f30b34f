/* Where prints, warnings and progress go. */
#include <pthread.h>
#include <stdio.h>

#include "object.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the two below */
static tanto_callbacks of_process;
static bool process_has_callbacks;

void tanto_set_callbacks(const tanto_callbacks *callbacks) {
  pthread_mutex_lock(&lock);
  process_has_callbacks = callbacks != NULL;
  of_process = callbacks ? *callbacks : (tanto_callbacks){0};
  pthread_mutex_unlock(&lock);
}

static void print_as_lua_does(void *data, const char *line) {
  (void)data;
  printf("%s\n", line);
  fflush(stdout);
}

static void warn_on_stderr(void *data, const tanto_error *warning) {
  (void)data;
  fflush(stdout);
  fprintf(stderr, "warning: %s\n", warning->message);
}

tanto_callbacks host_callbacks(void) {
  static const tanto_callbacks of_scripts = {print_as_lua_does, warn_on_stderr};
  const host_caller *caller = host_current_caller;
  if (caller && caller->has_callbacks) return caller->callbacks;
  pthread_mutex_lock(&lock);
  tanto_callbacks callbacks = caller && !process_has_callbacks ? of_scripts : of_process;
  pthread_mutex_unlock(&lock);
  return callbacks;
}

static pthread_mutex_t delivery_lock = PTHREAD_MUTEX_INITIALIZER;

void host_deliver_print(void *callbacks, const char *line) {
  const tanto_callbacks *to = callbacks;
  pthread_mutex_lock(&delivery_lock);
  if (to->print) to->print(to->data, line);
  pthread_mutex_unlock(&delivery_lock);
}

void host_deliver_warning(void *callbacks, const sim_error *warning) {
  const tanto_callbacks *to = callbacks;
  tanto_error view = host_error_view(warning);
  pthread_mutex_lock(&delivery_lock);
  if (to->warning) to->warning(to->data, &view);
  pthread_mutex_unlock(&delivery_lock);
}
