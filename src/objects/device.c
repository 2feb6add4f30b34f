#include "src/objects/device.h"

const char *const host_memory_names[] = {"dram", "l1", NULL};
const char *const host_unowned_names[] = {"error", "warning", "usable", NULL};

/* Its own first reference is never dropped. */
static tanto_platform default_platform = {{1, &default_platform.object}};

tanto_platform *tanto_platform_get_default(void) { return &default_platform; }
tanto_platform *tanto_platform_retain(tanto_platform *handle) { return handle; }
void tanto_platform_release(tanto_platform *handle) { (void)handle; }

#define COUNTED(name)                                                                       \
  tanto_##name *tanto_##name##_retain(tanto_##name *handle) { return host_retain(handle); } \
  void tanto_##name##_release(tanto_##name *handle) { host_release(handle); }
COUNTED(device)
COUNTED(program)
COUNTED(grid)
COUNTED(global)
COUNTED(local)
COUNTED(pipe)
COUNTED(semaphore)
COUNTED(kernel)
COUNTED(queue)
COUNTED(request)

tanto_status host_check_open(const void *object) {
  const tanto_device *device = ((const host_object *)object)->device;
  if (!device || !atomic_load(&device->closed)) return TANTO_OK;
  return host_fail(TANTO_CLOSED,
                   "the device was closed: open it again, and create new objects on it");
}

tanto_status host_check_same_device(const void *object, const void *other,
                                    const char *other_class) {
  HOST_TRY(host_check_open(other));
  if (((const host_object *)object)->device == ((const host_object *)other)->device)
    return TANTO_OK;
  return host_fail(TANTO_BAD_ARGUMENT, "the %s belongs to another device", other_class);
}

tanto_platform *tanto_device_platform(const tanto_device *device) {
  (void)device;
  return &default_platform;
}

uint32_t tanto_device_id(const tanto_device *device) { return device->id; }
const char *tanto_device_arch(const tanto_device *device) { return host_arch(device)->name; }

void tanto_device_dram_grid_size(const tanto_device *device, uint32_t *x, uint32_t *y) {
  *x = host_arch(device)->dram_banks;
  *y = 1;
}

void tanto_device_worker_grid_size(const tanto_device *device, uint32_t *x, uint32_t *y) {
  *x = host_arch(device)->grid_width;
  *y = host_arch(device)->grid_height;
}

tanto_status host_bank_at(const tanto_device *device, tanto_place place, uint32_t *bank) {
  HOST_TRY(host_check_enum("memory", host_memory_names, place.memory));
  const sim_arch *arch = host_arch(device);
  *bank = place.y * arch->grid_width + place.x;
  if (place.memory == TANTO_DRAM && (place.x >= arch->dram_banks || place.y > 0))
    return host_fail(TANTO_BAD_ARGUMENT, "there is no DRAM bank (%u,%u): they are (0,0) to (%u,0)",
                     place.x, place.y, arch->dram_banks - 1);
  if (place.memory == TANTO_L1 && (place.x >= arch->grid_width || place.y >= arch->grid_height))
    return host_fail(TANTO_BAD_ARGUMENT, "core (%u,%u) is outside the %ux%u grid", place.x, place.y,
                     arch->grid_width, arch->grid_height);
  return TANTO_OK;
}

tanto_status tanto_device_worker_core_from_logical_core(const tanto_device *device,
                                                        uint32_t logical_x, uint32_t logical_y,
                                                        uint32_t *worker_x, uint32_t *worker_y) {
  HOST_USE(device);
  HOST_NEED(worker_x);
  HOST_NEED(worker_y);
  uint32_t core;
  HOST_TRY(host_bank_at(device, (tanto_place){TANTO_L1, logical_x, logical_y}, &core));
  host_settings settings;
  HOST_TRY(host_settings_get(&settings));
  sim_xy at = sim_worker_xy(host_arch(device), core, settings.launch.translated);
  *worker_x = at.x;
  *worker_y = at.y;
  return TANTO_OK;
}

tanto_chip host_facts_of(const sim_arch *arch) {
  return (tanto_chip){.dram = {arch->dram_banks, arch->bank_bytes, SIM_DRAM_BASE, arch->dram_align},
                      .l1 = {sim_core_count(arch), arch->l1_bytes, arch->l1_base, SIM_L1_ALIGN},
                      .noc_width = arch->noc_size.x,
                      .noc_height = arch->noc_size.y,
                      .pipe_count = arch->cb_count,
                      .semaphore_count = SIM_MAX_SEMAPHORES};
}

const tanto_chip *tanto_device_chip(const tanto_device *device) { return &device->facts; }

tanto_status tanto_device_bank_core(const tanto_device *device, tanto_memory memory, uint32_t bank,
                                    uint32_t *x, uint32_t *y) {
  HOST_USE(device);
  HOST_NEED(x);
  HOST_NEED(y);
  HOST_TRY(host_check_enum("memory", host_memory_names, memory));
  const sim_arch *arch = host_arch(device);
  bool in_dram = memory == TANTO_DRAM;
  uint32_t count = in_dram ? arch->dram_banks : sim_core_count(arch);
  if (bank >= count)
    return host_fail(TANTO_BAD_ARGUMENT, "there is no %s bank %u: they are 0 to %u",
                     in_dram ? "DRAM" : "L1", bank, count - 1);
  sim_xy at = in_dram ? arch->bank_xy[bank] : sim_logical_xy(arch, arch->l1_bank_core[bank]);
  *x = at.x;
  *y = at.y;
  return TANTO_OK;
}

uint32_t tanto_device_l1_floor(const tanto_device *device) {
  return sim_memory_l1_floor(host_memory(device));
}

tanto_status host_may_use_addresses(void) {
  if (host_may_configure() == TANTO_OK) return TANTO_OK;
  return host_deny(HOST_ALLOW_CONFIGURE, "the host does not let this script use memory by address");
}

tanto_status tanto_device_set_unowned(tanto_device *device, tanto_memory memory,
                                      tanto_unowned rule) {
  static const sim_rule rules[] = {[TANTO_UNOWNED_ERROR] = SIM_FORBIDDEN,
                                   [TANTO_UNOWNED_WARNING] = SIM_TOLERATED,
                                   [TANTO_UNOWNED_USABLE] = SIM_USABLE};
  HOST_USE(device);
  HOST_TRY(host_may_use_addresses());
  HOST_TRY(host_check_enum("memory", host_memory_names, memory));
  HOST_TRY(host_check_enum("rule for unowned memory", host_unowned_names, rule));
  sim_unowned *unowned = &host_memory(device)->unowned;
  atomic_store(memory == TANTO_DRAM ? &unowned->dram_rule : &unowned->l1_rule, rules[rule]);
  return TANTO_OK;
}
