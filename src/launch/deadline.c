#include "src/launch/deadline.h"

#include <math.h>
#include <string.h>

#include "sim/base/workers.h"

struct timespec host_time_after(double seconds) {
  static const double LONGEST_SECONDS = 1e9;
  double end = sim_now() + fmin(fmax(seconds, 0), LONGEST_SECONDS);
  return (struct timespec){(time_t)end, (long)((end - floor(end)) * 1e9)};
}

static void *watch(void *data) {
  host_deadline *deadline = data;
  pthread_mutex_lock(&deadline->lock);
  while (!deadline->ended && (deadline->paused_at > 0 || sim_now() < deadline->end)) {
    struct timespec end =
        host_time_after(deadline->paused_at > 0 ? INFINITY : deadline->end - sim_now());
    pthread_cond_clockwait(&deadline->changed, &deadline->lock, CLOCK_MONOTONIC, &end);
  }
  deadline->passed = !deadline->ended && !atomic_exchange(deadline->cancelled, true);
  pthread_mutex_unlock(&deadline->lock);
  return NULL;
}

tanto_status host_deadline_start(host_deadline *deadline, double seconds, atomic_bool *cancelled,
                                 sim_error *error) {
  *deadline = (host_deadline){seconds, cancelled, .lock = PTHREAD_MUTEX_INITIALIZER,
                              .changed = PTHREAD_COND_INITIALIZER,
                              .end = seconds > 0 ? sim_now() + seconds : INFINITY};
  int failure = seconds > 0 ? sim_thread_create(&deadline->thread, watch, deadline) : 0;
  if (!failure) return TANTO_OK;
  return sim_error_set(error, TANTO_OUT_OF_MEMORY, "cannot start a thread to time the launch: %s",
                       strerror(failure));
}

void host_deadline_pause(host_deadline *deadline) {
  pthread_mutex_lock(&deadline->lock);
  deadline->paused_at = sim_now();
  pthread_mutex_unlock(&deadline->lock);
}

void host_deadline_resume(host_deadline *deadline) {
  pthread_mutex_lock(&deadline->lock);
  deadline->end += sim_now() - deadline->paused_at;
  deadline->paused_at = 0;
  pthread_cond_signal(&deadline->changed);
  pthread_mutex_unlock(&deadline->lock);
}

bool host_deadline_end(host_deadline *deadline) {
  if (deadline->seconds <= 0) return false;
  pthread_mutex_lock(&deadline->lock);
  deadline->ended = true;
  pthread_cond_signal(&deadline->changed);
  pthread_mutex_unlock(&deadline->lock);
  pthread_join(deadline->thread, NULL);
  return deadline->passed;
}

tanto_status host_blame_time(host_limit limit, double seconds) {
  sim_error *error = host_error();
  sim_text places = error->message;
  const char *rest = strchr(places.chars, '\n');
  error->code = TANTO_DENIED;
  error->limit = host_limit_names[limit];
  sim_text_clear(&error->message);
  sim_text_add(&error->message, "%s: the launch ran past the host's limit of %g s%s%s",
               sim_status_names[TANTO_DENIED], seconds, limit == HOST_SECONDS ? " for a call" : "",
               rest ? rest : "");
  return TANTO_DENIED;
}
