/* A host for sandbox_bench.lua. `sandbox CODE` runs that in a new sandbox, and `sandbox serve` does
   so for each line of its input. `sandbox worst` prints how far each runaway script gets past its
   limit, as a ratio, each in a process of its own. */
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/base/workers.h"
#include "spec/support/runaways.h"
#include "spec/support/script.h"

enum { MEMORY_BYTES = 64 << 20 };
static const double SECONDS = 0.25;

static double peak_bytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return (double)usage.ru_maxrss * 1024;
}

static void measure(const runaway *one, bool is_endless) {
  fflush(stdout);
  pid_t child = fork();
  if (child > 0) {
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    return;
  }
  lua_State *L =
      open_sandbox(&(tanto_limits){.memory_bytes = MEMORY_BYTES}, is_endless ? SECONDS : 0);
  CHECK_OK(run_script(L, "good()"));
  double start = sim_now(), bytes_before = peak_bytes();
  CHECK_EQUAL(run_script(L, one->script), TANTO_DENIED);
  if (is_endless) printf("seconds\t%s\t%f\n", one->name, (sim_now() - start) / SECONDS);
  CHECK_OK(run_script(L, "good()"));
  printf("memory\t%s\t%f\n", one->name, (peak_bytes() - bytes_before) / MEMORY_BYTES);
  exit(EXIT_SUCCESS);
}

static void run_in_new_sandbox(const char *code) {
  lua_State *L = tanto_lua_open_sandbox(NULL, 100);
  CHECK_OK(run_script(L, code));
  lua_close(L);
}

int main(int argc, char **argv) {
  CHECK_EQUAL(argc, 2);
  if (strcmp(argv[1], "worst") == 0) {
    for (size_t i = 0; i < SIM_COUNT(endless_scripts); i++) measure(&endless_scripts[i], true);
    for (size_t i = 0; i < SIM_COUNT(greedy_scripts); i++) measure(&greedy_scripts[i], false);
  } else if (strcmp(argv[1], "serve") == 0) {
    for (char line[256]; fgets(line, sizeof line, stdin); fflush(stdout)) {
      run_in_new_sandbox(line);
      puts("done");
    }
  } else {
    run_in_new_sandbox(argv[1]);
  }
}
