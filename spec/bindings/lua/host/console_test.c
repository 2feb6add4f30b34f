/* The console, in a sandbox and in a host's own state. spec/lua/shell has its engine's other tests.
 */
#include <unistd.h>

#include "spec/bindings/lua/rig.h"

static const char *feed(tanto_console *console, const char *line, tanto_status status) {
  CHECK(!tanto_console_feed(console, line));
  if (tanto_console_status(console) != status) puts(tanto_console_output(console));
  CHECK_EQUAL(tanto_console_status(console), status);
  return tanto_console_output(console);
}

#define CHECK_PRINTS(line, text) CHECK(strcmp(feed(console, line, TANTO_OK), text) == 0)
#define CHECK_SAYS(line, status, text) CHECK(strstr(feed(console, line, status), text))

static void check_completions(tanto_console *console, const char *line, const char *expected) {
  char joined[256] = "";
  for (const char *const *one = tanto_console_complete(console, line); *one; one++)
    snprintf(joined + strlen(joined), sizeof joined - strlen(joined), "%s|", *one);
  if (strcmp(joined, expected) != 0) puts(joined);
  CHECK(strcmp(joined, expected) == 0);
}

static void test_lines(lua_State *L) {
  tanto_console *console = tanto_console_create(L);
  CHECK(tanto_console_feed(console, "local x = tanto.ones {\r\n"));
  CHECK_PRINTS("2, 2 } print(x:size())", "4\n");
  CHECK_PRINTS("(x + x):get(1, 1), { a = { 1, 2 } }", "2.0\t{ a = { 1, 2 } }\n");
  CHECK_PRINTS("", "");
  CHECK_SAYS("help(ops.softmax)", TANTO_OK, "softmax(");
  CHECK_PRINTS("_ = tanto.launch { reader = function() print 'hi' end }", "(0,0) reader: hi\n");
  CHECK_SAYS("x = = 1", TANTO_COMPILE, "stdin:7: unexpected symbol");
  CHECK_SAYS("print 'before' ops.sofmax(x)", TANTO_ASSERTION, "before\nstdin:8: attempt to call");
  CHECK(strstr(tanto_console_output(console), "did you mean 'softmax'") &&
        tanto_last_error()->line == 8);
  CHECK_SAYS("launch('', 'p.wait_front();')", TANTO_DEADLOCK, "tanto.inspect() shows");
  CHECK(tanto_console_feed(console, "tanto.launch {"));
  check_completions(console, "sema", "semaphores = |");
  CHECK(!tanto_console_feed(console, NULL));
  check_completions(console, "y = x:to_", "y = x:to_bytes|y = x:to_host|");
  CHECK_SAYS("for i = 1, 3e4 do print(('x'):rep(99)) end error 'at last'", TANTO_ASSERTION,
             "1 MiB)\nstdin");
  CHECK_PRINTS("request = for_ever(false)", "");
  CHECK_EQUAL(lua_gettop(L), 0);
  tanto_console_destroy(console);
  CHECK_OK(run_script(L, "assert(request:is_done()) good()"));
}

static void test_print_comes_back(void) {
  lua_State *L = open_state(NULL);
  CHECK_OK(run_script(L, "own, debug, io = print, nil, nil"));
  test_lines(L);
  CHECK_OK(run_script(L, "assert(print == own)"));
  tanto_console *console = tanto_console_create(L);
  check_completions(console, "tanto.load '/dev/nul", "tanto.load '/dev/null|");
  lua_close(L);
  CHECK_SAYS("1", TANTO_CLOSED, "state was closed");
  tanto_console_destroy(console);
}

static void interrupt_on_progress(void *state, const tanto_progress *progress) {
  if (!progress->ended) tanto_lua_interrupt(state);
}

static void test_warnings_are_output_and_progress_is_the_hosts(void) {
  lua_State *L = open_state(NULL);
  CHECK_OK(tanto_lua_set_callbacks(L, &(tanto_callbacks){.progress = interrupt_on_progress, L}));
  tanto_console *console = tanto_console_create(L);
  feed(console, "for_ever()", TANTO_CANCELLED);
  tanto_console_destroy(console);

  CHECK_OK(tanto_lua_set_callbacks(L, NULL));
  console = tanto_console_create(L);
  CHECK_PRINTS("tanto.configure { check = 'strict' }", "");
  CHECK_SAYS(
      "_ = tanto.launch { semaphores = { s = 0 }, reader = function(k) k.s:inc(1, 1, 1) end }",
      TANTO_OK, "warning: missing_barrier: ");
  tanto_console_destroy(console);
  lua_close(L);
}

static void test_limits(void) {
  lua_State *L = open_sandbox(&(tanto_limits){.memory_bytes = 16 << 20}, 600);
  test_lines(L);
  tanto_console *console = tanto_console_create(L);
  CHECK_PRINTS("local kept = 5", "");
  set_seconds(L, 0.05);
  CHECK_SAYS("while true do pcall(function() while true do end end) end", TANTO_DENIED, "0.05 s");
  CHECK_LIMIT("seconds");
  CHECK_SAYS("setmetatable({}, { __tostring = function() while true do end end })", TANTO_DENIED,
             "0.05 s");
  set_seconds(L, 600);
  CHECK_SAYS("while true do hoard = { hoard } end", TANTO_DENIED, "memory limit");
  CHECK_LIMIT("memory_bytes");
  CHECK_PRINTS("hoard = nil", "");
  CHECK_PRINTS("kept, debug, io", "5\tnil\tnil\n");
  check_completions(console, "tanto.load '/dev/nul", "");
  CHECK_PRINTS("_KEEP { expect = tanto.configure, _ENV = tanto.configure }", "");
  CHECK_PRINTS("expect", "nil\n");
  tanto_console_destroy(console);
  lua_close(L);
}

int main(void) {
  alarm(600);
  test_print_comes_back();
  test_warnings_are_output_and_progress_is_the_hosts();
  test_limits();
}
