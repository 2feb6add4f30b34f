/* Stopping one script from another thread. It is also meant for ASan and ThreadSanitizer. */
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "sim/base/basics.h"
#include "sim/base/random.h"
#include "spec/bindings/lua/rig.h"
#include "spec/support/runaways.h"

enum { SANDBOXES = 4, ROUNDS = 25 };

typedef struct player {
  lua_State *L;
  pthread_t thread;
  uint64_t seed;
  pthread_mutex_t lock; /* held by the stopper while it looks and interrupts */
  bool may_be_stopped;
  atomic_bool is_done;
} player;

static void allow_stops(player *p, bool may) {
  pthread_mutex_lock(&p->lock);
  p->may_be_stopped = may;
  pthread_mutex_unlock(&p->lock);
}

/* Only its own interrupts may fail a script, though the others are being stopped all the while. */
static void *play(void *data) {
  player *p = data;
  for (int round = 0; round < ROUNDS; round++) {
    const runaway *one = &endless_scripts[sim_random(&p->seed) % SIM_COUNT(endless_scripts)];
    allow_stops(p, true);
    CHECK_EQUAL(run_script(p->L, round % 3 ? one->script : "while true do good() end"),
                TANTO_CANCELLED);
    allow_stops(p, false);
    CHECK_OK(run_script(p->L, "good()"));
  }
  p->is_done = true;
  return NULL;
}

static void *play_plainly(void *data) {
  static const char *const scripts[] = {"while true do pcall(function() while true do end end) end",
                                        "coroutine.wrap(function() while true do end end)()",
                                        "while true do pcall(for_ever) end"};
  player *p = data;
  for (size_t i = 0; i < SIM_COUNT(scripts); i++) {
    allow_stops(p, true);
    CHECK_EQUAL(run_script(p->L, scripts[i]), TANTO_CANCELLED);
    allow_stops(p, false);
    CHECK_OK(run_script(p->L, "good()"));
    CHECK(!lua_gethook(p->L));
  }
  p->is_done = true;
  return NULL;
}

static void stop_at_random(player *players, int count, void *(*main)(void *)) {
  uint64_t seed = 1;
  for (int i = 0; i < count; i++) {
    players[i].seed = (uint64_t)i;
    players[i].lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    CHECK(pthread_create(&players[i].thread, NULL, main, &players[i]) == 0);
  }
  for (int done = 0; done < count; done += players[done].is_done) {
    player *p = &players[sim_random(&seed) % (uint64_t)count];
    usleep((useconds_t)(sim_random(&seed) % 20000));
    pthread_mutex_lock(&p->lock);
    if (p->may_be_stopped) tanto_lua_interrupt(p->L);
    pthread_mutex_unlock(&p->lock);
  }
  for (int i = 0; i < count; i++) {
    pthread_join(players[i].thread, NULL);
    lua_close(players[i].L);
  }
}

static void test_between_calls(void) {
  lua_State *L = open_sandbox(NULL, 0), *bare = luaL_newstate();
  CHECK_OK(run_script(L, "request = for_ever(false)"));
  tanto_lua_interrupt(L);
  tanto_lua_interrupt(bare);
  CHECK_OK(
      run_script(L, "good() assert(select(2, pcall(request.wait, request)).code == 'cancelled')"));
  lua_close(L);
  lua_close(bare);
}

/* An interrupt goes through the newest device first, where a lock holds it up. */
static void test_a_slow_interrupt_spares_the_next_call(void) {
  lua_State *L = open_sandbox(NULL, 0);
  tanto_device *newest;
  CHECK_OK(tanto_device_create(tanto_platform_get_default(), TANTO_PRIVATE_DEVICE, &newest));
  pthread_t stopper;
  offer_stopper(L, &stopper);
  pthread_mutex_lock(&host_opened(newest)->queue_lock);
  CHECK_EQUAL(run_script(L, "start_stopper() while true do end"), TANTO_CANCELLED);
  luaL_loadstring(L, "return for_ever(false)");
  CHECK_OK(tanto_lua_pcall(L, 0, 1));
  pthread_mutex_unlock(&host_opened(newest)->queue_lock);
  pthread_join(stopper, NULL);
  tanto_request *request = tanto_lua_to_request(L, -1);
  CHECK(!request->cancelled);
  CHECK_OK(tanto_request_cancel(request));
  lua_close(L);
  tanto_device_release(newest);
}

static void test_waiting_behind_another_state(void) {
  lua_State *busy = open_sandbox(NULL, 0), *L = open_sandbox(NULL, 0);
  tanto_device *device;
  CHECK_OK(tanto_device_create(tanto_platform_get_default(), TANTO_PRIVATE_DEVICE, &device));
  CHECK_OK(tanto_lua_set_device(busy, device));
  CHECK_OK(tanto_lua_set_device(L, device));
  pthread_t stopper;
  offer_stopper(L, &stopper);
  CHECK_OK(run_script(busy, "request = for_ever(false)"));
  CHECK_OK(run_script(L, "earlier = launch('', '', false)"));
  CHECK_FAILS(L, "launch('', '', false) error 'stop'", TANTO_ASSERTION, "stop");
  CHECK_OK(run_script(L, "assert(not earlier:is_done())"));
  CHECK_EQUAL(run_script(L, "local r = launch('', '', false) start_stopper() r:wait()"),
              TANTO_CANCELLED);
  pthread_join(stopper, NULL);
  set_seconds(L, 0.2);
  check_denied(L, "launch('', '', false) launch('', '')", "seconds");
  set_seconds(L, 0);
  CHECK_OK(run_script(busy, "assert(not request:is_done())"));
  tanto_lua_interrupt(busy);
  CHECK_OK(run_script(L, "good()"));
  lua_close(busy);
  lua_close(L);
  tanto_device_release(device);
}

int main(void) {
  alarm(600);
  test_between_calls();
  test_a_slow_interrupt_spares_the_next_call();
  test_waiting_behind_another_state();
  player sandboxes[SANDBOXES] = {0}, on_one_device[2] = {{open_state(NULL)}, {open_state(NULL)}};
  for (int i = 0; i < SANDBOXES; i++) sandboxes[i].L = open_sandbox(NULL, i % 2 ? 0 : 600);
  stop_at_random(sandboxes, SANDBOXES, play);
  stop_at_random(on_one_device, 2, play_plainly);
}
