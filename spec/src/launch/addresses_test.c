/* Memory by address from C, and from scripts that a host limits. */
#include "spec/support/script.h"

static void test_from_c(void) {
  tanto_device *device;
  tanto_queue *queue;
  tanto_global *global;
  CHECK_OK(tanto_device_create(tanto_platform_get_default(), TANTO_PRIVATE_DEVICE, &device));
  CHECK_OK(tanto_queue_create(device, 0, &queue));
  CHECK_OK(tanto_global_create(device, TANTO_UINT8, 128, 6, &global));
  CHECK_EQUAL(tanto_global_address(global), tanto_device_chip(device)->dram.base);

  char found[4];
  tanto_place second_page = {TANTO_DRAM, 1, 0, tanto_global_address(global)};
  CHECK_OK(tanto_queue_enqueue_write_part(queue, global, 62, "abcd", 4, false, NULL));
  CHECK_OK(tanto_queue_enqueue_read_at(queue, second_page, found, 4, true, NULL));
  CHECK(memcmp(found, "cd\0\0", 4) == 0);
  CHECK_OK(tanto_queue_enqueue_write_at(queue, second_page, "x", 1, false, NULL));
  CHECK_OK(tanto_queue_enqueue_read_part(queue, global, 62, found, 4, true, NULL));
  CHECK(memcmp(found, "abxd", 4) == 0);
  CHECK_OK(tanto_queue_enqueue_read_part(queue, global, 128, NULL, 0, true, NULL));
  CHECK_OK(tanto_queue_enqueue_write_at(queue, second_page, NULL, 0, true, NULL));

  uint32_t x;
  const tanto_status refusals[] = {
      tanto_queue_enqueue_read_part(queue, global, UINT64_MAX, found, 2, true, NULL),
      tanto_queue_enqueue_read_part(queue, global, 2, found, SIZE_MAX, true, NULL),
      tanto_queue_enqueue_read_part(queue, NULL, 0, found, 1, true, NULL),
      tanto_queue_enqueue_write_part(queue, global, 0, NULL, 1, true, NULL),
      tanto_queue_enqueue_read_at(queue, second_page, found, SIZE_MAX, true, NULL),
      tanto_queue_enqueue_read_at(queue, second_page, NULL, 1, true, NULL),
      tanto_queue_enqueue_read_at(queue, (tanto_place){(tanto_memory)2}, found, 1, true, NULL),
      tanto_queue_enqueue_read_at(queue, (tanto_place){TANTO_DRAM, 0, 1}, found, 1, true, NULL),
      tanto_device_set_unowned(device, TANTO_L1, (tanto_unowned)3),
      tanto_device_bank_core(device, TANTO_DRAM, 12, &x, &x),
      tanto_device_bank_core(device, TANTO_DRAM, 0, &x, NULL),
  };
  for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++)
    CHECK_EQUAL(refusals[i], TANTO_BAD_ARGUMENT);

  CHECK_OK(tanto_device_close(device));
  CHECK_EQUAL(tanto_queue_enqueue_read_at(queue, second_page, found, 1, true, NULL), TANTO_CLOSED);
  tanto_global_release(global);
  tanto_queue_release(queue);
  tanto_device_release(device);
}

static const char prelude[] =
    "function open() device = tanto.default_device() queue = tanto.Queue(device, 0) end open()\n"
    "function at(memory, address) return { memory = memory, x = 0, y = 0, address = address } end";

static lua_State *open_limited(tanto_limits limits) {
  lua_State *L = open_sandbox(&limits, 0);
  CHECK_OK(run_script(L, prelude));
  return L;
}

static void test_permission(void) {
  static const char *const calls[] = {"queue:enqueue_read_at(at('l1', 0), 4)",
                                      "queue:enqueue_write_at(at('dram', 8192), 'x')",
                                      "device:set_unowned('l1', 'usable')"};
  lua_State *denied = open_limited((tanto_limits){0});
  lua_State *first = open_limited((tanto_limits){.allow_configure = true});
  lua_State *second = open_limited((tanto_limits){.allow_configure = true});
  for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
    CHECK_FAILS(denied, calls[i], TANTO_DENIED, "use memory by address");
    CHECK_LIMIT("allow_configure");
    CHECK_OK(run_script(first, calls[i]));
  }
  CHECK_OK(run_script(first, "assert(queue:enqueue_read_at(at('dram', 8192), 1) == 'x')"));
  CHECK_OK(run_script(second, "assert(queue:enqueue_read_at(at('dram', 8192), 1) == '\\0')"));
  lua_close(denied);
  lua_close(first);
  lua_close(second);
}

static void test_memory_limit(void) {
  static const char *const fills[] = {
      "for i = 1, 1000 do queue:enqueue_write_at(at('dram', i << 20), 'x') end",
      "for i = 7, 90 do queue:enqueue_write_at(at('l1', i << 14), 'x') end",
      "device:set_unowned('dram', 'usable') device:set_unowned('l1', 'usable')\n"
      "tanto.launch { reader = function(k)\n"
      "  for i = 1, 1000 do k.llk.noc_async_write(1 << 17, 11 << 42 | i << 20, 32) end\n"
      "  k.llk.noc_async_write_barrier()\n"
      "end }"};
  lua_State *L = open_limited(
      (tanto_limits){.memory_bytes = 32 << 20, .allow_configure = true, .allow_close = true});
  for (size_t i = 0; i < sizeof fills / sizeof *fills; i++) {
    CHECK_FAILS(L, fills[i], TANTO_DENIED, "that no buffer owns");
    CHECK_LIMIT("memory_bytes");
    CHECK_OK(run_script(L, "device:close() open() queue:enqueue_write_at(at('dram', 8192), 'x')"));
  }
  lua_close(L);
}

/* A sandbox's device frees the L1 that a large program used, but not what the host wrote there. */
static void test_written_l1_is_kept(void) {
  lua_State *L = open_limited((tanto_limits){.memory_bytes = 256 << 20, .allow_configure = true});
  CHECK_OK(run_script(L,
                      "queue:enqueue_write_at(at('l1', 1 << 20), 'kept')\n"
                      "tanto.launch { grid = '8x8', format = 'uint8', locals = { a = 1 << 18 },\n"
                      "  reader = { source = 'void kernel(local<uint8> a) {}' } }\n"
                      "assert(queue:enqueue_read_at(at('l1', 1 << 20), 4) == 'kept')"));
  lua_close(L);
}

/* A pipe over a buffer takes L1 on all of its cores, even on those that have none of the pages. */
static void test_a_pipe_pays_for_cores_without_pages(void) {
  lua_State *L = open_limited((tanto_limits){.memory_bytes = 16 << 20});
  CHECK_OK(run_script(
      L, "function over(grid, options)\n"
         "  options.page_bytes, options.memory = 1 << 20, 'l1'\n"
         "  local g <close> = tanto.Global(tanto.default_device(), 'uint8', 1 << 20, options)\n"
         "  tanto.launch { grid = grid, writer = { source = 'void kernel() {}' },\n"
         "    pipes = { p = { 'intermed', format = 'uint32', over = g } } }\n"
         "end\n"
         "shard = { strategy = 'height', grid = '0,0', shape = { 1, 1 } }"));
  CHECK_OK(run_script(L, "over('0,0', { shard = shard })"));
  CHECK_FAILS(L, "collectgarbage() shard.grid = '1,0' over('8x8', { shard = shard })", TANTO_DENIED,
              "memory limit");
  CHECK_FAILS(L, "over('8x8', {})", TANTO_DENIED, "memory limit");
  lua_close(L);
}

int main(void) {
  test_from_c();
  test_permission();
  test_memory_limit();
  test_a_pipe_pays_for_cores_without_pages();
  test_written_l1_is_kept();
  return 0;
}
