#include "src/objects/device.h"

#include <stdlib.h>
#include <unistd.h>

#include "src/base/settings.h"
#include "src/reports/postmortem.h"

/* Its own first reference is never dropped. */
static tanto_platform default_platform = {{1, &default_platform.object}};

tanto_platform *tanto_platform_get_default(void) { return &default_platform; }
tanto_platform *tanto_platform_retain(tanto_platform *handle) { return handle; }
void tanto_platform_release(tanto_platform *handle) { (void)handle; }

static pthread_mutex_t open_lock = PTHREAD_MUTEX_INITIALIZER;
static tanto_device *open_device; /* not a reference */
static _Atomic pid_t opened_by;

static void forget(const tanto_device *device) {
  pthread_mutex_lock(&open_lock);
  if (open_device == device) open_device = NULL;
  pthread_mutex_unlock(&open_lock);
}

static void destroy(void *object) {
  tanto_device *device = object;
  forget(device);
  host_queues_destroy(device);
  host_postmortems_clear(device);
  sim_chip_destroy(&device->chip);
}

/* A script can end the process without closing its state, by os.exit. A forked child has none of
   the queues' threads. */
__attribute__((destructor)) static void tell_at_exit(void) {
  if (getpid() != opened_by) return;
  pthread_mutex_lock(&open_lock);
  if (open_device) host_queues_tell_lost_failures(open_device);
  pthread_mutex_unlock(&open_lock);
}

/* Another thread may just have dropped the last reference. */
static bool retain_if_alive(tanto_device *device) {
  size_t count = atomic_load(&device->object.references);
  while (count > 0)
    if (atomic_compare_exchange_weak(&device->object.references, &count, count + 1)) return true;
  return false;
}

static tanto_status open_fresh(const sim_arch *arch) {
  tanto_device *device = host_new(sizeof *device, NULL, destroy);
  if (!device) return TANTO_OUT_OF_MEMORY;
  tanto_status status = sim_chip_init(&device->chip, arch, host_error());
  if (status != TANTO_OK) {
    free(device);
    return status;
  }
  device->object.device = device;
  host_queues_init(device);
  open_device = device;
  opened_by = getpid();
  return TANTO_OK;
}

/* After `arch` changes, device 0 is a new chip. The old one serves the handles that it has. */
tanto_status tanto_device_create(tanto_platform *platform, uint32_t id, tanto_device **out) {
  HOST_NEED(platform);
  HOST_NEED(out);
  if (id != 0) return host_fail(TANTO_BAD_ARGUMENT, "there is no device %u: the only one is 0", id);
  host_settings settings;
  HOST_TRY(host_settings_get(&settings));
  pthread_mutex_lock(&open_lock);
  bool shared =
      open_device && open_device->chip.arch == settings.arch && retain_if_alive(open_device);
  tanto_status status = shared ? TANTO_OK : open_fresh(settings.arch);
  if (status == TANTO_OK) *out = open_device;
  pthread_mutex_unlock(&open_lock);
  return status;
}

tanto_platform *tanto_device_platform(const tanto_device *device) {
  (void)device;
  return &default_platform;
}

uint32_t tanto_device_id(const tanto_device *device) {
  (void)device;
  return 0;
}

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

tanto_status tanto_device_close(tanto_device *device) {
  HOST_NEED(device);
  HOST_TRY(host_may_close());
  forget(device);
  if (atomic_exchange(&device->closed, true)) return TANTO_OK;
  host_queues_stop(device);
  sim_workers_stop(&device->chip.workers);
  sim_memory_trim(&device->chip.memory);
  return TANTO_OK;
}
