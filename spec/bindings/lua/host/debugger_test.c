/* The debugger in a host: its limits, its threads and its interrupts. */
#include <pthread.h>

#include "spec/bindings/lua/rig.h"

static const char prelude[] =
    "function debugged(on_stop, reader)\n"
    "  return tanto.debug(function() launch(reader or '\\np.reserve_back();', '') end,\n"
    "    { at = 'reader.cpp:2', on_stop = on_stop })\n"
    "end\n"
    "function wait(seconds) local start = tanto.clock() repeat until tanto.clock() > start + "
    "seconds end\n";

static pthread_t script_thread;

static int is_script_thread(lua_State *L) {
  lua_pushboolean(L, pthread_equal(pthread_self(), script_thread));
  return 1;
}

static void test_deadline_stands_still(void) {
  lua_State *L = open_state(&(tanto_limits){.launch_seconds = 1});
  script_thread = pthread_self();
  lua_register(L, "is_script_thread", is_script_thread);
  CHECK_OK(run_script(L, prelude));
  CHECK_OK(run_script(L, "local stops = 0\n"
                         "debugged(function()\n"
                         "  assert(is_script_thread())\n"
                         "  stops = stops + 1 wait(stops == 1 and 1.2 or 0)\n"
                         "end)\n"
                         "assert(stops == 2)"));
  CHECK_OK(tanto_lua_set_limits(L, &(tanto_limits){.launch_seconds = 0.25}));
  CHECK_FAILS(L,
              "debugged(function() end, '\\np.reserve_back();\\nfor (;;) p.push_back(), "
              "p.wait_front(), p.pop_front(), p.reserve_back();')",
              TANTO_DENIED, "limit of 0.25 s");
  lua_close(L);
}

static void test_sandbox(void) {
  lua_State *L = open_sandbox(&(tanto_limits){.memory_bytes = 32 << 20}, 60);
  CHECK_OK(run_script(L, prelude));
  CHECK_OK(run_script(L, "debugged(function(stop) assert(stop.variables.p.type == 'pipe') end)"));
  CHECK_FAILS(L, "debugged()", TANTO_BAD_ARGUMENT, "give on_stop");
  CHECK_FAILS(L, "debugged(function() good() end)", TANTO_BAD_ARGUMENT, "at a debugger's stop");
  CHECK_FAILS(L, "tanto.debug(for_ever, { taps = 'p' })", TANTO_DENIED, "memory limit");
  CHECK_OK(run_script(L, "good()"));

  set_seconds(L, 0.25);
  CHECK_FAILS(L, "debugged(function() while true do pcall(wait, 9) end end)", TANTO_DENIED,
              "limit of 0.25 s");
  set_seconds(L, 60);
  CHECK_OK(run_script(L, "launch('', '')"));
  lua_close(L);
}

/* The launch leaves its stop while the script is still reading it. */
static void test_interrupt(void) {
  lua_State *L = open_state(NULL);
  pthread_t thread;
  offer_stopper(L, &thread);
  CHECK_OK(run_script(L, prelude));
  for (int lap = 0; lap < 5; lap++) {
    CHECK_EQUAL(run_script(L, "debugged(function(stop)\n"
                              "  start_stopper()\n"
                              "  while true do stop:switch 'reader' end\n"
                              "end)"),
                TANTO_CANCELLED);
    pthread_join(thread, NULL);
    CHECK_OK(run_script(L, "good()"));
  }
  lua_close(L);
}

int main(void) {
  test_deadline_stands_still();
  test_sandbox();
  test_interrupt();
  return 0;
}
