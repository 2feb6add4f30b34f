#include "sim/base/workers.h"

#include <signal.h>
#include <time.h>

double sim_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int sim_thread_create(pthread_t *thread, void *(*main)(void *), void *data) {
  enum { STACK_BYTES = 8 << 20 }; /* the default follows ulimit, and may be far too small */
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int failure = pthread_create(thread, &attributes, main, data);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  pthread_attr_destroy(&attributes);
  return failure;
}

void sim_workers_init(sim_workers *workers) {
  *workers = (sim_workers){.lock = PTHREAD_MUTEX_INITIALIZER,
                           .offered = PTHREAD_COND_INITIALIZER,
                           .left = PTHREAD_COND_INITIALIZER};
}

static void *serve(void *data) {
  sim_workers *workers = data;
  pthread_mutex_lock(&workers->lock);
  while (!workers->closing) {
    if (workers->places == 0) {
      pthread_cond_wait(&workers->offered, &workers->lock);
      continue;
    }
    workers->places--;
    workers->busy++;
    pthread_mutex_unlock(&workers->lock);
    workers->work(workers->data);
    pthread_mutex_lock(&workers->lock);
    if (--workers->busy == 0) pthread_cond_signal(&workers->left);
  }
  pthread_mutex_unlock(&workers->lock);
  return NULL;
}

int sim_workers_run(sim_workers *workers, uint32_t threads, void (*work)(void *), void *data) {
  for (; workers->count + 1 < threads; workers->count++) {
    int failure = sim_thread_create(&workers->threads[workers->count], serve, workers);
    if (failure) return failure;
  }
  pthread_mutex_lock(&workers->lock);
  workers->work = work;
  workers->data = data;
  workers->places = threads - 1;
  pthread_mutex_unlock(&workers->lock);
  if (threads > 1) pthread_cond_broadcast(&workers->offered);

  work(data);

  pthread_mutex_lock(&workers->lock);
  workers->places = 0;
  while (workers->busy > 0) pthread_cond_wait(&workers->left, &workers->lock);
  pthread_mutex_unlock(&workers->lock);
  return 0;
}

void sim_workers_stop(sim_workers *workers) {
  pthread_mutex_lock(&workers->lock);
  workers->closing = true;
  pthread_cond_broadcast(&workers->offered);
  pthread_mutex_unlock(&workers->lock);
  while (workers->count > 0) pthread_join(workers->threads[--workers->count], NULL);
  workers->closing = false;
}
