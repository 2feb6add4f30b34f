/* Platform and Device. */
#include "bindings/lua/context.h"
#include "src/base/lua_fields.h"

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

static int push_only_device(lua_State *L, uint32_t id, const char *arch) {
  bind_context *context = bind_context_of(L);
  const tanto_device *only = context->only_device;
  bool is_same = id == only->id && (!arch || strcmp(arch, tanto_device_arch(only)) == 0);
  if (!is_same)
    bind_check(L,
               host_deny(HOST_OWN_DEVICE,
                         "the host gives this script one device, which is tanto.default_device()"));
  if (id == TANTO_PRIVATE_DEVICE && atomic_load(&only->closed))
    BIND_ALLOCATE(L, bind_open_private_device(context));
  return bind_push(L, &bind_device, context->only_device);
}

/* Device(platform, id, options). A private device has no id, so nil stands for the state's own. */
static int create_device(lua_State *L) {
  enum { ID = 2, OPTIONS };
  tanto_platform *platform = bind_get(L, 1, &bind_platform);
  bind_options(L, OPTIONS, "a Device's options", (const char *const[]){"arch", NULL});
  int at = bind_field(L, OPTIONS, "arch");
  tanto_device_options options = {at ? sim_arch_names[bind_enum(L, at, "arch", sim_arch_names)]
                                     : NULL};
  const tanto_device *only = bind_context_of(L)->only_device;
  uint32_t id = only ? only->id : 0;
  if (!lua_isnil(L, ID)) id = (uint32_t)bind_integer(L, ID, "the device's id", 0, INT32_MAX);
  if (only) return push_only_device(L, id, options.arch);
  tanto_device **device = bind_new(L, &bind_device);
  BIND_ALLOCATE(L, tanto_device_create_with(platform, id, &options, device));
  return 1;
}

BIND_OBJECT(device, platform)
BIND_GETTER(device, id,
            self->id == TANTO_PRIVATE_DEVICE ? lua_pushnil(L) : lua_pushinteger(L, self->id))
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
  bind_check(L, BIND_AS_CALLER(L, tanto_device_worker_core_from_logical_core(
                                      device, x, y, &worker.x, &worker.y)));
  return push_pair(L, worker);
}

static void set_memory_map(lua_State *L, const char *key, const tanto_memory_map *map) {
  lua_newtable(L);
  host_set_integer(L, "bank_count", map->bank_count);
  host_set_integer(L, "bank_bytes", map->bank_bytes);
  host_set_integer(L, "base", map->base);
  host_set_integer(L, "alignment", map->alignment);
  lua_setfield(L, -2, key);
}

static int device_chip(lua_State *L) {
  const tanto_chip *chip = tanto_device_chip(bind_get(L, 1, &bind_device));
  lua_newtable(L);
  set_memory_map(L, "dram", &chip->dram);
  set_memory_map(L, "l1", &chip->l1);
  host_set_integer(L, "noc_width", chip->noc_width);
  host_set_integer(L, "noc_height", chip->noc_height);
  host_set_integer(L, "pipe_count", chip->pipe_count);
  host_set_integer(L, "semaphore_count", chip->semaphore_count);
  return 1;
}

static int device_bank_core(lua_State *L) {
  const tanto_device *device = bind_get(L, 1, &bind_device);
  tanto_memory memory = (tanto_memory)bind_enum(L, 2, "the memory", host_memory_names);
  sim_xy at;
  bind_check(L, tanto_device_bank_core(device, memory, bind_u32(L, 3, "the bank"), &at.x, &at.y));
  return push_pair(L, at);
}

static int device_set_unowned(lua_State *L) {
  tanto_device *device = bind_get(L, 1, &bind_device);
  tanto_memory memory = (tanto_memory)bind_enum(L, 2, "the memory", host_memory_names);
  tanto_unowned rule = (tanto_unowned)bind_enum(L, 3, "the rule", host_unowned_names);
  bind_check(L, BIND_AS_CALLER(L, tanto_device_set_unowned(device, memory, rule)));
  return 0;
}

BIND_INTEGER(device, l1_floor)
BIND_GETTER(device, free_l1_bytes,
            lua_pushinteger(L, tanto_device_l1_floor(self) - host_arch(self)->l1_base))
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
  uint32_t id = tanto_device_id(object);
  lua_pushfstring(L, id == 0 ? "" : id == TANTO_PRIVATE_DEVICE ? "private, " : "%d, ", (int)id);
  lua_pushfstring(L, "%s%s, %dx%d cores", lua_tostring(L, -1), arch->name, (int)arch->grid_width,
                  (int)arch->grid_height);
}

static const luaL_Reg device_methods[] = {
    BIND_METHOD(device, platform),
    BIND_METHOD(device, id),
    BIND_METHOD(device, arch),
    BIND_METHOD(device, dram_grid_size),
    BIND_METHOD(device, worker_grid_size),
    BIND_METHOD(device, worker_core_from_logical_core),
    BIND_METHOD(device, chip),
    BIND_METHOD(device, bank_core),
    BIND_METHOD(device, l1_floor),
    BIND_METHOD(device, set_unowned),
    BIND_METHOD(device, free_l1_bytes),
    BIND_METHOD(device, dram_alignment),
    BIND_METHOD(device, close),
    {NULL},
};
const bind_class bind_device = {"tanto.Device", create_device, device_methods, describe_device};
