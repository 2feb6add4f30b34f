/* A host with little room, on its stack or in Lua's heap, gets a result or an error. */
#include <unistd.h>

#include "spec/bindings/lua/rig.h"
#include "spec/support/folder.h"

static const char *const scripts[] = {
    "good()",
    "tanto.save('/dev/null', { x = tanto.ones { 2 } }, { format = 'npz', compress = true })",
    "tanto.ones { 2 }:save '/dev/null' tanto.launch { reader = function() end }",
    "tanto.launch { reader = { source = 'void kernel() { int x = ' .. ('('):rep(90) .. "
    "math.random(1e9) .. (')'):rep(90) .. '; }' } }",
    "tanto.launch { reader = { format = 'metal', source = 'void kernel_main() {} //' .. "
    "math.random(1e9) } }",
};
enum { SCRIPTS = sizeof scripts / sizeof *scripts };

static void *run_scripts(void *successes) {
  lua_State *L = open_state(NULL);
  for (size_t i = 0; i < SCRIPTS; i++) {
    if (run_script(L, scripts[i]) == TANTO_OK) ++*(int *)successes;
    else CHECK(strstr(tanto_last_error()->message, "256 KiB"));
  }
  lua_close(L);
  return NULL;
}

static int successes_on_stack(size_t kib) {
  int successes = 0;
  run_on_stack(kib, run_scripts, &successes);
  return successes;
}

static void test_small_stacks(void) {
  size_t least = (size_t)sysconf(_SC_THREAD_STACK_MIN) >> 10;
  for (size_t kib = least > 48 ? least : 48; kib < 256; kib += 12) successes_on_stack(kib);
  CHECK(successes_on_stack(128) >= SCRIPTS - 1);
  CHECK_EQUAL(successes_on_stack(256), SCRIPTS);
}

/* Each line of `work` is the state's first use of an LPeg grammar. */
static void test_full_heap(void) {
  static const char work[] = "assert(#tanto.cores '0-2,0; 5,5' == 4)\n"
                             "assert(tanto.load('cramped.npy'):get(2) == 1)";
  bool succeeded = false;
  for (long allowed = 0, growths; !succeeded; allowed++) {
    lua_State *L = open_scarce_state(&growths);
    if (allowed == 0) CHECK_OK(run_script(L, "tanto.ones { 2 }:save 'cramped.npy'"));
    succeeded = succeeds_within(L, work, allowed);
    CHECK_OK(run_script(L, work));
    lua_close(L);
  }
  CHECK(unlink("cramped.npy") == 0);
}

int main(void) {
  const char *folder = enter_new_folder();
  test_full_heap();
  test_small_stacks();
  return rmdir(folder);
}
