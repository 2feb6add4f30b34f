/* The tanto-lua program. Its command line is in Lua: see tanto.shell.cli. */
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "bindings/cli/editor.h"
#include "bindings/cli/findings.h"
#include "bindings/cli/natives.h"
#include "bindings/cli/terminal.h"
#include "bindings/lua/context.h"
#include "tanto_lua.h"

static lua_State *main_state;
static host_caller *main_caller;

static void stop_script(lua_State *L, lua_Debug *frame) {
  (void)frame;
  lua_sethook(L, NULL, 0, 0);
  if (atomic_exchange(&main_caller->ctrl_c, false)) bind_raise(L, TANTO_CANCELLED, "interrupted");
}

/* A second Ctrl-C, before the first was handled, ends the process. Two signals within ECHO_MS count
   as one, because timeout(1) signals both the process and its group. */
static void interrupt(int number) {
  enum { ECHO_MS = 50 };
  static atomic_llong last_ms;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  long long now_ms = now.tv_sec * 1000LL + now.tv_nsec / 1000000;
  if (now_ms - atomic_exchange(&last_ms, now_ms) < ECHO_MS) return;
  if (atomic_exchange(&main_caller->ctrl_c, true)) {
    signal(number, SIG_DFL);
    raise(number);
  }
  /* Lua allows this call in a signal handler. */
  lua_sethook(main_state, stop_script, LUA_MASKCOUNT, 1); // NOLINT(bugprone-signal-handler)
}

static int run(lua_State *L) {
  char **argv = lua_touserdata(L, 1);
  luaL_openlibs(L);
  lua_gc(L, LUA_GCGEN, 0, 0);
  luaL_requiref(L, "tanto", luaopen_tanto, 0);
  luaL_requiref(L, "tanto.program", program_open_natives, 0);
  luaL_requiref(L, "tanto.editor", program_open_editor, 0);
  tanto_set_callbacks(&program_callbacks);
  main_state = L;
  main_caller = bind_caller_of(L);
  sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt}, NULL);

  lua_getglobal(L, "require");
  lua_pushliteral(L, "tanto.shell.cli");
  lua_call(L, 1, 1);
  lua_newtable(L);
  for (int i = 0; argv[i]; i++) {
    lua_pushstring(L, argv[i]);
    lua_rawseti(L, -2, i);
  }
  lua_call(L, 1, 1);
  return 1;
}

/* Lua's print ignores a failed write, as on a full disk. */
static void check_output(void) {
  if (fflush(stdout) == 0 && !ferror(stdout) && !program_lost_findings()) return;
  fputs("tanto-lua: io: some of the standard output could not be written\n", stderr);
  fflush(NULL);
  _exit(EXIT_FAILURE);
}

int main(int argc, char **argv) {
  (void)argc;
  atexit(check_output);
  lua_State *L = luaL_newstate();
  if (!L) {
    fputs("tanto-lua: out of memory\n", stderr);
    return EXIT_FAILURE;
  }
  lua_pushcfunction(L, run);
  lua_pushlightuserdata(L, argv);
  bool ran = lua_pcall(L, 1, 1, 0) == LUA_OK, failed = !ran || !lua_toboolean(L, -1);
  if (!ran)
    fprintf(stderr, "tanto-lua: %s\n", lua_isstring(L, -1) ? lua_tostring(L, -1) : "interrupted");
  signal(SIGINT, SIG_DFL);
  lua_close(L);
  return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
