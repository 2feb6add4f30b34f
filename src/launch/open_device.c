/* Opening and closing a device, which starts and stops its queues. */
#include "src/launch/open_device.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/base/settings.h"
#include "src/launch/frugal.h"
#include "src/launch/kept_postmortems.h"
#include "src/reports/process_recording.h"

static pthread_mutex_t open_lock = PTHREAD_MUTEX_INITIALIZER; /* guards these two */
static host_open_device *devices;                             /* neither holds references */
static tanto_device *by_id[TANTO_MAX_DEVICES];
static _Atomic pid_t opened_by;

static void stop(tanto_device *device) {
  pthread_mutex_lock(&open_lock);
  if (device->id < TANTO_MAX_DEVICES && by_id[device->id] == device) by_id[device->id] = NULL;
  pthread_mutex_unlock(&open_lock);
  if (atomic_exchange(&device->closed, true)) return;
  host_queues_stop(device);
  sim_workers_leave();
  sim_memory_trim(&device->chip.memory);
  host_refund_unowned(device);
}

static void destroy(void *object) {
  tanto_device *device = object;
  stop(device);
  pthread_mutex_lock(&open_lock);
  host_open_device **link = &devices;
  while (*link != host_opened(device)) link = &(*link)->next;
  *link = (*link)->next;
  pthread_mutex_unlock(&open_lock);
  host_queues_destroy(device);
  host_postmortems_clear(device);
  sim_chip_destroy(&device->chip);
}

/* A script can end the process without closing its state, by os.exit. A forked child has none of
   the queues' threads. */
__attribute__((destructor)) static void conclude_at_exit(void) {
  if (getpid() != opened_by) return;
  pthread_mutex_lock(&open_lock);
  for (host_open_device *open = devices; open; open = open->next)
    if (!atomic_load(&open->device.closed)) host_queues_tell_lost_failures(&open->device);
  pthread_mutex_unlock(&open_lock);
  host_queues_join_orphan();
  host_process_recording_finish();
}

void host_devices_interrupt(const host_caller *caller, uint64_t last) {
  pthread_mutex_lock(&open_lock);
  for (host_open_device *open = devices; open; open = open->next)
    host_queues_interrupt(&open->device, caller, last);
  pthread_mutex_unlock(&open_lock);
}

/* Another thread may just have dropped the last reference. */
static bool retain_if_alive(tanto_device *device) {
  size_t count = atomic_load(&device->object.references);
  while (count > 0)
    if (atomic_compare_exchange_weak(&device->object.references, &count, count + 1)) return true;
  return false;
}

/* Closes an open device, or yields to a thread that is destroying one. False if none is left. */
static bool close_next(void) {
  pthread_mutex_lock(&open_lock);
  host_open_device *open = devices;
  while (open && atomic_load(&open->device.closed) && atomic_load(&open->device.object.references))
    open = open->next;
  bool is_alive = open && retain_if_alive(&open->device);
  pthread_mutex_unlock(&open_lock);
  if (is_alive) stop(&open->device);
  if (is_alive) host_release(open);
  else sched_yield();
  return open != NULL;
}

void host_devices_shut_down(void) {
  while (close_next()) {}
  host_queues_join_orphan();
}

static tanto_status open_fresh(uint32_t id, const sim_arch *arch, const sim_arch *setting,
                               tanto_device **out) {
  tanto_device *device = host_new(sizeof(host_open_device), NULL, destroy);
  if (!device) return TANTO_OUT_OF_MEMORY;
  tanto_status status = sim_chip_init(&device->chip, arch, host_error());
  if (status != TANTO_OK) {
    free(device);
    return status;
  }
  device->object.device = device;
  device->id = id;
  device->facts = host_facts_of(arch);
  host_queues_init(device);
  sim_workers_enter();
  host_opened(device)->setting = setting;
  host_opened(device)->next = devices;
  devices = host_opened(device);
  if (id < TANTO_MAX_DEVICES) by_id[id] = device;
  opened_by = getpid();
  *out = device;
  return TANTO_OK;
}

/* After `arch` changes, device 0 is a new chip. The old one serves the handles that it has. */
static tanto_status open_locked(uint32_t id, const sim_arch *asked, const sim_arch *setting,
                                tanto_device **out) {
  tanto_device *open = id < TANTO_MAX_DEVICES ? by_id[id] : NULL;
  bool has_changed = open && id == 0 && host_opened(open)->setting != setting;
  if (has_changed && open->chip.arch != (asked ? asked : setting)) open = NULL;
  if (open && asked && asked != open->chip.arch && atomic_load(&open->object.references) > 0)
    return host_fail(TANTO_BAD_ARGUMENT,
                     "device %u is open as a %s: close it first, or give the %s another id", id,
                     open->chip.arch->name, asked->name);
  if (!open || !retain_if_alive(open)) return open_fresh(id, asked ? asked : setting, setting, out);
  host_opened(open)->setting = setting;
  *out = open;
  return TANTO_OK;
}

tanto_status tanto_device_create_with(tanto_platform *platform, uint32_t id,
                                      const tanto_device_options *options, tanto_device **out) {
  HOST_NEED(platform);
  HOST_NEED(options);
  HOST_NEED(out);
  HOST_KNOWN(options, "tanto_device_options");
  if (id >= TANTO_MAX_DEVICES && id != TANTO_PRIVATE_DEVICE)
    return host_fail(TANTO_BAD_ARGUMENT, "there is no device %u: the ids are 0 to %d", id,
                     TANTO_MAX_DEVICES - 1);
  int asked = options->arch ? sim_name_index(sim_arch_names, options->arch) : -1;
  if (options->arch && asked < 0)
    return host_fail(TANTO_BAD_ARGUMENT, "arch is '%s', but must be wormhole or blackhole",
                     options->arch);
  host_settings settings;
  HOST_TRY(host_settings_get(&settings));
  HOST_TRY(host_process_recording_start());
  pthread_mutex_lock(&open_lock);
  tanto_status status = open_locked(id, asked < 0 ? NULL : &sim_archs[asked], settings.arch, out);
  pthread_mutex_unlock(&open_lock);
  return status;
}

tanto_status tanto_device_create(tanto_platform *platform, uint32_t id, tanto_device **out) {
  return tanto_device_create_with(platform, id, &(tanto_device_options){0}, out);
}

tanto_status tanto_device_close(tanto_device *device) {
  HOST_NEED(device);
  HOST_TRY(host_may_close());
  stop(device);
  return TANTO_OK;
}
