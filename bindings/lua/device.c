/* Platform and Device. */
#include "bindings/lua/binding.h"

static int default_platform(lua_State *L) {
  return bind_push(L, &bind_platform, tanto_platform_get_default());
}

static void describe_platform(lua_State *L, const void *object) {
  (void)object;
  lua_pushliteral(L, "default");
}

static const luaL_Reg platform_methods[] = {{NULL}};
const bind_class bind_platform = {"tanto.Platform", default_platform, platform_methods,
                                  describe_platform};

static int create_device(lua_State *L) {
  tanto_platform *platform = bind_get(L, 1, &bind_platform);
  uint32_t id = bind_u32(L, 2, "the device's id");
  bind_no_options(L, 3, "Device");
  tanto_device **device = bind_new(L, &bind_device);
  BIND_ALLOCATE(L, tanto_device_create(platform, id, device));
  return 1;
}

BIND_OBJECT(device, platform)
BIND_INTEGER(device, id)
BIND_GETTER(device, arch, lua_pushstring(L, tanto_device_arch(self)))

static int push_pair(lua_State *L, sim_xy pair) {
  lua_pushinteger(L, pair.x);
  lua_pushinteger(L, pair.y);
  return 2;
}

static int device_dram_grid_size(lua_State *L) {
  sim_xy size;
  tanto_device_dram_grid_size(bind_get(L, 1, &bind_device), &size.x, &size.y);
  return push_pair(L, size);
}

static int device_worker_grid_size(lua_State *L) {
  sim_xy size;
  tanto_device_worker_grid_size(bind_get(L, 1, &bind_device), &size.x, &size.y);
  return push_pair(L, size);
}

static int device_worker_core_from_logical_core(lua_State *L) {
  const tanto_device *device = bind_get(L, 1, &bind_device);
  uint32_t x = bind_u32(L, 2, "a core's x"), y = bind_u32(L, 3, "a core's y");
  sim_xy worker;
  bind_check(L, tanto_device_worker_core_from_logical_core(device, x, y, &worker.x, &worker.y));
  return push_pair(L, worker);
}

BIND_GETTER(device, free_l1_bytes,
            lua_pushinteger(L, sim_memory_l1_floor(host_memory(self)) - host_arch(self)->l1_base))
BIND_GETTER(device, dram_alignment, lua_pushinteger(L, host_arch(self)->dram_align))

/* Closing twice is harmless. */
static int device_close(lua_State *L) {
  tanto_device *device = bind_test(L, 1, &bind_device);
  if (!device) device = bind_get(L, 1, &bind_device);
  bind_check(L, BIND_AS_CALLER(L, tanto_device_close(device)));
  return 0;
}

static void describe_device(lua_State *L, const void *object) {
  const sim_arch *arch = host_arch(object);
  lua_pushfstring(L, "%s, %dx%d cores", arch->name, (int)arch->grid_width, (int)arch->grid_height);
}

static const luaL_Reg device_methods[] = {
    BIND_METHOD(device, platform),
    BIND_METHOD(device, id),
    BIND_METHOD(device, arch),
    BIND_METHOD(device, dram_grid_size),
    BIND_METHOD(device, worker_grid_size),
    BIND_METHOD(device, worker_core_from_logical_core),
    BIND_METHOD(device, free_l1_bytes),
    BIND_METHOD(device, dram_alignment),
    BIND_METHOD(device, close),
    {NULL},
};
const bind_class bind_device = {"tanto.Device", create_device, device_methods, describe_device};
