/* Settings and recordings belong to a Lua state, but for those that are the process's. */
#include "spec/support/script.h"

#define IS_PROFILED "assert(launch('', '').cycles)"
#define IS_PLAIN "assert(not launch('', '').cycles)"

static void settings_are_apart(lua_State *a, lua_State *b) {
  CHECK_OK(run_script(a, "tanto.configure { profile = true }" IS_PROFILED));
  CHECK_OK(run_script(b, IS_PLAIN));
  CHECK_OK(run_script(a, "tanto.configure { profile = false }"));
  CHECK_OK(tanto_configure("profile", "true"));
  CHECK_OK(run_script(a, IS_PLAIN));
  CHECK_OK(run_script(b, IS_PROFILED));
  CHECK_OK(tanto_configure("profile", "false"));
}

static void a_launch_takes_a_copy(lua_State *L) {
  CHECK_OK(run_script(L, "tanto.configure { profile = true }\n"
                         "local request = launch('', '', false)\n"
                         "tanto.configure { profile = false }\n"
                         "assert(request:wait().cycles)"));
}

static void the_chip_is_shared(lua_State *a, lua_State *b) {
  CHECK_OK(run_script(a, "tanto.configure { arch = 'blackhole' }"));
  CHECK_OK(run_script(b, "assert(tanto.default_device():arch() == 'blackhole')"));
  CHECK_OK(tanto_configure("arch", "wormhole"));
}

static void recordings_are_apart(lua_State *a, lua_State *b) {
  static const char start[] = "path = os.tmpname() recording = tanto.record { trace = path }";
  static const char finish[] = "recording:close()\n"
                               "local file <close> = io.open(path)\n"
                               "launches = select(2, file:read('a'):gsub('\"launch %d', ''))\n"
                               "os.remove(path)";
  CHECK_OK(run_script(a, start));
  CHECK_OK(run_script(b, IS_PLAIN));
  CHECK_OK(run_script(b, start));
  CHECK_OK(run_script(a, IS_PROFILED));
  CHECK_OK(run_script(b, IS_PROFILED IS_PROFILED));
  CHECK_OK(run_script(a, finish));
  CHECK_OK(run_script(b, finish));
  CHECK_OK(run_script(a, "assert(launches == 1)"));
  CHECK_OK(run_script(b, "assert(launches == 2)"));
}

int main(void) {
  lua_State *a = open_state(NULL), *b = open_state(NULL);
  settings_are_apart(a, b);
  a_launch_takes_a_copy(a);
  recordings_are_apart(a, b);
  the_chip_is_shared(a, b);
  lua_close(a);
  lua_close(b);
  return 0;
}
