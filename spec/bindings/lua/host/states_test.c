/* Many Lua states, one after another and at once. It is meant for ASan and ThreadSanitizer. */
#include <pthread.h>

#include "spec/support/script.h"

enum { STATES = 1000, THREADS = 4, STATES_A_THREAD = 3 };

static const tanto_limits limits = {.launch_seconds = 600, .memory_bytes = 64 << 20};

static void open_and_close(void) {
  for (int i = 0; i < STATES; i++) {
    lua_State *L = open_state(i % 2 ? &limits : NULL);
    if (i % 3 == 0) lua_gc(L, LUA_GCGEN, 0, 0);
    CHECK_OK(run_script(L, i % 100 == 0
                               ? "good() launch('', '', false)"
                               : "kept = tanto.ones { 32, 32 }:to(tanto.default_device())"));
    lua_close(L);
  }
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

int main(void) {
  open_and_close();
  pthread_t threads[THREADS];
  int indices[THREADS];
  for (int i = 0; i < THREADS; i++) {
    indices[i] = i;
    CHECK_EQUAL(pthread_create(&threads[i], NULL, work, &indices[i]), 0);
  }
  for (int i = 0; i < THREADS; i++) CHECK_EQUAL(pthread_join(threads[i], NULL), 0);
}
