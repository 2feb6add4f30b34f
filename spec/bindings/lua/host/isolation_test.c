/* Each Lua state has its own settings, recordings and failures. Only the chip is shared. */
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

static void failures_stay_with_their_state(void) {
  lua_State *careless = open_state(NULL), *other = open_state(NULL);
  CHECK_OK(run_script(careless, "launch('', 'p.wait_front();', false)"));
  CHECK_OK(run_script(other, "good()"));
  CHECK_FAILS(careless, "good()", TANTO_DEADLOCK, "writer.cpp:1");
  lua_close(careless);
  lua_close(other);
}

static void inspect_stays_with_its_state(void) {
  static const char fail[] = "pcall(tanto.launch, { locals = { l = { size = 1, format = 'int32' } "
                             "}, args = { v = value },\n"
                             "  reader = function(k) k.l:set(0, k.v) error 'stop' end })";
  static const char look[] =
      "local core = tanto.inspect(0, 0)\n"
      "assert(core.kernels.reader.args.v == value and core:l1('l'):get(1) == value)";
  lua_State *first = open_state(NULL), *second = open_state(NULL);
  CHECK_OK(run_script(first, "value = 1234"));
  CHECK_OK(run_script(first, fail));
  CHECK_OK(run_script(second, "assert(tanto.inspect() == nil) good() value = 77"));
  CHECK_OK(run_script(second, fail));
  CHECK_OK(run_script(first, look));
  CHECK_OK(run_script(first, "good() assert(tanto.inspect() == nil)"));
  CHECK_OK(run_script(second, look));
  lua_close(second);
  CHECK_OK(run_script(first, "good()"));
  lua_close(first);
}

int main(void) {
  lua_State *a = open_state(NULL), *b = open_state(NULL);
  settings_are_apart(a, b);
  a_launch_takes_a_copy(a);
  recordings_are_apart(a, b);
  the_chip_is_shared(a, b);
  lua_close(a);
  lua_close(b);
  failures_stay_with_their_state();
  inspect_stays_with_its_state();
  return 0;
}
