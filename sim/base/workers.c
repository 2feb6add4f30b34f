#include "sim/base/workers.h"

#include <sched.h>
#include <signal.h>
#include <time.h>

static double seconds_on(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double sim_now(void) { return seconds_on(CLOCK_MONOTONIC); }
double sim_about_now(void) { return seconds_on(CLOCK_MONOTONIC_COARSE); }

uint32_t sim_usable_cpus(void) {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof set, &set) == 0 ? (uint32_t)CPU_COUNT(&set) : 1;
}

/* How many CPUs the process may use, and how many threads the work in progress has asked for. */
static atomic_uint cpus, threads_wanted;

void sim_lock_briefly(pthread_mutex_t *mutex) {
  enum { TRIES = 200 };
  for (int i = 0; i < TRIES; i++)
    if (pthread_mutex_trylock(mutex) == 0) return;
  pthread_mutex_lock(mutex);
}

void sim_bell_ring(sim_bell *bell) {
  bell->rings++;
  pthread_cond_broadcast(&bell->condition);
}

void sim_bell_wait(sim_bell *bell, pthread_mutex_t *held) {
  const double spin_seconds = 20e-6;
  unsigned rings = bell->rings;
  /* With more threads than CPUs, a spin would only delay the thread that is to ring. */
  if (threads_wanted <= cpus) {
    pthread_mutex_unlock(held);
    for (double end = sim_now() + spin_seconds; bell->rings == rings && sim_now() < end;) continue;
    sim_lock_briefly(held);
  }
  /* A ring needs the lock, so none can come between this test and the sleep. */
  if (bell->rings == rings) pthread_cond_wait(&bell->condition, held);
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

typedef struct offer {
  struct offer *next;
  void (*work)(void *);
  void *data;
  uint32_t places, busy;
} offer;

static pthread_mutex_t users_lock = PTHREAD_MUTEX_INITIALIZER; /* held while the threads end */
static size_t users;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards all below, and the offers */
static pthread_cond_t offered = PTHREAD_COND_INITIALIZER;
static sim_bell left = {PTHREAD_COND_INITIALIZER};
static pthread_t pool[SIM_MAX_WORKERS];
static uint32_t count;
static offer *offers;
static bool closing;

static void *serve(void *unused) {
  pthread_mutex_lock(&lock);
  while (!closing) {
    offer *taken = offers;
    while (taken && taken->places == 0) taken = taken->next;
    if (!taken) {
      pthread_cond_wait(&offered, &lock);
      continue;
    }
    taken->places--;
    taken->busy++;
    pthread_mutex_unlock(&lock);
    taken->work(taken->data);
    sim_lock_briefly(&lock);
    if (--taken->busy == 0) sim_bell_ring(&left);
  }
  pthread_mutex_unlock(&lock);
  return unused;
}

static int make_offer(offer *own) {
  int failure = 0;
  pthread_mutex_lock(&lock);
  while (count < own->places && !(failure = sim_thread_create(&pool[count], serve, NULL))) count++;
  if (!failure) {
    own->next = offers;
    offers = own;
  }
  pthread_mutex_unlock(&lock);
  return failure;
}

static void withdraw(offer *own) {
  sim_lock_briefly(&lock);
  offer **link = &offers;
  while (*link != own) link = &(*link)->next;
  *link = own->next;
  while (own->busy > 0) sim_bell_wait(&left, &lock);
  pthread_mutex_unlock(&lock);
}

int sim_workers_run(uint32_t threads, void (*work)(void *), void *data) {
  offer own = {NULL, work, data, threads - 1};
  int failure = make_offer(&own);
  if (failure) return failure;
  threads_wanted += threads;
  if (threads > 1) pthread_cond_broadcast(&offered);
  work(data);
  withdraw(&own);
  threads_wanted -= threads;
  return 0;
}

static void set_closing(bool value) {
  pthread_mutex_lock(&lock);
  closing = value;
  pthread_cond_broadcast(&offered);
  pthread_mutex_unlock(&lock);
}

void sim_workers_enter(void) {
  pthread_mutex_lock(&users_lock);
  users++;
  cpus = sim_usable_cpus();
  pthread_mutex_unlock(&users_lock);
}

void sim_workers_leave(void) {
  pthread_mutex_lock(&users_lock);
  if (--users == 0) {
    set_closing(true);
    while (count > 0) pthread_join(pool[--count], NULL);
    set_closing(false);
  }
  pthread_mutex_unlock(&users_lock);
}
