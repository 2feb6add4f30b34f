/* Many Lua states, one after another and at once. It is meant for ASan and ThreadSanitizer. */
#include <dirent.h>
#include <pthread.h>
#include <unistd.h>

#include "spec/support/script.h"

/* More states can show only a leak, which the other builds look for. */
#ifdef __SANITIZE_THREAD__
enum { STATES = 300 };
#else
enum { STATES = 1000 };
#endif
enum { KINDS = 8, ROUNDS = 10, THREADS = 4, STATES_A_THREAD = 3 };

static const tanto_limits limits = {.launch_seconds = 600, .memory_bytes = 64 << 20};

/* With and without limits, and with each collector. The first states leave a launch behind, which
   is slow, and the others a tensor. */
static void open_and_close(int count) {
  for (int i = 0; i < count; i++) {
    lua_State *L = open_state(i & 1 ? &limits : NULL);
    if (i & 2) lua_gc(L, LUA_GCGEN, 0, 0);
    CHECK_OK(run_script(L, i < 4 ? "good() launch('', '', false)"
                                 : "kept = tanto.ones { 32, 32 }:to(tanto.default_device())"));
    lua_close(L);
  }
}

static int entries_in(const char *path) {
  DIR *folder = opendir(path);
  CHECK(folder);
  int count = 0;
  while (readdir(folder)) count++;
  closedir(folder);
  return count;
}

/* ASan finds leaked memory, but not leaked threads or files. A thread that has just been joined may
   still be listed, whereas a leak would add at least one in each round. */
static void test_closed_states_leave_nothing(void) {
  open_and_close(KINDS);
  int threads = entries_in("/proc/self/task"), files = entries_in("/proc/self/fd");
  for (int round = 0; round < ROUNDS; round++) open_and_close(STATES / ROUNDS);
  CHECK(entries_in("/proc/self/task") < threads + ROUNDS);
  CHECK_EQUAL(entries_in("/proc/self/fd"), files);
}

static void *work(void *data) {
  int index = *(const int *)data;
  char script[256];
  snprintf(script, sizeof script, "for i = 1, 5 do launch('', '', false, %d) good(%d + i) end",
           index % 2, 10 * index);
  for (int i = 0; i < STATES_A_THREAD; i++) {
    lua_State *L = open_state(index % 2 ? &limits : NULL);
    CHECK_OK(run_script(L, script));
    CHECK_FAILS(L, "launch('', 'p.wait_front();', false):wait()", TANTO_DEADLOCK, "writer.cpp:1");
    CHECK_FAILS(L, "for_ever(false) error 'gave up'", TANTO_ASSERTION, "gave up");
    lua_close(L);
  }
  return NULL;
}

static void *print_lines(void *L) {
  CHECK_OK(run_script(L, "for _ = 1, 100 do print() warn 'x' end"));
  return NULL;
}

static pthread_barrier_t meeting;

static void meet(void *data, const char *line) {
  (void)data, (void)line;
  pthread_barrier_wait(&meeting);
}

static void count_slowly(void *count, const char *line) {
  (void)line;
  int before = *(int *)count;
  usleep(100);
  *(int *)count = before + 1;
}

static void print_in_two_states(void (*print)(void *, const char *), void *data[2]) {
  lua_State *states[2];
  pthread_t threads[2];
  for (int i = 0; i < 2; i++) {
    states[i] = open_sandbox(NULL, 0);
    CHECK_OK(tanto_lua_set_callbacks(states[i], &(tanto_callbacks){print, .data = data[i]}));
  }
  for (int i = 0; i < 2; i++) CHECK(pthread_create(&threads[i], NULL, print_lines, states[i]) == 0);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL), lua_close(states[i]);
}

static void test_only_shared_callbacks_take_turns(void) {
  int count = 0, other;
  pthread_barrier_init(&meeting, NULL, 2);
  print_in_two_states(meet, (void *[]){&count, &other});
  print_in_two_states(count_slowly, (void *[]){&count, &count});
  CHECK_EQUAL(count, 200);
}

int main(void) {
  alarm(600);
  test_only_shared_callbacks_take_turns();
  test_closed_states_leave_nothing();
  pthread_t threads[THREADS];
  int indices[THREADS];
  for (int i = 0; i < THREADS; i++) {
    indices[i] = i;
    CHECK_EQUAL(pthread_create(&threads[i], NULL, work, &indices[i]), 0);
  }
  for (int i = 0; i < THREADS; i++) CHECK_EQUAL(pthread_join(threads[i], NULL), 0);
}
