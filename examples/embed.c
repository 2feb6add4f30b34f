/* An application with a script console and a Stop button. It gives a sandbox an array as `x`, runs
   the lines of its standard input, and then reads `y` back. Ctrl-C is the button.
     cc embed.c $(pkg-config --cflags --libs tanto) -pthread
     echo 'y = ops.matmul(x, x)' | ./a.out */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <tanto_lua.h>

enum { SIDE = 64, SIZE = SIDE * SIDE };

static sigset_t buttons;

/* Any thread may stop the script, as a window's own thread would. */
static void *watch_buttons(void *L) {
  for (int pressed; sigwait(&buttons, &pressed) == 0 && pressed == SIGINT;) tanto_lua_interrupt(L);
  return NULL;
}

static void check(bool is_fine) {
  if (is_fine) return;
  fprintf(stderr, "%s\n", tanto_last_error()->message);
  exit(EXIT_FAILURE);
}

static void give_x(lua_State *L) {
  static float values[SIZE];
  for (int i = 0; i < SIZE; i++) values[i] = (float)i;
  check(tanto_lua_push_array(L, values, TANTO_FLOAT32, 2, (int64_t[]){SIDE, SIDE}) == TANTO_OK);
  lua_setglobal(L, "x");
}

static void run_console(lua_State *L) {
  tanto_console *console = tanto_console_create(L);
  check(console != NULL);
  char *line = NULL;
  for (size_t room = 0; getline(&line, &room, stdin) > 0; fflush(stdout)) {
    tanto_console_feed(console, line);
    fputs(tanto_console_output(console), stdout);
  }
  free(line);
  tanto_console_destroy(console);
}

/* Reading a global can run the script's code, so that is a call too. */
static bool show_y(lua_State *L) {
  static float values[SIZE];
  tanto_tensor_info info;
  luaL_loadstring(L, "return y"); /* the host's own text; load a user's with the mode "t" */
  if (tanto_lua_pcall(L, 0, 1) != TANTO_OK || tanto_lua_tensor_info(L, -1, &info) != TANTO_OK ||
      tanto_lua_read_array(L, -1, TANTO_FLOAT32, values, sizeof values) != TANTO_OK) {
    fprintf(stderr, "cannot read y: %s\n", tanto_last_error()->message);
    return false;
  }
  double sum = 0;
  for (uint64_t i = 0; i < info.size; i++) sum += values[i];
  printf("y has %d elements, and their sum is %.0f\n", (int)info.size, sum);
  return true;
}

int main(void) {
  lua_State *L = tanto_lua_open_sandbox(&(tanto_limits){.memory_bytes = 256 << 20}, 10.0);
  check(L != NULL);
  pthread_t watcher;
  sigemptyset(&buttons);
  sigaddset(&buttons, SIGINT);
  sigaddset(&buttons, SIGUSR1); /* which ends the watcher */
  pthread_sigmask(SIG_BLOCK, &buttons, NULL);
  if (pthread_create(&watcher, NULL, watch_buttons, L) != 0) return EXIT_FAILURE;

  give_x(L);
  run_console(L);
  bool has_y = show_y(L);

  pthread_kill(watcher, SIGUSR1);
  pthread_join(watcher, NULL);
  lua_close(L);
  check(tanto_shutdown() == TANTO_OK);
  return has_y ? EXIT_SUCCESS : EXIT_FAILURE;
}
