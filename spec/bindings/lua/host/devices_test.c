/* Which device a script has, and what it can see there. */
#include "spec/support/script.h"

static const char fill[] =
    "local device = tanto.default_device()\n"
    "for _, memory in ipairs { 'dram', 'l1' } do\n"
    "  for _, side in ipairs { 32, 1024 } do\n"
    "    tanto.full({ side, side }, 7):to(device, { memory = memory }):release()\n"
    "  end\n"
    "end";
static const char look[] =
    "local found = false\n"
    "for _, memory in ipairs { 'dram', 'l1' } do\n"
    "  for _, side in ipairs { 32, 1024 } do\n"
    "    local x <close> = tanto.empty_like(tanto.zeros { side, side }, { memory = memory })\n"
    "    found = found or x:raw_bytes():find '[^\\0]' ~= nil\n"
    "  end\n"
    "end\n"
    "assert(found == ...)";

static void check_sees_old_bytes(lua_State *L, bool does) {
  luaL_loadstring(L, look);
  lua_pushboolean(L, does);
  CHECK_OK(tanto_lua_pcall(L, 1, 0));
}

static void test_private_devices(void) {
  lua_State *plain = open_state(NULL), *first = open_sandbox(NULL, 0);
  CHECK_OK(run_script(plain, fill));
  check_sees_old_bytes(plain, true);
  check_sees_old_bytes(first, false);
  CHECK_OK(run_script(first, fill));
  lua_close(first);
  lua_State *many[3 * TANTO_MAX_DEVICES];
  for (int i = 0; i < 3 * TANTO_MAX_DEVICES; i++)
    many[i] = open_sandbox(&(tanto_limits){.allow_close = true}, 0);
  check_sees_old_bytes(many[0], false);
  CHECK_OK(run_script(
      many[0],
      "local device = tanto.default_device()\n"
      "assert(device:id() == nil and tanto.Device(device:platform(), device:id()) == device)\n"
      "device:close() good()"));
  for (int i = 0; i < 3 * TANTO_MAX_DEVICES; i++) lua_close(many[i]);
  lua_close(plain);
}

static void test_a_given_device(void) {
  tanto_device *device, *again;
  tanto_global *global;
  tanto_platform *platform = tanto_platform_get_default();
  CHECK_OK(tanto_device_create_with(platform, 3, &(tanto_device_options){"blackhole"}, &device));
  CHECK_EQUAL(tanto_device_create_with(platform, 3, &(tanto_device_options){"wormhole"}, &again),
              TANTO_BAD_ARGUMENT);
  CHECK_EQUAL(tanto_device_create_with(platform, 4, &(tanto_device_options){"grayskull"}, &again),
              TANTO_BAD_ARGUMENT);
  CHECK_OK(tanto_global_create(device, TANTO_FLOAT32, 64, 6, &global));
  lua_State *L = open_sandbox(NULL, 0);
  tanto_lua_push_global(L, global);
  lua_setglobal(L, "given");
  CHECK_FAILS(L, "given:device()", TANTO_DENIED, "tanto_lua_set_device");
  CHECK_LIMIT("device");
  CHECK_OK(run_script(L, "good() old = tanto.ones { 2 } + 1"));
  CHECK_OK(tanto_lua_set_device(L, device));
  CHECK_OK(run_script(
      L, "local device = tanto.default_device()\n"
         "assert(device:arch() == 'blackhole' and device == tanto.Device(device:platform(), 3))\n"
         "assert((tanto.from_global(given, { 1, 64 }) + 1):get(1, 64) == 1) good()"));
  CHECK_FAILS(L, "tanto.Device(tanto.Platform.get_default(), 0)", TANTO_DENIED, "one device");
  CHECK_FAILS(L, "old:get(1)", TANTO_DENIED, "another device");
  CHECK_OK(tanto_lua_set_device(L, NULL));
  CHECK_OK(run_script(L, "assert(tanto.default_device():id() == nil) good()"));
  lua_close(L);
  tanto_global_release(global);
  tanto_device_release(device);
}

static void test_an_endless_launch_delays_no_other_device(void) {
  lua_State *busy = open_sandbox(NULL, 0), *other = open_sandbox(NULL, 0);
  luaL_loadstring(busy, "return for_ever(false), for_ever(false)");
  CHECK_OK(tanto_lua_pcall(busy, 0, 2));
  tanto_request *first = tanto_lua_to_request(busy, 1), *second = tanto_lua_to_request(busy, 2);
  CHECK(!tanto_request_wait_for(first, 0.02));
  CHECK_OK(run_script(other, "good()"));
  CHECK(!tanto_request_wait_for(first, 0) && !tanto_request_wait_for(second, -1));
  CHECK_OK(tanto_request_cancel(first));
  CHECK(tanto_request_wait_for(first, 1e300));
  CHECK_EQUAL(tanto_request_wait(first), TANTO_CANCELLED);
  CHECK_EQUAL(tanto_request_wait(second), TANTO_CANCELLED);
  lua_close(busy);
  lua_close(other);
}

static void test_inspect_after_l1_is_given_back(void) {
  lua_State *L = open_sandbox(NULL, 0);
  CHECK_OK(run_script(L, "pcall(tanto.launch, { grid = '8x8', locals = { big = { size = 1 << 16, "
                         "format = 'int32' } },\n"
                         "  reader = function(k) k.big:set(5000, 77) error 'stop' end })\n"
                         "assert(tanto.inspect(0, 0):l1('big'):get(5001) == 77)"));
  lua_close(L);
}

static void test_shutdown(void) {
  tanto_device *device;
  CHECK_OK(tanto_device_create(tanto_platform_get_default(), 1, &device));
  lua_State *L = open_sandbox(NULL, 0);
  CHECK_EQUAL(tanto_shutdown(), TANTO_BAD_ARGUMENT);
  lua_close(L);
  CHECK_OK(tanto_shutdown());
  CHECK_EQUAL(tanto_program_create(device, &(tanto_program *){0}), TANTO_CLOSED);
  tanto_device_release(device);
  L = open_sandbox(NULL, 0);
  CHECK_OK(run_script(L, "good() tanto.launch { reader = function() end }"));
  lua_close(L);
  CHECK_OK(tanto_shutdown());
}

int main(void) {
  test_private_devices();
  test_a_given_device();
  test_an_endless_launch_delays_no_other_device();
  test_inspect_after_l1_is_given_back();
  test_shutdown();
}
