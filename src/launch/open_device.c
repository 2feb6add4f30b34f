/* Opening and closing a device, which starts and stops its queues. */
#include <stdlib.h>
#include <unistd.h>

#include "src/base/settings.h"
#include "src/launch/kept_postmortems.h"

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
  tanto_device *device = host_new(sizeof(host_open_device), NULL, destroy);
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
