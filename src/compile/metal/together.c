#include "src/compile/metal/together.h"

#include <stdlib.h>

#include "sim/base/workers.h"
#include "src/compile/metal/build.h"

enum { MAX_AT_ONCE = 8 };

typedef struct steps {
  tanto_status (*step)(void *data, size_t index);
  void *data;
  host_caller *caller;
  pthread_mutex_t lock; /* guards the rest */
  size_t next, end;     /* `end` comes down to the lowest that has failed */
  sim_error failure;
} steps;

static void *take_steps(void *data) {
  steps *s = data;
  host_current_caller = s->caller;
  pthread_mutex_lock(&s->lock);
  while (s->next < s->end) {
    size_t index = s->next++;
    pthread_mutex_unlock(&s->lock);
    tanto_status status = s->step(s->data, index);
    pthread_mutex_lock(&s->lock);
    if (status == TANTO_OK || index > s->end) continue;
    s->end = index;
    s->failure = *host_error();
  }
  pthread_mutex_unlock(&s->lock);
  return NULL;
}

tanto_status metal_run_together(size_t count, tanto_status (*step)(void *data, size_t index),
                                void *data) {
  host_settings settings;
  HOST_TRY(host_settings_get(&settings));
  /* More than there are processors, so that none stands idle during a last build. A host's
     `allow_file` is called only on its own thread. */
  size_t at_once =
      metal_files_are_guarded() ? 1 : sim_min(2 * settings.launch.threads - 1, MAX_AT_ONCE);
  steps *s = host_allocate(1, sizeof *s);
  if (!s) return TANTO_OUT_OF_MEMORY;
  *s = (steps){step, data, host_current_caller, PTHREAD_MUTEX_INITIALIZER, .end = count};
  pthread_t helpers[MAX_AT_ONCE];
  size_t helping = 0;
  while (helping + 1 < sim_min(count, at_once) &&
         sim_thread_create(&helpers[helping], take_steps, s) == 0)
    helping++;
  take_steps(s);
  while (helping > 0) pthread_join(helpers[--helping], NULL);
  tanto_status status = s->failure.code;
  if (status != TANTO_OK) *host_error() = s->failure;
  free(s);
  return status;
}
