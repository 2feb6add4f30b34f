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

/* A call of a callback that is under way. It lies on its thread's stack. */
typedef struct delivery {
  const tanto_callbacks *to;
  struct delivery *next;
} delivery;

static pthread_mutex_t delivery_lock = PTHREAD_MUTEX_INITIALIZER; /* guards the list */
static pthread_cond_t delivered = PTHREAD_COND_INITIALIZER;
static delivery *deliveries;

/* Callbacks are copied, and states may share them, so they are told apart by what they hold. */
static bool must_take_turns(const tanto_callbacks *a, const tanto_callbacks *b) {
  return a->data == b->data && (a->data || (a->print && a->print == b->print) ||
                                (a->warning && a->warning == b->warning));
}

static bool is_busy(const tanto_callbacks *to) {
  const delivery *other = deliveries;
  while (other && !must_take_turns(other->to, to)) other = other->next;
  return other != NULL;
}

static void begin(delivery *own) {
  pthread_mutex_lock(&delivery_lock);
  while (is_busy(own->to)) pthread_cond_wait(&delivered, &delivery_lock);
  own->next = deliveries;
  deliveries = own;
  pthread_mutex_unlock(&delivery_lock);
}

static void end(const delivery *own) {
  pthread_mutex_lock(&delivery_lock);
  delivery **link = &deliveries;
  while (*link != own) link = &(*link)->next;
  *link = own->next;
  pthread_cond_broadcast(&delivered);
  pthread_mutex_unlock(&delivery_lock);
}

int host_deliver_print(void *callbacks, const char *line) {
  delivery own = {callbacks};
  begin(&own);
  print_failure = 0;
  if (own.to->print) own.to->print(own.to->data, line);
  end(&own);
  return print_failure;
}

void host_deliver_warning(void *callbacks, const sim_error *warning) {
  delivery own = {callbacks};
  tanto_error view = host_error_view(warning);
  begin(&own);
  if (own.to->warning) own.to->warning(own.to->data, &view);
  end(&own);
}

void host_warn_of_lost_failure(const tanto_callbacks *callbacks, const sim_error *failure) {
  sim_error warning = *failure;
  sim_text_clear(&warning.message);
  sim_text_add(&warning.message, HOST_LOST_FAILURE "%s", failure->message.chars);
  host_deliver_warning((void *)callbacks, &warning);
}
