#include "src/objects/device.h"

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
  return host_fail(TANTO_CLOSED, "the device was closed: open it again, and make its objects anew");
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

tanto_status tanto_device_worker_core_from_logical_core(const tanto_device *device,
                                                        uint32_t logical_x, uint32_t logical_y,
                                                        uint32_t *worker_x, uint32_t *worker_y) {
  HOST_USE(device);
  HOST_NEED(worker_x);
  HOST_NEED(worker_y);
  const sim_arch *arch = host_arch(device);
  if (logical_x >= arch->grid_width || logical_y >= arch->grid_height)
    return host_fail(TANTO_BAD_ARGUMENT, "core (%u,%u) is outside the %ux%u grid", logical_x,
                     logical_y, arch->grid_width, arch->grid_height);
  *worker_x = arch->worker_x[logical_x];
  *worker_y = arch->worker_y[logical_y];
  return TANTO_OK;
}
